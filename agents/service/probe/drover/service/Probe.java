package drover.service;

import android.os.Binder;
import java.nio.ByteBuffer;

/**
 * Runs inside the traced process, and records what the thread that serves the agent's call does. It calls none of the
 * service's code, takes no lock and allocates nothing. A record counts once the trace's end has moved past it.
 */
public final class Probe {
    private static final int SLOTS = 1 << 15;
    /** In a loop the first comparisons say how it starts, and the last why it ended. */
    private static final int NUMBERS_PER_SITE = 4;
    private static final int TEXTS_PER_SITE = 16;
    private static final int MAX_CHARS = 256;
    private static final int LARGEST_RECORD = 16 + 4 * MAX_CHARS;

    private static final ByteBuffer TRACE = Trace.announce();

    // A hash table of this call's branches and sites: how often each was met, and where its last record is.
    private static final long[] KEYS = new long[SLOTS];
    private static final int[] CALLS = new int[SLOTS];
    private static final int[] COUNTS = new int[SLOTS];
    private static final int[] PLACES = new int[SLOTS];

    private static int call;
    private static Thread thread;
    private static int previous;
    private static int used;
    private static int end;

    private Probe() { }

    public static void block(int block) {
        if (!isRecording()) {
            return;
        }
        int slot = slot((long) previous << 32 | block);
        if (COUNTS[slot] == 0) {
            TRACE.putInt(end, Trace.BRANCH).putInt(end + 4, previous).putInt(end + 8, block).putInt(end + 12, 1);
            commit(slot, 16);
        } else {
            TRACE.putInt(PLACES[slot] + 12, ++COUNTS[slot]);
        }
        previous = block;
    }

    public static void compare(int site, int left, int right) {
        compare(site, (long) left, (long) right);
    }

    public static void compare(int site, float left, float right) {
        compare(site, (double) left, (double) right);
    }

    public static void compare(int site, double left, double right) {
        compare(site, Double.doubleToRawLongBits(left), Double.doubleToRawLongBits(right));
    }

    public static void compare(int site, long left, long right) {
        if (!isRecording()) {
            return;
        }
        int slot = slot(-site);
        int at = COUNTS[slot] < NUMBERS_PER_SITE ? end : PLACES[slot];
        TRACE.putInt(at, Trace.NUMBERS).putInt(at + 4, site).putLong(at + 8, left).putLong(at + 16, right);
        if (at == end) {
            commit(slot, 24);
        }
    }

    public static void compare(int site, Object left, Object right) {
        if (!(left instanceof String || right instanceof String) || !isRecording()) {
            return;
        }
        int slot = slot(-site);
        if (COUNTS[slot] < TEXTS_PER_SITE) {
            TRACE.putInt(end, Trace.TEXTS).putInt(end + 4, site);
            commit(slot, put(put(end + 8, left), right) - end);
        }
    }

    /** Records the character as a text. */
    public static void search(int site, String text, int character) {
        if (!isRecording()) {
            return;
        }
        int slot = slot(-site);
        if (COUNTS[slot] < TEXTS_PER_SITE) {
            int at = put(end + 8, text);
            TRACE.putInt(end, Trace.TEXTS).putInt(end + 4, site).putInt(at, 1).putChar(at + 4, (char) character);
            commit(slot, at + 6 - end);
        }
    }

    private static int put(int at, Object operand) {
        int length = operand instanceof String ? Math.min(((String) operand).length(), MAX_CHARS) : -1;
        TRACE.putInt(at, length);
        for (int i = 0; i < length; i++) {
            TRACE.putChar(at + 4 + 2 * i, ((String) operand).charAt(i));
        }
        return at + 4 + 2 * Math.max(length, 0);
    }

    private static void commit(int slot, int bytes) {
        TRACE.putInt(Trace.END, end + bytes);
        PLACES[slot] = end;
        COUNTS[slot]++;
        end += bytes;
    }

    private static boolean isRecording() {
        int current = TRACE.getInt(Trace.CALL);
        if (current == 0) {
            return false;
        }
        // The thread is remembered, since a service may put off its caller's identity.
        if (current != call) {
            if (Binder.getCallingPid() != TRACE.getInt(Trace.AGENT)) {
                return false;
            }
            thread = Thread.currentThread();
            previous = 0;
            used = 0;
            end = Trace.RECORDS;
            call = current;
        }
        return thread == Thread.currentThread() && used < SLOTS / 2 && end < Trace.BYTES - LARGEST_RECORD;
    }

    private static int slot(long key) {
        int slot = (int) (key * 0x9e3779b97f4a7c15L >>> 49);
        while (CALLS[slot] == call && KEYS[slot] != key) {
            slot = (slot + 1) % SLOTS;
        }
        if (CALLS[slot] != call) {
            CALLS[slot] = call;
            KEYS[slot] = key;
            COUNTS[slot] = 0;
            used++;
        }
        return slot;
    }
}
