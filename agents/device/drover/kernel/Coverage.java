package drover.kernel;

import java.util.Arrays;

/** Which of the app's methods have run. Each starts with a call of one of the probes, with its number. */
public final class Coverage {
    /** Sixteen full DEX files. Methods beyond get no probe. */
    public static final int MAX_METHODS = 1 << 20;

    private static final boolean[] SEEN = new boolean[MAX_METHODS];
    /** The numbers to report; inverted for those that are to be reported again. */
    private static int[] fresh = new int[1024];
    private static int count;

    private Coverage() {}

    /** For a bundled library's method, which is reported once in an install. */
    public static void hitOnce(int method) {
        if (!SEEN[method]) note(method, method);
    }

    /** For the app's own, which is reported at every event. */
    public static void hit(int method) {
        if (!SEEN[method]) note(method, ~method);
    }

    private static synchronized void note(int method, int entry) {
        SEEN[method] = true;
        if (count == fresh.length) fresh = Arrays.copyOf(fresh, 2 * count);
        fresh[count++] = entry;
    }

    public static synchronized int[] take() {
        int[] taken = Arrays.copyOf(fresh, count);
        for (int i = 0; i < count; i++) {
            if (taken[i] >= 0) continue;
            taken[i] = ~taken[i];
            SEEN[taken[i]] = false;
        }
        count = 0;
        return taken;
    }

    public static synchronized void clear() {
        Arrays.fill(SEEN, false);
        count = 0;
    }
}
