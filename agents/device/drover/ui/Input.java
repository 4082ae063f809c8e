package drover.ui;

import static android.view.WindowManager.LayoutParams.*;

import android.graphics.Point;
import android.os.*;
import android.view.*;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.inputmethod.EditorInfo;
import android.widget.EditText;
import drover.process.AppProcess;
import drover.system.*;
import drover.system.Windows.Window;
import java.util.*;

/** Fingers, keys and the keyboard. Events enter each window's own input queue, as they do on a phone. */
public final class Input {
    private static final int SWIPE_MOVES = 4;
    private static final int MOVE_MILLIS = 20;
    /** A finger that rests this long before it lifts flings nothing. */
    private static final int REST_MILLIS = 220;

    private final Phone phone;
    private Window touched;
    private long downAt;

    public Input(Phone phone) {
        this.phone = phone;
    }

    /** Puts a finger on each point, and lifts them after so long. */
    public void press(List<Point> fingers, int millis) {
        if (phone.activities.foreignScreen() != null) {
            ForeignScreen.tap(phone, fingers.get(0).y);
            return;
        }
        aim(fingers.get(0));
        for (int i = 0; i < fingers.size(); i++) {
            touch(
                    i == 0 ? MotionEvent.ACTION_DOWN : pointer(MotionEvent.ACTION_POINTER_DOWN, i),
                    fingers.subList(0, i + 1));
        }
        phone.run(millis);
        for (int i = fingers.size() - 1; i >= 0; i--) {
            touch(
                    i == 0 ? MotionEvent.ACTION_UP : pointer(MotionEvent.ACTION_POINTER_UP, i),
                    fingers.subList(0, i + 1));
        }
    }

    private static int pointer(int action, int index) {
        return action | index << MotionEvent.ACTION_POINTER_INDEX_SHIFT;
    }

    public void swipe(Point from, Point to) {
        aim(from);
        touch(MotionEvent.ACTION_DOWN, List.of(from));
        for (int move = 1; move <= SWIPE_MOVES; move++) {
            phone.run(MOVE_MILLIS);
            // The first move is short, since what it takes to start a drag moves nothing.
            float part = move == 1 ? 0.08f : (move - 1f) / (SWIPE_MOVES - 1);
            touch(
                    MotionEvent.ACTION_MOVE,
                    List.of(new Point(
                            Math.round(from.x + (to.x - from.x) * part), Math.round(from.y + (to.y - from.y) * part))));
        }
        phone.run(REST_MILLIS);
        touch(MotionEvent.ACTION_MOVE, List.of(to));
        touch(MotionEvent.ACTION_UP, List.of(to));
    }

    /** A gesture goes to the top window that holds its first point, or that takes all touches. */
    private void aim(Point point) {
        touched = null;
        downAt = SystemClock.uptimeMillis();
        if (phone.activities.foreignScreen() != null || phone.windows.focused() == null) return;
        List<Window> windows = phone.windows.visible();
        Collections.reverse(windows);
        for (Window window : windows) {
            if (window.has(FLAG_NOT_TOUCHABLE)) continue;
            if (window.frame.contains(point.x, point.y) || !window.has(FLAG_NOT_FOCUSABLE | FLAG_NOT_TOUCH_MODAL)) {
                touched = window;
                return;
            }
            if (window.has(FLAG_WATCH_OUTSIDE_TOUCH)) {
                window.root.dispatchInputEvent(event(window, MotionEvent.ACTION_OUTSIDE, List.of(point)));
            }
        }
    }

    private void touch(int action, List<Point> fingers) {
        if (touched == null || phone.death() != null) return;
        if (action != MotionEvent.ACTION_MOVE) Frames.speedUp();
        touched.root.dispatchInputEvent(event(touched, action, fingers));
    }

    private MotionEvent event(Window window, int action, List<Point> fingers) {
        var properties = new MotionEvent.PointerProperties[fingers.size()];
        var places = new MotionEvent.PointerCoords[fingers.size()];
        for (int i = 0; i < places.length; i++) {
            properties[i] = new MotionEvent.PointerProperties();
            properties[i].id = i;
            properties[i].toolType = MotionEvent.TOOL_TYPE_FINGER;
            places[i] = new MotionEvent.PointerCoords();
            places[i].x = fingers.get(i).x;
            places[i].y = fingers.get(i).y;
            places[i].pressure = 1;
        }
        MotionEvent event = MotionEvent.obtain(
                downAt, SystemClock.uptimeMillis(), action, places.length, properties, places, 0, 0, 1, 1, 0, 0,
                InputDevice.SOURCE_TOUCHSCREEN, 0);
        event.offsetLocation(-window.frame.left, -window.frame.top);
        return event;
    }

    public void key(int code) {
        Frames.speedUp();
        OtherApps.Screen foreign = phone.activities.foreignScreen();
        if (foreign != null && code == KeyEvent.KEYCODE_BACK) phone.activities.leaveForeignScreen(foreign.back());
        Window window = phone.windows.focused();
        if (foreign != null || window == null) return;
        long now = SystemClock.uptimeMillis();
        for (int action : new int[] {KeyEvent.ACTION_DOWN, KeyEvent.ACTION_UP}) {
            window.root.dispatchInputEvent(new KeyEvent(
                    now, now, action, code, 0, 0, KeyCharacterMap.VIRTUAL_KEYBOARD, 0,
                    KeyEvent.FLAG_FROM_SYSTEM | KeyEvent.FLAG_KEEP_TOUCH_MODE, InputDevice.SOURCE_KEYBOARD));
        }
    }

    /** The keyboard's action key, such as Done or Search. */
    public void enter() {
        Window window = phone.windows.focused();
        if (window == null) return;
        Frames.speedUp();
        AppProcess.current().post(() -> {
            View field =
                    window.root.getView() == null ? null : window.root.getView().findFocus();
            EditorInfo editor = new EditorInfo();
            var connection = field == null ? null : field.onCreateInputConnection(editor);
            if (connection != null) connection.performEditorAction(editor.imeOptions & EditorInfo.IME_MASK_ACTION);
        });
    }

    /** Replaces a field's text, a character at a time and through its filters, as a keyboard would. */
    public void type(Point point, String text) {
        if (phone.windows.focused() == null) return;
        Frames.speedUp();
        AppProcess.current().post(() -> {
            Tree.Node node = new Tree(phone).fieldAt(point.x, point.y);
            if (node == null) return;
            if (node.virtual() == View.NO_ID && node.view() instanceof EditText field) {
                field.requestFocus();
                if (field.length() > 0) field.getText().delete(0, field.length());
                text.codePoints().forEach(character -> field.getText().append(Character.toString(character)));
                return;
            }
            Bundle arguments = new Bundle();
            arguments.putCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, text);
            node.view()
                    .getAccessibilityNodeProvider()
                    .performAction(node.virtual(), AccessibilityNodeInfo.ACTION_FOCUS, null);
            node.view()
                    .getAccessibilityNodeProvider()
                    .performAction(node.virtual(), AccessibilityNodeInfo.ACTION_SET_TEXT, arguments);
        });
    }
}
