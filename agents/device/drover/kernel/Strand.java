package drover.kernel;

import java.lang.reflect.Method;
import jdk.internal.misc.Unsafe;

/** A thread under the {@link Scheduler}, whose lock guards these fields. */
public final class Strand {
    enum State {
        READY,
        RUNNING,
        WAITING,
        /** Lost its turn while it waited for a monitor, and goes on by itself when that is free. */
        BLOCKED,
        /** Computes for long or sits in a system call, beside whoever has the turn. */
        LOOSE
    }

    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long INTERRUPTED = UNSAFE.objectFieldOffset(Thread.class, "interrupted");

    final Thread thread;
    State state = State.READY;
    long wakeAt;
    /** The monitor or thread that it waits for, or a mark for another kind of wait. */
    Object awaited;
    /** Its looper's message queue, and whether that was woken while it did not wait. */
    long queue;
    boolean hasMail;
    boolean isInMonitorWait;
    boolean hasPermit;
    boolean wasInterrupted;
    boolean hasEntered;
    /** Its process has died. */
    boolean isDoomed;
    int unwindings;
    volatile boolean hasTurn;

    Strand(Thread thread) {
        this.thread = thread;
    }

    void giveTurn() {
        state = State.RUNNING;
        hasTurn = true;
        if (thread == Thread.currentThread()) return;
        // A notify would need the monitor, which a sleeping thread may hold.
        if (isInMonitorWait) interruptSilently();
        else UNSAFE.unpark(thread);
    }

    void awaitTurn() {
        boolean isInterrupted = false;
        while (!hasTurn) {
            UNSAFE.park(false, 0);
            isInterrupted |= Thread.interrupted();
        }
        if (isInterrupted) interruptSilently();
    }

    /** Interrupts without running an app's override of `interrupt`, or our own hook in it. */
    private void interruptSilently() {
        UNSAFE.putBooleanVolatile(thread, INTERRUPTED, true);
        try {
            Waker.INTERRUPT.invoke(thread);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JDK's threads cannot be woken", e);
        }
    }

    private static final class Waker {
        static final Method INTERRUPT;

        static {
            try {
                INTERRUPT = Thread.class.getDeclaredMethod("interrupt0");
                INTERRUPT.setAccessible(true);
            } catch (NoSuchMethodException e) {
                throw new LinkageError("this JDK's threads cannot be woken", e);
            }
        }
    }
}
