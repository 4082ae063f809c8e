package drover.system;

import android.app.*;
import android.os.SystemClock;
import drover.kernel.Clock;
import drover.process.*;
import drover.system.Binders.Serves;
import java.util.*;

/** The alarm manager. */
@Serves("IAlarmManager")
public final class Alarms {
    /** Android puts off alarms that are sooner, and repeats none more often. */
    private static final long SOONEST_MILLIS = 5_000;

    private static final long SHORTEST_INTERVAL = 60_000;

    private final Phone phone;
    /** For each pending intent's sender or listener, a mark of the alarm that was set last. */
    private final Map<Object, Object> latest = new HashMap<>();

    Alarms(Phone phone) {
        this.phone = phone;
    }

    public void set(int type, long at, long window, long interval, PendingIntent intent, IAlarmListener listener) {
        boolean isDate = type == AlarmManager.RTC || type == AlarmManager.RTC_WAKEUP;
        long wait = at - (isDate ? Clock.currentTimeMillis() : SystemClock.elapsedRealtime());
        arm(intent != null ? intent.getTarget() : listener, Math.max(wait, SOONEST_MILLIS), interval);
    }

    private void arm(Object target, long wait, long interval) {
        Object mark = new Object();
        AppProcess process = AppProcess.current();
        latest.put(target, mark);
        phone.after(wait, () -> {
            if (!latest.remove(target, mark)) return;
            if (interval > 0) arm(target, Math.max(interval, SHORTEST_INTERVAL), interval);
            if (target instanceof android.content.IIntentSender sender) {
                phone.pendingIntents.sendIntentSender(sender, null);
            }
            else if (process == AppProcess.current())
                Reflect.call(target, "doAlarm", Binders.proxy(IAlarmCompleteListener.class));
        });
    }

    public void remove(PendingIntent intent, IAlarmListener listener) {
        latest.remove(intent != null ? intent.getTarget() : listener);
    }

    public boolean canScheduleExactAlarms() {
        return true;
    }

    public AlarmManager.AlarmClockInfo getNextAlarmClock() {
        return null;
    }
}
