package drover.system;

import static android.view.WindowManager.LayoutParams.*;

import android.graphics.Rect;
import android.os.*;
import android.view.*;
import android.view.WindowManager.LayoutParams;
import drover.kernel.Hook.*;
import drover.process.*;
import drover.system.Binders.Serves;
import drover.system.Record.State;
import java.lang.ref.Reference;
import java.util.*;

/** The window manager: which windows may be added, where they lie, which show, and which has the focus. */
@Serves({"IWindowSession", "IImeTracker"})
public final class Windows {
    private static final int VISIBLE_AND_IN_TOUCH_MODE = 3;

    public static final class Window {
        public final ViewRootImpl root;
        public final Rect frame = new Rect();
        private final IBinder token;
        private final Record owner;
        private boolean isShown = true;

        private Window(ViewRootImpl root, IBinder token, Record owner) {
            this.root = root;
            this.token = token;
            this.owner = owner;
        }

        public LayoutParams layout() {
            return Reflect.get(root, "mWindowAttributes");
        }

        public boolean has(int flag) {
            return (layout().flags & flag) != 0;
        }
    }

    private final Phone phone;
    private final List<Window> windows = new ArrayList<>();
    private Window focused;

    Windows(Phone phone) {
        this.phone = phone;
    }

    public int addToDisplay(IWindow client, LayoutParams layout) {
        Record owner = layout.token instanceof Record record ? record : null;
        if (layout.type >= FIRST_SYSTEM_WINDOW) {
            int overlays = phone.permissions.checkPermission(android.Manifest.permission.SYSTEM_ALERT_WINDOW);
            if (overlays != 0 && layout.type != TYPE_PRESENTATION) return WindowManagerGlobal.ADD_PERMISSION_DENIED;
        } else if (layout.type >= FIRST_SUB_WINDOW) {
            Window parent = find(layout.token);
            if (parent == null || isSubWindow(parent)) return WindowManagerGlobal.ADD_BAD_SUBWINDOW_TOKEN;
            owner = parent.owner;
        } else if (!phone.tasks.stack.contains(owner)) {
            return WindowManagerGlobal.ADD_BAD_APP_TOKEN;
        }
        ViewRootImpl root =
                Reflect.<Reference<ViewRootImpl>>get(client, "mViewAncestor").get();
        windows.add(new Window(root, client.asBinder(), owner));
        return VISIBLE_AND_IN_TOUCH_MODE;
    }

    /** Before Android 12 the first layout goes by the frame that comes back here. */
    @Before("android.view.ViewRootImpl.performTraversals")
    public static void guessFrame(ViewRootImpl root) {
        if (Reflect.get(root, "mFirst")) {
            Reflect.<Rect>get(root, "mWinFrame").set(Phone.current().display.bounds());
        }
    }

    public void remove(IWindow client) {
        windows.remove(find(client.asBinder()));
        phone.after(0, this::update);
    }

    private Window find(IBinder token) {
        return windows.stream()
                .filter(window -> window.token == token)
                .findFirst()
                .orElse(null);
    }

    private static boolean isSubWindow(Window window) {
        return window.layout().type >= FIRST_SUB_WINDOW && window.layout().type <= LAST_SUB_WINDOW;
    }

    @Replaces("android.view.ViewRootImpl.relayoutWindow")
    public static int relayout(ViewRootImpl root) {
        Phone phone = Phone.current();
        synchronized (phone) {
            for (Window window : phone.windows.windows) {
                if (window.root == root) phone.windows.place(window);
            }
        }
        phone.after(0, phone.windows::update);
        // Before Android 13 this bit says that the phone is in touch mode.
        return android.os.Build.VERSION.SDK_INT < 33 ? 1 : 0;
    }

    private void place(Window window) {
        LayoutParams layout = window.layout();
        Rect screen = phone.display.bounds();
        Window parent =
                isSubWindow(window) && layout.type != TYPE_APPLICATION_ATTACHED_DIALOG ? find(layout.token) : null;
        Rect container = parent == null || window.has(FLAG_LAYOUT_IN_SCREEN) ? screen : parent.frame;
        View view = window.root.getView();
        int width = layout.width == MATCH_PARENT ? container.width() : view.getMeasuredWidth();
        int height = layout.height == MATCH_PARENT ? container.height() : view.getMeasuredHeight();
        Gravity.apply(layout.gravity, width, height, container, layout.x, layout.y, window.frame);
        if (!window.has(FLAG_LAYOUT_NO_LIMITS)) Gravity.applyDisplay(layout.gravity, screen, window.frame);
        if (Reflect.has(window.root, "setFrame")) Reflect.call(window.root, "setFrame", window.frame);
        else Reflect.<Rect>get(window.root, "mWinFrame").set(window.frame);
    }

    @Replaces({"android.view.View.getWindowVisibleDisplayFrame", "android.view.View.getWindowDisplayFrame"})
    public static void displayFrame(Rect frame) {
        frame.set(Phone.current().display.bounds());
    }

    /** The windows that the user sees, bottom first. */
    public List<Window> visible() {
        List<Window> visible = new ArrayList<>();
        for (Window window : windows) {
            View view = window.root.getView();
            boolean isOwnerThere = window.owner == null || !window.owner.isFinishing;
            if (window.isShown
                    && isOwnerThere
                    && view != null
                    && view.getVisibility() == View.VISIBLE
                    && !window.frame.isEmpty()) visible.add(window);
        }
        // A dialog that is shown in onCreate is added before its activity's window.
        visible.sort(Comparator.<Window>comparingInt(
                        window -> window.owner == null ? Integer.MAX_VALUE : phone.tasks.stack.indexOf(window.owner))
                .thenComparing(window -> window.layout().type != TYPE_BASE_APPLICATION));
        return visible;
    }

    /** The window that gets keys, or null. */
    public Window focused() {
        return focused;
    }

    void update() {
        for (Window window : windows) {
            boolean isShown =
                    window.owner == null || window.owner.state == State.RESUMED || window.owner.state == State.PAUSED;
            if (isShown != window.isShown) window.root.dispatchAppVisibility(isShown);
            window.isShown = isShown;
        }
        Window next = null;
        for (Window window : visible()) {
            if (!window.has(FLAG_NOT_FOCUSABLE) && (window.owner == null || window.owner.state == State.RESUMED)) {
                next = window;
            }
        }
        if (next == focused) return;
        if (focused != null) tellFocus(focused, false);
        if (next != null) tellFocus(next, true);
        focused = next;
    }

    private static void tellFocus(Window window, boolean hasFocus) {
        if (android.os.Build.VERSION.SDK_INT < 33) Reflect.call(window.root, "windowFocusChanged", hasFocus, true);
        else Reflect.call(window.root, "windowFocusChanged", hasFocus);
    }

    /** No keyboard is drawn, but a request for one is given a receipt. */
    public Object onRequestShow() {
        return Reflect.make(
                Reflect.type("android.view.inputmethod.ImeTracker$Token"), "mBinder", new Binder(), "mTag", "");
    }

    public Object onRequestHide() {
        return onRequestShow();
    }

    void displayTurned() {
        for (Window window : windows) {
            Reflect.<android.os.Handler>get(window.root, "mHandler").post(() -> {
                if (window.root.getView() == null) return;
                Reflect.set(window.root, "mForceNextWindowRelayout", true);
                Reflect.<Rect>get(window.root, "mWinFrame").set(phone.display.bounds());
                window.root.updateConfiguration(android.view.Display.INVALID_DISPLAY);
                window.root.requestLayout();
            });
        }
    }

    void processDied() {
        windows.clear();
        focused = null;
    }
}
