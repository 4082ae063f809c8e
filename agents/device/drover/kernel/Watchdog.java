package drover.kernel;

import drover.kernel.Strand.State;
import java.lang.management.*;
import java.util.*;
import java.util.function.Consumer;

/** Takes the turn from a thread that will not give it back. It goes by CPU time, which no other load changes. */
public final class Watchdog {
    /** Android's limit for answering an input. */
    public static final long ANR = 5000 * Clock.MILLISECOND;

    private static final long TICK = 4 * Clock.MILLISECOND;
    /** Ticks before a turn is worth measuring: nearly all are over by then. */
    private static final int LONG_TURN = 25;
    /** CPU time after which other threads run beside a busy one. */
    private static final long SLICE = 1000 * Clock.MILLISECOND;

    /** Is told the frames that the main thread never left. */
    public static volatile Consumer<StackTraceElement[]> onHang;

    private int ticks;
    private int standstills;
    private long cpuAtStart;
    private long cpuLastSeen;
    private List<StackTraceElement> stuckIn;

    private static final class Jvm {
        static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    }

    private Watchdog() {}

    static void start() {
        Thread thread = new Thread(new Watchdog()::watch, "watchdog");
        thread.setDaemon(true);
        thread.start();
    }

    private void watch() {
        for (int seen = 0; ; ) {
            Strand.UNSAFE.park(false, TICK);
            Strand holder = Scheduler.running;
            if (seen != Scheduler.progress || holder == Scheduler.driver) {
                seen = Scheduler.progress;
                ticks = 0;
                stuckIn = null;
                continue;
            }
            State verdict = holder == null ? null : judge(holder);
            synchronized (Scheduler.LOCK) {
                if (seen != Scheduler.progress || holder != Scheduler.running) continue;
                if (verdict != null) holder.state = verdict;
                if (verdict == State.LOOSE && holder == Scheduler.main && standstills == 0) {
                    Scheduler.interruptWith(() -> onHang.accept(stuckIn.toArray(new StackTraceElement[0])));
                }
                if (verdict != null || holder == null) Scheduler.dispatch();
            }
        }
    }

    /** What becomes of the thread that has kept the turn for another tick; null if it keeps it. */
    private State judge(Strand holder) {
        if (holder.thread.getState() == Thread.State.BLOCKED && isHeldUp(holder)) return State.BLOCKED;
        if (++ticks % LONG_TURN != 0) return null;
        long cpu = Jvm.THREADS.getThreadCpuTime(id(holder));
        if (ticks == LONG_TURN) cpuAtStart = cpu;
        standstills = ticks > LONG_TURN && cpu == cpuLastSeen ? standstills + 1 : 0;
        cpuLastSeen = cpu;
        // In all that time we got a core, so it would have too: it is in a system call, or waits for a class.
        if (standstills >= 8) return State.LOOSE;
        long spent = cpu - cpuAtStart;
        if (holder == Scheduler.main) {
            if (spent > ANR / 2) sample(holder);
            return spent > ANR && standstills == 0 ? State.LOOSE : null;
        }
        return spent > (Scheduler.isMainIdle ? SLICE : ANR) ? State.LOOSE : null;
    }

    /** Keeps the outer frames that all samples share: the innermost of them is the loop that does not end. */
    private void sample(Strand strand) {
        List<StackTraceElement> now = Arrays.asList(strand.thread.getStackTrace());
        if (stuckIn == null) stuckIn = now;
        int shared = 0;
        while (shared < Math.min(now.size(), stuckIn.size())) {
            StackTraceElement one = now.get(now.size() - 1 - shared);
            StackTraceElement other = stuckIn.get(stuckIn.size() - 1 - shared);
            if (!one.getClassName().equals(other.getClassName())) break;
            if (!one.getMethodName().equals(other.getMethodName())) break;
            shared++;
        }
        stuckIn = now.subList(now.size() - shared, now.size());
    }

    /** Whether the thread waits for a monitor that another of the phone's threads holds. */
    static boolean isHeldUp(Strand strand) {
        ThreadInfo info = Jvm.THREADS.getThreadInfo(id(strand));
        if (info == null || info.getThreadState() != Thread.State.BLOCKED || info.getLockInfo() == null) return false;
        if (info.getLockInfo().getIdentityHashCode() == System.identityHashCode(Scheduler.LOCK)) return false;
        synchronized (Scheduler.LOCK) {
            for (Strand owner : Scheduler.strands) {
                // One that is entering `wait` is just about to let go.
                boolean letsGo = owner.isInMonitorWait && owner.thread.getState() == Thread.State.RUNNABLE;
                if (id(owner) == info.getLockOwnerId()) return !letsGo;
            }
        }
        return false;
    }

    @SuppressWarnings("deprecation") // Its successor is not in JDK 17.
    private static long id(Strand strand) {
        return strand.thread.getId();
    }
}
