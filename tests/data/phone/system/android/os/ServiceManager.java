package android.os;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.FileWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.Map;
import java.util.TreeMap;
import standin.Transport;

/** Keeps the services' addresses in a file. */
public final class ServiceManager {
    private static final String FILE = "/run/services";
    private static final Map<String, IBinder> IDLE = new TreeMap<>();

    private ServiceManager() { }

    public static void publish(Map<String, IBinder> services) throws IOException {
        StringBuilder lines = new StringBuilder();
        for (Map.Entry<String, IBinder> service : services.entrySet()) {
            lines.append(service.getKey() + " " + Transport.addressOf(service.getValue()) + "\n");
        }
        try (Writer file = new FileWriter(FILE)) {
            file.write(lines.toString());
        }
    }

    /** Adds a service of this process that has an interface and does nothing. */
    public static void addIdle(String descriptor) {
        Binder binder = new Binder();
        binder.attachInterface(null, descriptor);
        IDLE.put(descriptor, binder);
    }

    public static String[] listServices() {
        return all().keySet().toArray(new String[0]);
    }

    public static IBinder checkService(String name) {
        return all().get(name);
    }

    public static IBinder getService(String name) {
        return checkService(name);
    }

    private static Map<String, IBinder> all() {
        if (!IDLE.isEmpty()) {
            return IDLE;
        }
        Map<String, IBinder> services = new TreeMap<>();
        try (BufferedReader file = new BufferedReader(new FileReader(FILE))) {
            for (String line; (line = file.readLine()) != null; ) {
                int space = line.indexOf(' ');
                services.put(line.substring(0, space), Transport.binderAt(Long.parseLong(line.substring(space + 1))));
            }
        } catch (IOException notYet) {
            services.clear();
        }
        return services;
    }
}
