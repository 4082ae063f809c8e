package drover.kernel;

import drover.kernel.Hook.*;

/** The phone's time. Every fresh install starts at the same moment, so that a run repeats on any day. */
public final class Clock {
    public static final long MILLISECOND = 1_000_000;

    /** Wednesday, 14 May 2025, 10:00 UTC. */
    private static final long FIRST_MILLIS = 1_747_216_800_000L;
    private static final long HOUR = 3_600_000 * MILLISECOND;
    /** A thread that reads the clock this often while it stands is waiting for it. */
    private static final int READS_PER_INSTANT = 20_000;

    /** Nanoseconds since boot. */
    static volatile long now = HOUR;
    private static long installedAt = now;
    private static int reads;

    private Clock() {}

    /** Sets the date back. Uptime moves on to a full hour instead, since the framework remembers it. */
    public static void rewind() {
        moveTo((now / HOUR + 1) * HOUR);
        installedAt = now;
    }

    static void moveTo(long time) {
        if (time > now) reads = 0;
        now = Math.max(now, time);
    }

    static long after(long nanos) {
        return nanos >= Scheduler.FOREVER - now ? Scheduler.FOREVER : now + nanos;
    }

    @Redirects("java.lang.System.nanoTime")
    @Replaces({"android.os.SystemClock.elapsedRealtimeNanos", "android.os.SystemClock.uptimeNanos"})
    public static long nanos() {
        if (++reads > READS_PER_INSTANT) now += MILLISECOND / 100;
        return now;
    }

    @Replaces({
        "android.os.SystemClock.uptimeMillis",
        "android.os.SystemClock.elapsedRealtime",
        "android.os.SystemClock.currentThreadTimeMillis"
    })
    public static long uptimeMillis() {
        return nanos() / MILLISECOND;
    }

    @Redirects("java.lang.System.currentTimeMillis")
    public static long currentTimeMillis() {
        return FIRST_MILLIS + (nanos() - installedAt) / MILLISECOND;
    }

    @Redirects("jdk.internal.misc.VM.getNanoTimeAdjustment")
    public static long nanosSince(long epochSecond) {
        return (currentTimeMillis() - epochSecond * 1000) * MILLISECOND;
    }
}
