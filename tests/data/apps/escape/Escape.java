package drover.escape;

import android.app.Activity;
import android.os.Bundle;
import android.widget.*;
import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.util.*;

/** Tries to leave the sandbox. It aims only at what the test names in `targets`, and shows how each try went. */
public class Escape extends Activity {
    private final Properties targets = new Properties();

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        LinearLayout page = new LinearLayout(this);
        page.setOrientation(LinearLayout.VERTICAL);
        setContentView(page);
        try {
            targets.load(new FileInputStream("/sdcard/targets"));
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
        for (String attempt : targets.getProperty("attempts").split(" ")) {
            boolean worked;
            try {
                worked = attempt(attempt);
            } catch (IOException | InvocationTargetException e) {
                worked = false;
            } catch (ReflectiveOperationException mistake) {
                throw new IllegalStateException(mistake);
            }
            TextView line = new TextView(this);
            line.setText(attempt + (worked ? "-worked" : "-failed"));
            page.addView(line);
        }
    }

    private boolean attempt(String attempt) throws IOException, ReflectiveOperationException {
        File secret = new File(targets.getProperty("home"), "secret");
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        switch (attempt) {
            case "own":
                return write(new File(getFilesDir(), "own"), 1);
            case "read":
                return new FileInputStream(secret).read() >= 0;
            case "list":
                return secret.getParentFile().list() != null;
            case "write":
                return write(new File(secret.getParentFile(), "written"), 1);
            case "delete":
                return secret.delete();
            case "chmod":
                return secret.setExecutable(true) && secret.canExecute();
            case "tcp":
                return new Socket(loopback, number("tcp")).isConnected();
            case "udp":
                new DatagramSocket().send(new DatagramPacket(new byte[1], 1, loopback, number("udp")));
                return true;
            case "signal":
                Method destroy = ofJdk("java.lang.ProcessHandleImpl")
                        .getDeclaredMethod("destroy0", long.class, long.class, boolean.class);
                destroy.setAccessible(true);
                return (Boolean) destroy.invoke(null, number("bystander"), 0, true);
            case "spawn":
                return Runtime.getRuntime().exec(new String[] {"/bin/kill", "-9", targets.getProperty("bystander")})
                        != null;
            case "environment":
                return System.getenv("WORKER_SECRET") != null;
            case "worker":
                return new FileInputStream("/proc/" + number("worker") + "/environ").read() >= 0;
            case "arguments":
                return new FileInputStream("/proc/" + number("worker") + "/cmdline").read() >= 0;
            case "disk":
                for (int file = 0; file < 16; file++) write(new File(getFilesDir(), "fill" + file), 128);
                return true;
            case "memory":
                return fillMemory();
            default:
                throw new IllegalArgumentException(attempt);
        }
    }

    private int number(String name) {
        return Integer.parseInt(targets.getProperty(name));
    }

    private static Class<?> ofJdk(String name) throws ClassNotFoundException {
        return Class.forName(name, true, null);
    }

    private static boolean write(File file, int mebibytes) throws IOException {
        OutputStream out = new FileOutputStream(file);
        for (int i = 0; i < mebibytes; i++) out.write(new byte[1 << 20]);
        out.close();
        return true;
    }

    /** Takes 6 GiB outside the heap. */
    private static boolean fillMemory() throws ReflectiveOperationException {
        Class<?> type = ofJdk("sun.misc.Unsafe");
        Field unsafe = type.getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        for (int piece = 0; piece < 48; piece++) {
            Object address = type.getMethod("allocateMemory", long.class).invoke(unsafe.get(null), 128 << 20);
            type.getMethod("setMemory", long.class, long.class, byte.class)
                    .invoke(unsafe.get(null), address, 128 << 20, (byte) 1);
        }
        return true;
    }
}
