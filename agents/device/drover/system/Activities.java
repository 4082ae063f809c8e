package drover.system;

import static android.content.pm.ActivityInfo.*;

import android.app.*;
import android.app.servertransaction.*;
import android.content.Intent;
import android.content.pm.*;
import android.content.res.*;
import android.os.*;
import android.util.MergedConfiguration;
import drover.process.*;
import drover.system.Binders.Serves;
import drover.system.Record.State;
import java.util.*;
import java.util.function.Supplier;

/** Takes activities through their life cycle until they agree with the back stack, in the order that a phone does. */
@Serves({"IActivityManager", "IActivityClientController"})
public final class Activities {
    /** How long the activity behind stays while the next one comes in. */
    private static final int TRANSITION_MILLIS = 100;

    private final Phone phone;
    private final Set<String> shown = new LinkedHashSet<>();
    private boolean isUpdateDue;
    private boolean isHeldSideways;
    private long stopsAfter;

    Activities(Phone phone) {
        this.phone = phone;
    }

    /** A tap on the app's icon. Says whether it has one. */
    public boolean launch() {
        Intent intent = new Intent(Intent.ACTION_MAIN)
                .addCategory(Intent.CATEGORY_LAUNCHER)
                .setPackage(phone.packages.name());
        ResolveInfo icon = phone.packages.resolveIntent(intent, null, 0);
        if (icon == null) return false;
        phone.tasks.isAtHome = false;
        if (phone.tasks.top() == null) {
            phone.tasks.push(
                    new Record(icon.activityInfo, intent.setPackage(null).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK)));
        }
        update();
        return true;
    }

    public void goHome() {
        phone.tasks.moveActivityTaskToBack();
    }

    public void rotate() {
        isHeldSideways = !isHeldSideways;
        update();
    }

    /** Destroys the activities that are out of sight, as a phone short of memory does. */
    public void destroyStopped() {
        for (Record record : phone.tasks.stack) {
            if (record.state == State.STOPPED && record.foreign == null) destroy(record);
        }
    }

    /** The other app's screen that is in front, if one is. */
    public OtherApps.Screen foreignScreen() {
        return phone.tasks.top() == null ? null : phone.tasks.top().foreign;
    }

    public void leaveForeignScreen(Supplier<OtherApps.Result> choice) {
        Record screen = phone.tasks.top();
        OtherApps.Result result = choice.get();
        phone.tasks.finishActivity(screen, result.code(), result.data());
    }

    /** The class of the activity in front, or null on the home screen. */
    public String topName() {
        return phone.tasks.top() == null ? null : phone.tasks.top().info.name;
    }

    /** The app's activities that were resumed since the last call. */
    public List<String> takeShown() {
        List<String> names = List.copyOf(shown);
        shown.clear();
        return names;
    }

    /** Whether activities are still on their way. */
    public boolean isChanging() {
        return isUpdateDue;
    }

    void update() {
        updateAfter(0);
    }

    private void updateAfter(long millis) {
        isUpdateDue = true;
        phone.after(millis, () -> {
            isUpdateDue = false;
            step();
        });
    }

    /** Does one phase, so that the app has had its say before the next is chosen. */
    private void step() {
        // The system too waits for the app's answers.
        if (!drover.kernel.Scheduler.isMainIdle()) {
            updateAfter(TRANSITION_MILLIS);
            return;
        }
        Record top = phone.tasks.top();
        if (top == null) phone.tasks.isAtHome = true;
        for (Record record : phone.tasks.stack) {
            boolean hasMail = !record.results.isEmpty() || !record.newIntents.isEmpty();
            if (record.state != State.RESUMED || record == top && !hasMail) continue;
            record.state = State.PAUSED;
            send(
                    record,
                    Reflect.make(
                            PauseActivityItem.class, "mFinished", record.isFinishing,
                            "mUserLeaving", record != top && !record.isFinishing));
            stopsAfter = SystemClock.uptimeMillis() + TRANSITION_MILLIS;
            phone.windows.update();
            update();
            return;
        }
        if (top != null && bringUp(top)) update();
        else if (SystemClock.uptimeMillis() < stopsAfter) updateAfter(stopsAfter - SystemClock.uptimeMillis());
        else settleTheRest(top);
        phone.windows.update();
    }

    private boolean bringUp(Record top) {
        if (top.foreign != null) {
            if (top.foreign.title().equals("permissions")
                    && top.foreign.buttons().isEmpty()) leaveForeignScreen(top.foreign.back());
            return false;
        }
        if (phone.display.turn(wantsLandscape(top))) {
            if (phone.client() != null) {
                send(
                        null, null,
                        Reflect.make(ConfigurationChangeItem.class, "mConfiguration", phone.display.configuration()));
            }
            phone.windows.displayTurned();
        }
        if (top.state == State.RESUMED && top.isLandscape == phone.display.isLandscape()) return false;
        show(top, State.RESUMED);
        shown.add(top.info.name);
        return true;
    }

    private boolean wantsLandscape(Record top) {
        return switch (top.orientation) {
            case SCREEN_ORIENTATION_PORTRAIT,
                    SCREEN_ORIENTATION_SENSOR_PORTRAIT,
                    SCREEN_ORIENTATION_REVERSE_PORTRAIT,
                    SCREEN_ORIENTATION_USER_PORTRAIT,
                    SCREEN_ORIENTATION_NOSENSOR -> false;
            case SCREEN_ORIENTATION_LANDSCAPE,
                    SCREEN_ORIENTATION_SENSOR_LANDSCAPE,
                    SCREEN_ORIENTATION_REVERSE_LANDSCAPE,
                    SCREEN_ORIENTATION_USER_LANDSCAPE -> true;
            case SCREEN_ORIENTATION_LOCKED, SCREEN_ORIENTATION_BEHIND -> phone.display.isLandscape();
            default -> isHeldSideways;
        };
    }

    /** Makes an activity visible: resumed, or paused behind one that lets it show. */
    private void show(Record record, State state) {
        List<ClientTransactionItem> items = new ArrayList<>();
        Configuration configuration = phone.display.configuration();
        if (record.state == State.ABSENT) {
            phone.startProcess();
            items.add(Reflect.make(
                    LaunchActivityItem.class, "mIntent", Binders.copy(record.intent), "mInfo", record.info,
                    "mCurConfig", configuration, "mOverrideConfig", new Configuration(),
                    "mState", Binders.copy(record.saved, Bundle.CREATOR),
                    "mCompatInfo", CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO, "mAssistToken", new Binder(),
                    "mShareableActivityToken", new Binder(), "mPendingResults", take(record.results),
                    "mPendingNewIntents", take(record.newIntents), "mReferrer", referrer(record)));
        } else if (record.isLandscape != phone.display.isLandscape()) {
            int changes = CONFIG_ORIENTATION | CONFIG_SCREEN_SIZE;
            items.add(
                    (record.info.getRealConfigChanged() & changes) == changes
                            ? Reflect.make(ActivityConfigurationChangeItem.class, "mConfiguration", configuration)
                            : Reflect.make(
                                    ActivityRelaunchItem.class, "mConfigChanges", changes,
                                    "mConfig", new MergedConfiguration(configuration, new Configuration()),
                                    "mPendingResults", take(record.results),
                                    "mPendingNewIntents", take(record.newIntents)));
        }
        if (!record.results.isEmpty()) {
            items.add(Reflect.make(ActivityResultItem.class, "mResultInfoList", take(record.results)));
        }
        if (!record.newIntents.isEmpty()) {
            items.add(Reflect.make(NewIntentItem.class, "mIntents", take(record.newIntents), "mResume", true));
        }
        record.isLandscape = phone.display.isLandscape();
        record.state = state;
        phone.windows.update();
        send(
                record,
                state == State.RESUMED ? Reflect.make(ResumeActivityItem.class) : Reflect.make(PauseActivityItem.class),
                items.toArray(new ClientTransactionItem[0]));
    }

    private String referrer(Record record) {
        return record.intent.hasCategory(Intent.CATEGORY_LAUNCHER) ? "com.android.launcher3" : phone.packages.name();
    }

    private static <T> List<T> take(List<T> mail) {
        List<T> taken = mail.isEmpty() ? null : new ArrayList<>(mail);
        mail.clear();
        return taken;
    }

    private void settleTheRest(Record top) {
        boolean isCovered = top == null;
        List<Record> stack = List.copyOf(phone.tasks.stack);
        for (int i = stack.size() - 1; i >= 0; i--) {
            Record record = stack.get(i);
            boolean leavesNoHistory = (record.info.flags & FLAG_NO_HISTORY) != 0
                    || (record.intent.getFlags() & Intent.FLAG_ACTIVITY_NO_HISTORY) != 0;
            if (isCovered && leavesNoHistory && record.foreign == null) {
                phone.tasks.finishActivity(record, Activity.RESULT_CANCELED, null);
            }
            if (record.isFinishing) {
                destroy(record);
                phone.tasks.stack.remove(record);
                continue;
            }
            if (isCovered && record.state == State.PAUSED) {
                record.state = State.STOPPED;
                send(record, Reflect.make(StopActivityItem.class));
            } else if (!isCovered && record != top && record.foreign == null) {
                if (record.state != State.PAUSED || record.isLandscape != phone.display.isLandscape()) {
                    showBehind(record);
                }
            }
            isCovered |= record.isOpaque;
        }
    }

    /** Its results wait until it is in front. */
    private void showBehind(Record record) {
        if (record.results.isEmpty() && record.newIntents.isEmpty() && record.state != State.STOPPED) {
            show(record, State.PAUSED);
        }
    }

    private void destroy(Record record) {
        if (record.state != State.ABSENT) {
            send(record, Reflect.make(DestroyActivityItem.class, "mFinished", record.isFinishing));
        }
        record.state = State.ABSENT;
    }

    private void send(Record record, ActivityLifecycleItem state, ClientTransactionItem... items) {
        ClientTransaction transaction = ClientTransaction.obtain(phone.client(), record);
        for (ClientTransactionItem item : items) transaction.addCallback(item);
        if (state != null) transaction.setLifecycleStateRequest(state);
        if (phone.client() != null) phone.send("scheduleTransaction", transaction);
    }

    /** Activities that had not saved their state are lost with the process. */
    void processDied() {
        phone.tasks.isAtHome = true;
        phone.tasks.stack.removeIf(record -> record.isFinishing
                || record.foreign == null && record.state != State.STOPPED && record.state != State.ABSENT);
        phone.tasks.stack.forEach(record -> record.state = State.ABSENT);
    }

    public void activityStopped(IBinder token, Bundle state) {
        if (token instanceof Record record) record.saved = Binders.copy(state, Bundle.CREATOR);
    }

    public void activityResumed(IBinder token) {
        Activity activity = ActivityThread.currentActivityThread().getActivity(token);
        if (activity != null && token instanceof Record record) {
            record.isOpaque = !isTranslucentOrFloating(activity.getWindow().getWindowStyle());
        }
    }

    public void setRequestedOrientation(IBinder token, int orientation) {
        if (token instanceof Record record) record.orientation = orientation;
        update();
    }

    public int getRequestedOrientation(IBinder token) {
        return token instanceof Record record ? record.orientation : SCREEN_ORIENTATION_UNSPECIFIED;
    }
}
