package drover.kernel;

import drover.kernel.Strand.State;
import java.util.*;

/**
 * Runs the phone's threads one at a time, in a fixed order, and moves the clock on when all of them wait.
 * So waiting costs nothing, a run repeats, and the driver gets its turn exactly when the app is idle.
 */
public final class Scheduler {
    public static final long FOREVER = Long.MAX_VALUE;

    /** Threads that only ever wake each other would stop the clock; past this many turns it moves anyway. */
    private static final int TURNS_PER_INSTANT = 2000;
    /** A thread that catches everything and carries on is left asleep after this many tries to end it. */
    private static final int MAX_UNWINDINGS = 20;

    static final Object LOCK = new Object();
    private static final Object POLLING = new Object();
    static final List<Strand> strands = new ArrayList<>();
    private static final ArrayDeque<Strand> ready = new ArrayDeque<>();
    static volatile Strand running;
    /** Counts turns and the main thread's messages, so that the watchdog sees progress. */
    static volatile int progress;
    static Strand driver;
    static Strand main;
    static volatile boolean isMainIdle = true;
    private static volatile int unentered;
    private static boolean holdsBackground;
    private static boolean isFrozen;
    private static int turnsThisInstant;

    /** Unwinds a thread of a process that has died. */
    public static final class Killed extends Error {
        private static final long serialVersionUID = 1;

        Killed() {
            super(null, null, false, false);
        }
    }

    private Scheduler() {}

    /** Makes the calling thread the driver: the one that takes commands and plays the system's part. */
    public static void boot() {
        Watchdog.start();
        driver = new Strand(Thread.currentThread());
        driver.hasEntered = true;
        strands.add(driver);
        grant(driver);
    }

    public static void startMain(Thread thread) {
        thread.start();
        synchronized (LOCK) {
            main = find(thread);
            isMainIdle = false;
        }
    }

    /** While set, other threads run only if the main thread waits for them. */
    public static void holdBackground(boolean holds) {
        holdsBackground = holds;
    }

    public static boolean isMainIdle() {
        return isMainIdle || main == null;
    }

    /** The calling thread's strand, or null for the JVM's own threads. */
    static Strand current() {
        Strand holder = running;
        if (holder != null && holder.thread == Thread.currentThread()) return holder;
        synchronized (LOCK) {
            return find(Thread.currentThread());
        }
    }

    public static boolean isScheduled(Thread thread) {
        synchronized (LOCK) {
            return find(thread) != null;
        }
    }

    static Strand find(Thread thread) {
        for (Strand strand : strands) {
            if (strand.thread == thread) return strand;
        }
        return null;
    }

    static void adopt(Thread thread) {
        Strand parent = current();
        if (parent == null) return;
        if (parent.isDoomed) throw new Killed();
        synchronized (LOCK) {
            Strand strand = new Strand(thread);
            strands.add(strand);
            ready.add(strand);
            unentered++;
        }
    }

    /** The first thing in every thread's `run`. */
    public static void enter() {
        if (unentered == 0) return;
        Strand strand = current();
        if (strand == null || strand.hasEntered) return;
        synchronized (LOCK) {
            strand.hasEntered = true;
            unentered--;
        }
        strand.awaitTurn();
        unwindIfDoomed(strand);
    }

    static void leave() {
        synchronized (LOCK) {
            Strand strand = find(Thread.currentThread());
            if (strand == null) return;
            if (!strand.hasEntered) unentered--;
            strands.remove(strand);
            ready.remove(strand);
            signal(strand.thread, true);
            if (running == strand) dispatch();
        }
    }

    /** Waits until `awaited` is signalled, the thread is interrupted or the clock reads `until`. */
    static void await(Strand strand, Object awaited, long until) {
        unwindIfDoomed(strand);
        synchronized (LOCK) {
            suspend(strand, awaited, until);
        }
        strand.awaitTurn();
        unwindIfDoomed(strand);
    }

    static void suspend(Strand strand, Object awaited, long until) {
        strand.state = State.WAITING;
        strand.hasTurn = false;
        strand.awaited = awaited;
        strand.wakeAt = until;
        if (running == strand || running == null) dispatch();
    }

