package drover.ui;

import static android.view.WindowManager.LayoutParams.*;
import static android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction.*;

import android.content.res.Resources;
import android.graphics.Rect;
import android.util.*;
import android.view.*;
import android.view.accessibility.*;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import android.widget.*;
import drover.process.Reflect;
import drover.system.*;
import drover.system.Windows.Window;
import java.io.IOException;
import java.util.*;

/** The widgets that the user can see and touch, in drawing order. */
public final class Tree {
    private static final int MAX_TEXT = 200;
    private static final int TAP = 1, LONG_PRESS = 2, EDIT = 4, SCROLL = 8, CHECKED = 16, SIDEWAYS = 32, ONWARD = 64;

    /** `virtual` is the id of a node that a view such as Compose's only draws. */
    record Node(
            View view, int virtual, int depth, String type, String id, CharSequence text, CharSequence description,
            CharSequence hint, Rect bounds, int abilities, int inputType) {}

    private static final ClassValue<Boolean> OVERRIDES_TOUCH = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            try {
                return type.getMethod("onTouchEvent", MotionEvent.class).getDeclaringClass() != View.class;
            } catch (NoSuchMethodException | LinkageError namesAMissingClass) {
                return false;
            }
        }
    };

    private final List<Node> nodes = new ArrayList<>();
    private Rect window;
    private Rect screen;

    /** Call it on the main thread, if the app is in front. */
    public Tree(Phone phone) {
        OtherApps.Screen foreign = phone.activities.foreignScreen();
        if (foreign != null) {
            nodes.add(new Node(
                    null, View.NO_ID, 0, "TextView", "", foreign.title(), null, null, ForeignScreen.row(0), 0, 0));
            for (String label : foreign.buttons().keySet()) {
                nodes.add(new Node(
                        null, View.NO_ID, 0, "Button", "", label, null, null, ForeignScreen.row(nodes.size()), TAP, 0));
            }
            return;
        }
        screen = phone.display.bounds();
        List<Window> windows = phone.windows.visible();
        for (Window shown : windows.subList(Math.max(0, windows.indexOf(phone.windows.focused())), windows.size())) {
            window = shown.frame;
            if (!shown.has(FLAG_NOT_TOUCHABLE)) add(shown.root.getView(), 0);
        }
    }

    private void add(View view, int depth) {
        Rect bounds = new Rect();
        if (view.getVisibility() != View.VISIBLE || !view.getGlobalVisibleRect(bounds)) return;
        bounds.offset(window.left, window.top);
        if (!bounds.intersect(screen)) return;
        TextView label = view instanceof TextView text ? text : null;
        Node node = new Node(
                view, View.NO_ID, depth, String.valueOf(view.getAccessibilityClassName()), id(view),
                label == null ? null : label.getText(), view.getContentDescription(),
                label == null ? null : label.getHint(), bounds, abilities(view),
                label == null ? 0 : label.getInputType());
        boolean isMere = node.abilities == 0 && node.id.isEmpty() && label == null && node.description == null;
        if (!isMere || depth == 0) nodes.add(node);
        // The framework's own providers only repeat what their views say.
        AccessibilityNodeProvider provider = view instanceof NumberPicker ? null : view.getAccessibilityNodeProvider();
        if (provider != null && view instanceof ViewGroup) {
            addVirtual(view, provider, AccessibilityNodeProvider.HOST_VIEW_ID, depth);
        }
        if (view instanceof ViewGroup group) {
            for (int i = 0; i < group.getChildCount(); i++) add(group.getChildAt(i), depth + 1);
        }
    }

    private static int abilities(View view) {
        int abilities = view instanceof Checkable box && box.isChecked() ? CHECKED : 0;
        if (!view.isEnabled()) return abilities;
        if (view instanceof EditText) {
            return abilities | (view.isFocusable() ? EDIT : 0) | (view.hasOnClickListeners() ? TAP : 0);
        }
        if (view.getParent() instanceof AbsListView list) {
            abilities |= TAP | (list.isLongClickable() ? LONG_PRESS : 0);
        }
        if (!(view instanceof AbsListView)) {
            boolean takesTaps = view.isClickable() || view instanceof AbsSeekBar || handlesTouches(view);
            abilities |= (takesTaps ? TAP : 0) | (view.isLongClickable() ? LONG_PRESS : 0);
        }
        if (!(view instanceof ViewGroup)) return abilities;
        try {
            if (view.canScrollVertically(1)) return abilities | SCROLL | ONWARD;
            if (view.canScrollHorizontally(1)) return abilities | SCROLL | SIDEWAYS | ONWARD;
            if (view.canScrollVertically(-1)) return abilities | SCROLL;
            return abilities | (view.canScrollHorizontally(-1) ? SCROLL | SIDEWAYS : 0);
        } catch (RuntimeException isNotSetUp) {
            // Nobody would have asked on a phone.
            return abilities;
        }
    }

    /** A canvas, a map or a game board: a leaf that the app listens to, without calling it clickable. */
    private static boolean handlesTouches(View view) {
        if (view instanceof ViewGroup) return false;
        Object listeners = Reflect.get(view, "mListenerInfo");
        boolean isListenedTo = listeners != null && Reflect.get(listeners, "mOnTouchListener") != null;
        return isListenedTo || !(view instanceof TextView) && OVERRIDES_TOUCH.get(view.getClass());
    }

    private static String id(View view) {
        try {
            // Generated ids have no package byte.
            return view.getId() == View.NO_ID || view.getId() >>> 24 == 0
                    ? ""
                    : view.getResources().getResourceEntryName(view.getId());
        } catch (Resources.NotFoundException e) {
            return "";
        }
    }

    private void addVirtual(View host, AccessibilityNodeProvider provider, int id, int depth) {
        AccessibilityNodeInfo info = provider.createAccessibilityNodeInfo(id);
        if (info == null) return;
        if (id != AccessibilityNodeProvider.HOST_VIEW_ID) {
            Rect bounds = new Rect();
            info.getBoundsInScreen(bounds);
            if (!info.isVisibleToUser() || !bounds.intersect(screen)) return;
            int abilities = !info.isEnabled()
                    ? 0
                    : info.isEditable()
                            ? EDIT
                            : (info.isClickable() ? TAP : 0)
                                    | (info.isLongClickable() ? LONG_PRESS : 0)
                                    | scrolling(info);
            nodes.add(new Node(
                    host, id, depth, String.valueOf(info.getClassName()),
                    Objects.toString(info.getViewIdResourceName(), ""), info.getText(), info.getContentDescription(),
                    info.getHintText(), bounds, abilities | (info.isChecked() ? CHECKED : 0), info.getInputType()));
        }
        LongArray children = Reflect.get(info, "mChildNodeIds");
        for (int i = 0; children != null && i < children.size(); i++) {
            int child = AccessibilityNodeInfo.getVirtualDescendantId(children.get(i));
            if (child != AccessibilityNodeProvider.HOST_VIEW_ID && child != id) {
                addVirtual(host, provider, child, depth + 1);
            }
        }
    }

    private static int scrolling(AccessibilityNodeInfo info) {
        if (!info.isScrollable()) return 0;
        List<AccessibilityAction> actions = info.getActionList();
        boolean isSideways = actions.contains(ACTION_SCROLL_RIGHT) || actions.contains(ACTION_SCROLL_LEFT);
        return SCROLL | (isSideways ? SIDEWAYS : 0) | (actions.contains(ACTION_SCROLL_FORWARD) ? ONWARD : 0);
    }

    /** The topmost text field at a point, or null. */
    Node fieldAt(int x, int y) {
        Node found = null;
        for (Node node : nodes) {
            if ((node.abilities & EDIT) != 0 && node.bounds.contains(x, y)) found = node;
        }
        return found;
    }

    /** Each widget is an array, since names would be most of the bytes. */
    public void write(JsonWriter json) throws IOException {
        json.beginArray();
        for (Node node : nodes) {
            json.beginArray()
                    .value(node.depth)
                    .value(node.type.substring(node.type.lastIndexOf('.') + 1))
                    .value(node.id);
            json.value(shorten(node.text)).value(shorten(node.description)).value(shorten(node.hint));
            json.beginArray()
                    .value(node.bounds.left)
                    .value(node.bounds.top)
                    .value(node.bounds.right)
                    .value(node.bounds.bottom)
                    .endArray();
            json.value(node.abilities).value(node.inputType).endArray();
        }
        json.endArray();
    }

    private static String shorten(CharSequence text) {
        String whole = text == null ? "" : text.toString();
        return whole.length() > MAX_TEXT ? whole.substring(0, MAX_TEXT) : whole;
    }
}
