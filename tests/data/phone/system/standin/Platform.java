package standin;

import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;

/** The other native methods that need more than a zero. */
public final class Platform {
    private static final int ERROR = 6;
    private static final String LEVELS = "??VDIWEF";

    private Platform() { }

    public static int getCallingPid() {
        return Transport.CALLER.get()[0];
    }

    public static int getpid() {
        return Transport.PID;
    }

    public static String native_get(String key) {
        return key.endsWith("codenames") || key.endsWith("codename") ? "REL" : key.contains("abilist") ? "x86_64" : "";
    }

    public static String native_get(String key, String otherwise) {
        return native_get(key).isEmpty() ? otherwise : native_get(key);
    }

    public static int native_get_int(String key, int otherwise) {
        return otherwise;
    }

    public static Object newUnpaddedArray(Class<?> type, int length) {
        return Array.newInstance(type, length);
    }

    /** ART's own would have the collector call a native function that is not there. */
    public static Runnable registerNativeAllocation(Object registry, Object owner, long address) {
        return null;
    }

    /** Android 9 has it in java.util.Arrays, and no other runtime does. */
    public static void checkOffsetAndCount(int length, int offset, int count) {
        if (offset < 0 || count < 0 || count > length - offset) {
            throw new ArrayIndexOutOfBoundsException();
        }
    }

    /** For java.net.IDN, whose tables our ART cannot load. */
    public static String toASCII(String host) {
        return host;
    }

    public static int logger_entry_max_payload_native() {
        return 4068;
    }

    /** Errors go to the file that logcat shows, in its threadtime format. */
    public static void println_native(int buffer, int level, String tag, String message) throws IOException {
        if (level < ERROR) {
            return;
        }
        String start = "01-01 00:00:00.000 " + Transport.PID + " " + Thread.currentThread().getId() + " "
                + LEVELS.charAt(level) + " " + tag + ": ";
        try (FileOutputStream log = new FileOutputStream("/data/log", true)) {
            log.write((start + message.trim().replace("\n", "\n" + start) + "\n").getBytes(StandardCharsets.UTF_8));
        }
    }
}