    static void unwindIfDoomed(Strand strand) {
        if (!strand.isDoomed) return;
        if (strand.unwindings++ < MAX_UNWINDINGS) throw new Killed();
        leave();
        for (strand.hasTurn = false; ; ) strand.awaitTurn();
    }

    /** Wakes the first thread that waits for `awaited`, or all, and says whether there was one. */
    static boolean signal(Object awaited, boolean all) {
        boolean found = false;
        synchronized (LOCK) {
            for (Strand strand : strands) {
                if (strand.state != State.WAITING || strand.awaited != awaited || found && !all) continue;
                wake(strand);
                found = true;
            }
        }
        return found;
    }

    static void wake(Strand strand) {
        if (strand.state != State.WAITING) return;
        strand.state = State.READY;
        strand.awaited = null;
        if (strand != driver) ready.add(strand);
    }

    /** A looper's wait for messages. */
    public static void poll(long queue, long until) {
        Strand strand = current();
        if (strand == null) return;
        strand.queue = queue;
        if (strand.hasMail) until = Clock.now;
        if (strand == main) isMainIdle = true;
        await(strand, POLLING, until);
        if (strand == main) isMainIdle = false;
        strand.hasMail = false;
    }

    public static void noteMessage() {
        progress++;
    }

    public static void wakePoller(long queue) {
        synchronized (LOCK) {
            for (Strand strand : strands) {
                if (strand.queue != queue) continue;
                if (strand.awaited == POLLING) wake(strand);
                else strand.hasMail = true;
            }
        }
    }

    /** Lets the app run until the clock reads `until`, or {@link #wakeDriver} was called and all is idle. */
    public static void runUntil(long until) {
        await(driver, driver, until);
    }

    public static void wakeDriver() {
        signal(driver, true);
    }

    /** From now on only the driver gets a turn. Any other caller stays here until it is unwound. */
    public static void freeze() {
        Strand strand = current();
        isFrozen = true;
        wakeDriver();
        while (strand != null && strand != driver) await(strand, LOCK, FOREVER);
    }

    /** Ends every thread but the driver. Returns one that cannot be stopped, which spends the JVM, or null. */
    public static Thread killAll() {
        synchronized (LOCK) {
            for (Strand strand : strands) {
                if (strand.state == State.LOOSE) return strand.thread;
            }
            for (Strand strand : strands) {
                if (strand == driver) continue;
                strand.isDoomed = true;
                wake(strand);
            }
            isFrozen = holdsBackground = false;
            isMainIdle = true;
            main = null;
        }
        runUntil(Clock.now);
        synchronized (LOCK) {
            // What is left is deadlocked, and never runs again.
            strands.removeIf(strand -> strand.state == State.BLOCKED);
            return strands.size() == 1 ? null : strands.get(1).thread;
        }
    }

    static void interruptWith(Runnable verdict) {
        isFrozen = true;
        verdict.run();
        wake(driver);
    }

    /** Passes the turn on. The caller holds the lock. */
    static void dispatch() {
        running = null;
        if (++turnsThisInstant > TURNS_PER_INSTANT) advance(Clock.now + Clock.MILLISECOND);
        while (true) {
            Strand next = isFrozen || turnsThisInstant > TURNS_PER_INSTANT && driver.state == State.READY
                ? null
                : nextOfApp();
            if (next == null && driver.state == State.READY) next = driver;
            if (next != null) {
                grant(next);
                return;
            }
            long soonest = FOREVER;
            for (Strand strand : strands) {
                if (strand.state == State.WAITING) soonest = Math.min(soonest, strand.wakeAt);
            }
            if (soonest == FOREVER) return;
            turnsThisInstant = 0;
            advance(soonest);
        }
    }

    private static Strand nextOfApp() {
        for (Strand strand : strands) {
            if (strand.state == State.BLOCKED && !Watchdog.isHeldUp(strand)) return strand;
        }
        if (holdsBackground && (isMainIdle || main.state == State.READY)) return ready.remove(main) ? main : null;
        return ready.poll();
    }

    private static void advance(long time) {
        Clock.moveTo(time);
        for (Strand strand : strands) {
            if (strand.wakeAt <= Clock.now) wake(strand);
        }
    }

    private static void grant(Strand strand) {
        running = strand;
        progress++;
        if (strand.state == State.BLOCKED) strand.state = State.RUNNING;
        else strand.giveTurn();
    }
}
