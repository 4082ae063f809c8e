package drover.process;

import drover.kernel.*;
import drover.kernel.Hook.*;
import java.util.concurrent.atomic.AtomicLong;

/** The native side of `MessageQueue`. */
public final class Loopers {
    /** After this many in a row messages take time, or a looper that always has another would stop the clock. */
    private static final int FREE_MESSAGES = 300;
    private static final long BUSY_MESSAGE = 4 * Clock.MILLISECOND;

    private static final AtomicLong QUEUES = new AtomicLong();
    private static int messages;

    private Loopers() {}

    @Replaces("android.os.MessageQueue.nativeInit")
    public static long open() {
        return QUEUES.incrementAndGet();
    }

    @Replaces("android.os.MessageQueue.nativePollOnce")
    public static void poll(long queue, int millis) {
        if (millis != 0) {
            messages = 0;
            Scheduler.poll(queue, millis < 0 ? Scheduler.FOREVER : Clock.nanos() + millis * Clock.MILLISECOND);
        } else if (++messages > FREE_MESSAGES) {
            Scheduler.poll(queue, Clock.nanos() + BUSY_MESSAGE);
        }
    }

    @Replaces("android.os.MessageQueue.nativeWake")
    public static void wake(long queue) {
        Scheduler.wakePoller(queue);
    }

    @Before("android.os.Handler.dispatchMessage")
    public static void dispatch() {
        Scheduler.noteMessage();
    }
}
