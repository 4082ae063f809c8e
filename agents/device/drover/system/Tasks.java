package drover.system;

import static android.content.Intent.*;

import android.app.*;
import android.content.*;
import android.content.pm.*;
import android.os.*;
import com.android.internal.content.ReferrerIntent;
import drover.system.Binders.Serves;
import drover.system.Record.Caller;
import java.util.*;

/** The back stack, as one task: what starting and finishing do to it. {@link Activities} makes the app follow. */
@Serves({"IActivityManager", "IActivityTaskManager", "IActivityClientController"})
public final class Tasks {
    private static final int TASK_ID = 7;

    /** Bottom first. Finishing activities stay until they are destroyed. */
    final List<Record> stack = new ArrayList<>();

    boolean isAtHome = true;
    private final Phone phone;

    Tasks(Phone phone) {
        this.phone = phone;
    }

    List<Record> living() {
        return stack.stream().filter(record -> !record.isFinishing).toList();
    }

    /** The activity that the user has in front of them, or null on the home screen. */
    Record top() {
        for (int i = stack.size() - 1; i >= 0 && !isAtHome; i--) {
            if (!stack.get(i).isFinishing) return stack.get(i);
        }
        return null;
    }

    public int startActivity(Intent original, String type, IBinder from, String who, int request) {
        Intent intent = Binders.copy(original);
        ResolveInfo found = phone.packages.resolveIntent(intent, type, PackageManager.MATCH_DEFAULT_ONLY);
        if (found == null) {
            return intent.getComponent() == null
                    ? ActivityManager.START_INTENT_NOT_RESOLVED
                    : ActivityManager.START_CLASS_NOT_FOUND;
        }
        // An app in the background may not come to the front by itself.
        if (isAtHome && Build.VERSION.SDK_INT >= 29) return ActivityManager.START_SUCCESS;
        Record record = new Record(found.activityInfo, intent);
        if (from instanceof Record source) {
            if (request >= 0) record.caller = new Caller(source, who, request);
            if (has(intent, FLAG_ACTIVITY_FORWARD_RESULT)) {
                record.caller = source.caller;
                source.caller = null;
            }
        }
        if (intent.hasCategory(CATEGORY_HOME)) {
            moveActivityTaskToBack();
        } else if (record.info.packageName.equals(phone.packages.name())) {
            push(record);
        } else {
            record.foreign = OtherApps.open(phone, record.info, intent, type);
            record.isOpaque = !record.foreign.isDialog();
            stack.add(record);
            isAtHome = false;
        }
        phone.activities.update();
        return ActivityManager.START_SUCCESS;
    }

    public int startActivities(Intent[] intents, String[] types, IBinder from) {
        int result = ActivityManager.START_SUCCESS;
        for (int i = 0; i < intents.length && result >= 0; i++) {
            result = startActivity(intents[i], types[i], from, null, -1);
        }
        return result;
    }

    void push(Record record) {
        Intent intent = record.intent.setClassName(record.info.packageName, record.info.name);
        isAtHome = false;
        if (has(intent, FLAG_ACTIVITY_NEW_TASK)) sendResult(record, Activity.RESULT_CANCELED, null);
        if (has(intent, FLAG_ACTIVITY_NEW_TASK) && has(intent, FLAG_ACTIVITY_CLEAR_TASK)) finishFrom(0);
        Record same = null;
        for (Record other : living()) {
            if (other.info.name.equals(record.info.name)) same = other;
        }
        // An activity that is asked for a result is always a new one.
        boolean isSingle = record.info.launchMode >= ActivityInfo.LAUNCH_SINGLE_TASK && record.caller == null;
        boolean isReused = record.caller == null
                && (record.info.launchMode != ActivityInfo.LAUNCH_MULTIPLE || has(intent, FLAG_ACTIVITY_SINGLE_TOP));
        if (same != null && (isSingle || has(intent, FLAG_ACTIVITY_CLEAR_TOP))) {
            finishFrom(stack.indexOf(same) + (isReused ? 1 : 0));
        } else if (same != null && has(intent, FLAG_ACTIVITY_REORDER_TO_FRONT)) {
            stack.remove(same);
            stack.add(same);
            isReused = true;
        }
        if (same != null && same == top() && isReused) {
            same.newIntents.add(new ReferrerIntent(intent, phone.packages.name()));
        } else {
            stack.add(record);
        }
    }

