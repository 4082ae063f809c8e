package bench;

import android.os.Binder;
import android.os.IBinder;
import android.os.ServiceManager;
import android.util.Log;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Hosts the services. As on Android, whatever a thread does not catch is logged and ends the process. */
public final class SystemServer implements Thread.UncaughtExceptionHandler {
    /** Work for the main thread, as a service would post to a Handler. */
    static final BlockingQueue<Runnable> POSTED = new LinkedBlockingQueue<>();

    private SystemServer() { }

    public static void main(String[] args) throws IOException, InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler(new SystemServer());
        Map<String, IBinder> services = new TreeMap<>();
        services.put("alarms", new Alarms());
        services.put("links", new Links());
        services.put("sessions", new Sessions());
        services.put("settings", new Settings());
        services.put("accounts", new Accounts());
        services.put("displays", new Displays());
        services.put("filters", new Filters());
        services.put("printers", new Printers());
        // These eight were written after the search was tuned.
        services.put("audio", new Audio());
        services.put("clips", new Clips());
        services.put("jobs", new Jobs());
        services.put("locations", new Locations());
        services.put("notices", new Notices());
        services.put("packages", new Packages());
        services.put("tags", new Tags());
        services.put("wireless", new Wireless());
        // This one is for the tests.
        services.put("hazards", new Hazards());
        // One has no Java interface, and the other no code in this jar.
        for (String[] names : new String[][] {{"native", "bench.INative"}, {"foreign", "bench.IForeign"}}) {
            Binder idle = new Binder();
            idle.attachInterface(null, names[1]);
            services.put(names[0], idle);
        }
        ServiceManager.publish(services);
        while (true) {
            POSTED.take().run();
        }
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        Log.e("AndroidRuntime", "*** FATAL EXCEPTION IN SYSTEM PROCESS: " + thread.getName() + "\n" + trace);
        Runtime.getRuntime().halt(10);
    }
}
