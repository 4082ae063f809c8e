package drover.kernel;

import drover.kernel.Hook.*;
import java.lang.ref.*;
import java.util.concurrent.TimeUnit;

/** Every way in which Java starts, parks and wakes a thread, led through the {@link Scheduler}. */
public final class Waiting {
    private static final Object PERMIT = new Object();

    private Waiting() {}

    @Before("java.lang.Thread.start")
    public static void start(Thread thread) {
        // The JDK's own helpers wait in ways that we do not see.
        boolean isJdks = thread.getClass().getName().startsWith("jdk.");
        if (!isJdks && thread.getState() == Thread.State.NEW) Scheduler.adopt(thread);
    }

    @Before("java.lang.Thread.exit")
    public static void exit() {
        Scheduler.leave();
    }

    @Before("java.lang.Thread.interrupt")
    public static void interrupt(Thread thread) {
        synchronized (Scheduler.LOCK) {
            Strand strand = Scheduler.find(thread);
            if (strand == null) return;
            strand.wasInterrupted = true;
            Scheduler.wake(strand);
        }
    }

    @Redirects("jdk.internal.misc.Unsafe.park")
    public static void park(Object unsafe, boolean isDate, long time) {
        Strand strand = Scheduler.current();
        long nanos = isDate ? Math.max(1, nanos(time - Clock.currentTimeMillis())) : time;
        if (strand == null) {
            Strand.UNSAFE.park(false, nanos);
            return;
        }
        if (!strand.hasPermit && !strand.thread.isInterrupted()) Scheduler.await(strand, PERMIT, deadline(nanos));
        strand.hasPermit = false;
    }

    @Redirects("jdk.internal.misc.Unsafe.unpark")
    public static void unpark(Object unsafe, Object thread) {
        synchronized (Scheduler.LOCK) {
            Strand strand = Scheduler.find((Thread) thread);
            if (strand == null) {
                Strand.UNSAFE.unpark(thread);
                return;
            }
            strand.hasPermit = true;
            if (strand.awaited == PERMIT) Scheduler.wake(strand);
        }
    }

    @Redirects("java.lang.Thread.sleep")
    public static void sleep(long millis, int nanos) throws InterruptedException {
        sleep(millis);
    }

    @Redirects("java.lang.Thread.sleep")
    public static void sleep(long millis) throws InterruptedException {
        Strand strand = Scheduler.current();
        if (strand == null || millis < 0) {
            Thread.sleep(millis);
            return;
        }
        if (!strand.thread.isInterrupted()) Scheduler.await(strand, null, deadline(nanos(Math.max(1, millis))));
        if (Thread.interrupted()) throw new InterruptedException();
    }

    @Redirects("java.lang.Thread.yield")
    public static void giveWay() {
        Strand strand = Scheduler.current();
        if (strand != null) Scheduler.await(strand, null, deadline(Clock.MILLISECOND));
    }

    @Redirects("java.lang.Thread.join")
    public static void join(Thread thread) throws InterruptedException {
        join(thread, 0);
    }

    @Redirects("java.lang.Thread.join")
    public static void join(Thread thread, long millis) throws InterruptedException {
        Strand strand = Scheduler.current();
        if (strand != null && Scheduler.isScheduled(thread)) {
            if (!strand.thread.isInterrupted()) Scheduler.await(strand, thread, deadline(nanos(millis)));
            if (Thread.interrupted()) throw new InterruptedException();
            if (Scheduler.isScheduled(thread)) return;
        }
        thread.join(millis);
    }

    @Redirects("java.lang.Object.wait")
    public static void waitOn(Object monitor) throws InterruptedException {
        waitOn(monitor, 0);
    }

    @Redirects("java.lang.Object.wait")
    public static void waitOn(Object monitor, long millis, int nanos) throws InterruptedException {
        waitOn(monitor, nanos > 0 ? millis + 1 : millis);
    }

    @Redirects("java.lang.Object.wait")
    public static void waitOn(Object monitor, long millis) throws InterruptedException {
        Strand strand = Scheduler.current();
        if (strand == null || millis < 0 || !Thread.holdsLock(monitor) || strand.thread.isInterrupted()) {
            monitor.wait(millis);
            return;
        }
        Scheduler.unwindIfDoomed(strand);
        synchronized (Scheduler.LOCK) {
            strand.wasInterrupted = false;
            strand.isInMonitorWait = true;
            Scheduler.suspend(strand, monitor, deadline(nanos(millis)));
        }
        while (!strand.hasTurn) {
            try {
                monitor.wait();
            } catch (InterruptedException woken) {
                // By the scheduler, or by the app, which `wasInterrupted` tells.
            }
        }
        synchronized (Scheduler.LOCK) {
            strand.isInMonitorWait = false;
            Thread.interrupted();
        }
        Scheduler.unwindIfDoomed(strand);
        if (strand.wasInterrupted) throw new InterruptedException();
    }

    @Redirects("java.lang.Object.notify")
    public static void notifyOne(Object monitor) {
        if (!Thread.holdsLock(monitor) || !Scheduler.signal(monitor, false)) monitor.notify();
    }

    @Redirects("java.lang.Object.notifyAll")
    public static void notifyEvery(Object monitor) {
        if (!Thread.holdsLock(monitor) || !Scheduler.signal(monitor, true)) monitor.notifyAll();
    }

    /** When the collector runs is chance, so nothing ever arrives. */
    @Redirects("java.lang.ref.ReferenceQueue.remove")
    public static Reference<?> remove(ReferenceQueue<?> queue, long millis) throws InterruptedException {
        if (Scheduler.current() == null) return queue.remove(millis);
        sleep(millis == 0 ? Long.MAX_VALUE : millis);
        return null;
    }

    @Redirects("java.lang.ref.ReferenceQueue.remove")
    public static Reference<?> remove(ReferenceQueue<?> queue) throws InterruptedException {
        return remove(queue, 0);
    }

    private static long nanos(long millis) {
        return TimeUnit.MILLISECONDS.toNanos(millis);
    }

    /** As everywhere in Java, zero means no limit. */
    private static long deadline(long nanos) {
        return nanos == 0 ? Scheduler.FOREVER : Clock.after(nanos);
    }
}
