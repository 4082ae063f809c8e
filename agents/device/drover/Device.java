package drover;

import android.graphics.Point;
import android.util.JsonWriter;
import android.view.KeyEvent;
import drover.content.Storage;
import drover.kernel.*;
import drover.process.*;
import drover.system.*;
import drover.ui.*;
import java.io.IOException;
import java.util.*;
import java.util.function.Supplier;
import org.json.*;

/** Carries out the worker's commands on the phone, and says what is to be seen afterwards. */
final class Device {
    /** How much of its own time the app gets after an event, and after the last activity has come up. */
    private static final int SETTLE_MILLIS = 400;
    /** A chain of activities that start each other is waited for this often. */
    private static final int MAX_SETTLES = 6;

    private static final int TAP_MILLIS = 40;
    /** Long enough for an event to stop the activity. */
    private static final int ARRIVAL_MILLIS = 120;

    private final Apk apk;
    private Phone phone;

    Device(Apk apk) {
        this.apk = apk;
    }

    void perform(JSONObject command, JsonWriter reply) throws IOException, JSONException {
        switch (command.getString("do")) {
            case "reset" -> {
                if (phone != null) phone.killProcess();
                if (phone == null || phone.survivor() == null) phone = new Phone(apk);
            }
            case "put_file" -> Storage.put(
                    command.getString("path"), Base64.getDecoder().decode(command.getString("content")));
            case "put_locked_folder" -> Storage.putLockedFolder(command.getString("path"));
            case "screenshot" -> {
                byte[] png = look(() -> Frames.screenshot(phone));
                reply.name("png").value(png == null ? "" : Base64.getEncoder().encodeToString(png));
            }
            default -> event(command, reply);
        }
        Thread survivor = phone.survivor();
        if (survivor != null) {
            reply.name("survivor").value(survivor.getName() + Arrays.toString(survivor.getStackTrace()));
        }
    }

    private void event(JSONObject command, JsonWriter reply) throws IOException, JSONException {
        boolean isHurried = command.optBoolean("hurried");
        if (AppProcess.current() != null) AppProcess.current().faked.beginEvent();
        // Work that a hurried event left behind stays behind until this one has arrived.
        if (isHurried) Scheduler.holdBackground(true);
        send(command, reply);
        Frames.expectLook(SETTLE_MILLIS);
        phone.run(ARRIVAL_MILLIS);
        Scheduler.holdBackground(isHurried);
        settle(isHurried ? TAP_MILLIS : SETTLE_MILLIS - ARRIVAL_MILLIS);
        Tree tree = phone.death() == null ? look(() -> new Tree(phone)) : null;
        if (phone.death() != null) {
            Report.write(reply.name("death"), AppProcess.current());
            phone.killProcess();
        } else if (tree != null) {
            reply.name("activity").value(phone.activities.topName());
            reply.name("is_foreign").value(phone.activities.foreignScreen() != null);
            tree.write(reply.name("widgets"));
        }
        reply.name("size")
                .beginArray()
                .value(phone.display.bounds().width())
                .value(phone.display.bounds().height())
                .endArray();
        reply.name("shown").beginArray();
        for (String activity : phone.activities.takeShown()) reply.value(activity);
        reply.endArray().name("covered").beginArray();
        for (int method : Coverage.take()) reply.value(method);
        reply.endArray();
    }

    private void send(JSONObject command, JsonWriter reply) throws IOException, JSONException {
        Input input = new Input(phone);
        List<Point> points = new ArrayList<>();
        JSONArray given = command.optJSONArray("points");
        for (int i = 0; given != null && i < given.length(); i++) {
            points.add(new Point(
                    given.getJSONArray(i).getInt(0), given.getJSONArray(i).getInt(1)));
        }
        Frames.speedUp();
        switch (command.getString("do")) {
            case "launch" -> reply.name("has_no_icon").value(!phone.activities.launch());
            case "tap" -> input.press(points, TAP_MILLIS);
            case "double_tap" -> {
                input.press(points, TAP_MILLIS);
                phone.run(2 * TAP_MILLIS);
                input.press(points, TAP_MILLIS);
            }
            case "long_press" -> input.press(points, 2 * android.view.ViewConfiguration.getLongPressTimeout());
            case "swipe" -> input.swipe(points.get(0), points.get(1));
            case "type" -> input.type(points.get(0), command.getString("text"));
            case "enter" -> input.enter();
            case "back" -> input.key(KeyEvent.KEYCODE_BACK);
            case "menu" -> input.key(KeyEvent.KEYCODE_MENU);
            case "rotate" -> phone.activities.rotate();
            case "home" -> phone.activities.goHome();
            case "destroy_activities" -> phone.activities.destroyStopped();
            case "kill" -> phone.killProcess();
            case "wait" -> {
                Scheduler.holdBackground(false);
                phone.run(command.getLong("millis"));
            }
            default -> throw new IllegalArgumentException("unknown command " + command);
        }
    }

    private void settle(int millis) {
        String top = phone.activities.topName();
        phone.run(millis);
        for (int round = 0; round < MAX_SETTLES && phone.death() == null; round++) {
            phone.awaitMainThread();
            boolean isOnItsWay = phone.activities.isChanging()
                    || !Objects.equals(top, phone.activities.topName())
                    || phone.activities.topName() != null
                            && phone.activities.foreignScreen() == null
                            && phone.windows.focused() == null;
            if (!isOnItsWay) return;
            top = phone.activities.topName();
            Frames.speedUp();
            Frames.expectLook(millis);
            phone.run(millis);
        }
        phone.awaitMainThread();
    }

    /** Looks at the app from its main thread. Null if it died of that, or does not answer. */
    private <T> T look(Supplier<T> view) {
        if (AppProcess.current() == null) return view.get();
        List<T> seen = new ArrayList<>();
        AppProcess.current().post(() -> seen.add(view.get()));
        phone.run(0);
        phone.awaitMainThread();
        return seen.isEmpty() ? null : seen.get(0);
    }
}
