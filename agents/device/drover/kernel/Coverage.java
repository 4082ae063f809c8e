package drover.kernel;

import java.util.Arrays;

/** Which of the app's methods have run. Each starts with a call of {@link #hit} with its number. */
public final class Coverage {
    /** Sixteen full DEX files. Methods beyond get no probe. */
    public static final int MAX_METHODS = 1 << 20;

    private static final boolean[] SEEN = new boolean[MAX_METHODS];
    private static int[] fresh = new int[1024];
    private static int count;

    private Coverage() {}

    public static void hit(int method) {
        if (!SEEN[method]) note(method);
    }

    private static synchronized void note(int method) {
        SEEN[method] = true;
        if (count == fresh.length) fresh = Arrays.copyOf(fresh, 2 * count);
        fresh[count++] = method;
    }

    /** The methods that ran for the first time in this install since the last call. */
    public static synchronized int[] take() {
        int[] taken = Arrays.copyOf(fresh, count);
        count = 0;
        return taken;
    }

    public static synchronized void clear() {
        Arrays.fill(SEEN, false);
        count = 0;
    }
}