    private static boolean has(Intent intent, int flag) {
        return (intent.getFlags() & flag) != 0;
    }

    private void finishFrom(int index) {
        for (Record record : List.copyOf(stack.subList(index, stack.size()))) {
            finishActivity(record, Activity.RESULT_CANCELED, null);
        }
    }

    public boolean finishActivity(IBinder token, int code, Intent data) {
        if (token instanceof Record record && !record.isFinishing) {
            record.isFinishing = true;
            sendResult(record, code, Binders.copy(data));
            phone.activities.update();
        }
        return true;
    }

    private void sendResult(Record from, int code, Intent data) {
        if (from.caller != null) {
            from.caller.record().results.add(new ResultInfo(from.caller.who(), from.caller.request(), code, data));
        }
        from.caller = null;
    }

    public boolean finishActivityAffinity(IBinder token) {
        for (Record record : List.copyOf(stack.subList(0, stack.indexOf(token) + 1))) {
            finishActivity(record, Activity.RESULT_CANCELED, null);
        }
        return true;
    }

    public void finishSubActivity(IBinder token, String who, int request) {
        for (Record record : living()) {
            if (token instanceof Record source && new Caller(source, who, request).equals(record.caller)) {
                finishActivity(record, Activity.RESULT_CANCELED, null);
            }
        }
    }

    public boolean navigateUpTo(IBinder token, Intent parent) {
        boolean isInStack = living().stream()
                .anyMatch(record -> record.intent.filterEquals(parent)
                        || Objects.equals(record.intent.getComponent(), parent.getComponent()));
        finishActivity(token, Activity.RESULT_CANCELED, null);
        if (isInStack) startActivity(new Intent(parent).addFlags(FLAG_ACTIVITY_CLEAR_TOP), null, null, null, -1);
        return isInStack;
    }

    /** From Android 12, Back on the launcher's activity keeps it. */
    public void onBackPressed(IBinder token, IInterface finisher) {
        boolean isKept =
                getTaskForActivity(token, true) == TASK_ID && ((Record) token).intent.hasCategory(CATEGORY_LAUNCHER);
        if (isKept) moveActivityTaskToBack();
        else drover.process.Reflect.call(finisher, "requestFinish");
    }

    public boolean moveActivityTaskToBack() {
        isAtHome = true;
        phone.activities.update();
        return true;
    }

    public int getTaskForActivity(IBinder token, boolean onlyRoot) {
        return !onlyRoot || living().indexOf(token) == 0 ? TASK_ID : -1;
    }

    public ComponentName getCallingActivity(IBinder token) {
        return token instanceof Record record && record.caller != null
                ? record.caller.record().intent.getComponent()
                : null;
    }

    public String getCallingPackage(IBinder token) {
        return getCallingActivity(token) == null ? null : phone.packages.name();
    }

    public boolean willActivityBeVisible(IBinder token) {
        return token == top();
    }

    public List<ActivityManager.RunningTaskInfo> getTasks() {
        List<Record> living = living();
        if (living.isEmpty()) return new ArrayList<>();
        return new ArrayList<>(List.of(drover.process.Reflect.set(
                new ActivityManager.RunningTaskInfo(), "id", TASK_ID, "numActivities", living.size(),
                "baseActivity", living.get(0).intent.getComponent(),
                "topActivity", living.get(living.size() - 1).intent.getComponent())));
    }
}
