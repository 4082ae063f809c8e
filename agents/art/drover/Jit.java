package drover;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Keeps a program in step with ART's JIT, which compiles on a thread of its own. */
public final class Jit {
    /** More than the threshold for on-stack replacement, and than the batch in which ART counts back edges. */
    private static final int SPINS = 40;
    private static final long POLL_NANOS = 400_000;
    private static final int MAX_POLLS = 5000;

    private static final byte[] SPUN = new byte[1 << 15];
    /** The {@code stat} file of each compiler thread. */
    private static final List<RandomAccessFile> COMPILERS = awaitCompilers();

    private Jit() { }

    /** Makes a method hot in its first call, and lets it go on once it is compiled. A negative one never spins. */
    public static boolean spins(int method) throws IOException {
        if (method < 0 || SPUN[method] > SPINS) {
            return false;
        }
        if (++SPUN[method] <= SPINS) {
            return true;
        }
        awaitIdle();
        return false;
    }

    static boolean isOn() {
        return !COMPILERS.isEmpty();
    }

    /** Queueing a method wakes the compiler at once, so one that sleeps has nothing left to do. */
    static synchronized void awaitIdle() throws IOException {
        for (RandomAccessFile compiler : COMPILERS) {
            // Ever longer naps, since polling would take from a busy machine the time that the compiler needs.
            for (long nap = POLL_NANOS; !head(compiler).contains(") S "); nap = Math.min(nap * 5 / 4, 50 * POLL_NANOS)) {
                LockSupport.parkNanos(nap);
            }
        }
    }

    private static String head(RandomAccessFile stat) throws IOException {
        byte[] bytes = new byte[40];
        stat.seek(0);
        stat.readFully(bytes);
        return new String(bytes, "US-ASCII");
    }

    /** On a busy machine a program can start before the compiler's thread has its name. */
    private static List<RandomAccessFile> awaitCompilers() {
        List<RandomAccessFile> compilers = findCompilers();
        for (int polls = 0; compilers.isEmpty() && Boolean.getBoolean("drover.jit") && polls < MAX_POLLS; polls++) {
            LockSupport.parkNanos(POLL_NANOS);
            compilers = findCompilers();
        }
        return compilers;
    }

    private static List<RandomAccessFile> findCompilers() {
        List<RandomAccessFile> compilers = new ArrayList<>();
        for (File thread : new File("/proc/self/task").listFiles()) {
            try {
                RandomAccessFile stat = new RandomAccessFile(new File(thread, "stat"), "r");
                if (head(stat).contains("(Jit thread")) {
                    compilers.add(stat);
                } else {
                    stat.close();
                }
            } catch (IOException ended) {
                // A compiler thread lasts as long as the VM, so this was none.
            }
        }
        return compilers;
    }
}
