package drover.system;

import android.content.*;
import android.content.pm.ResolveInfo;
import android.content.res.CompatibilityInfo;
import android.os.*;
import drover.process.*;
import drover.system.Binders.Serves;
import java.util.*;

/** Carries broadcasts to the app's receivers. */
@Serves("IActivityManager")
public final class Broadcasts {
    private record Registered(IIntentReceiver receiver, IntentFilter filter) {}

    private final Phone phone;
    private final List<Registered> registered = new ArrayList<>();

    Broadcasts(Phone phone) {
        this.phone = phone;
    }

    /** The one sticky broadcast is the battery's. */
    public Intent registerReceiver(IIntentReceiver receiver, IntentFilter filter) {
        if (receiver != null) registered.add(new Registered(receiver, filter));
        if (!filter.hasAction(Intent.ACTION_BATTERY_CHANGED)) return null;
        Intent battery = new Intent(Intent.ACTION_BATTERY_CHANGED)
                .putExtra(BatteryManager.EXTRA_LEVEL, 80)
                .putExtra(BatteryManager.EXTRA_SCALE, 100)
                .putExtra(BatteryManager.EXTRA_PLUGGED, 0)
                .putExtra(BatteryManager.EXTRA_PRESENT, true)
                .putExtra(BatteryManager.EXTRA_STATUS, BatteryManager.BATTERY_STATUS_DISCHARGING)
                .putExtra(BatteryManager.EXTRA_TECHNOLOGY, "Li-ion");
        if (receiver != null) deliver(receiver, battery);
        return battery;
    }

    public void unregisterReceiver(IIntentReceiver receiver) {
        registered.removeIf(entry -> entry.receiver == receiver);
    }

    /** `last` gets an ordered broadcast after all others. */
    public void broadcastIntent(Intent original, String type, IIntentReceiver last) {
        Intent intent = Binders.copy(original);
        boolean isForUs = intent.getPackage() == null || intent.getPackage().equals(phone.packages.name());
        for (Registered entry : registered) {
            if (isForUs && intent.getComponent() == null && Packages.matches(entry.filter, intent, type)) {
                deliver(entry.receiver, intent);
            }
        }
        // From Android 8 the manifest's receivers get only what is addressed to the app.
        boolean isAddressed =
                intent.getComponent() != null || intent.getPackage() != null || phone.packages.targetSdk() < 26;
        for (ResolveInfo found :
                isAddressed ? phone.packages.queryIntentReceivers(intent, type) : List.<ResolveInfo>of()) {
            Intent addressed =
                    Binders.copy(intent).setClassName(found.activityInfo.packageName, found.activityInfo.name);
            phone.after(
                    0,
                    () -> phone.send(
                            "scheduleReceiver", addressed, found.activityInfo,
                            CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO));
        }
        if (last != null) deliver(last, intent);
    }

    private void deliver(IIntentReceiver receiver, Intent intent) {
        AppProcess process = AppProcess.current();
        phone.after(0, () -> {
            if (process == AppProcess.current()) Reflect.call(receiver, "performReceive", Binders.copy(intent));
        });
    }

    void processDied() {
        registered.clear();
    }
}
