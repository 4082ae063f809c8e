package drover.process;

import drover.kernel.Hook.Restarts;
import java.util.*;
import java.util.concurrent.CopyOnWriteArrayList;
import org.robolectric.shadows.ShadowSystemServiceRegistry;

/** The framework outlives the app's process here, so what it keeps in static fields is started afresh. */
@Restarts({
    "android.app.ActivityThread", "android.app.ApplicationPackageManager", "android.app.ContextImpl",
    "android.app.LoadedApk", "android.app.QueuedWork", "android.app.ResourcesManager",
    "android.app.SharedPreferencesImpl", "android.content.AsyncQueryHandler",
    "android.hardware.display.DisplayManagerGlobal", "android.net.ConnectivityThread$Singleton", "android.os.AsyncTask",
    "android.os.Handler", "android.os.Looper", "android.provider.FontsContract", "android.transition.TransitionManager",
    "android.view.Choreographer", "android.view.InsetsAnimationThread", "android.view.ViewRootImpl",
    "android.view.WindowManagerGlobal", "android.view.accessibility.AccessibilityManager",
    "android.view.inputmethod.InputMethodManager", "android.widget.ActivityChooserModel",
    "com.android.internal.os.BackgroundThread"
})
public final class Statics {
    private record Resetter(Class<?> type, String method) {}

    private static final List<Resetter> FRAMEWORK = new CopyOnWriteArrayList<>();
    private static final List<Resetter> SHADOWS = new CopyOnWriteArrayList<>();

    private Statics() {}

    /** Called by a class when it is first used. */
    public static void signUp(Class<?> type, String resetter) {
        // These hold nothing of the app's, and are slow to fill again.
        if (type.getName().matches(".*(Asset|Typeface|Font|Native|SystemProperties|Build|MotionEvent|Parcel$).*")) {
            return;
        }
        (type.getName().startsWith("org.robolectric.") ? SHADOWS : FRAMEWORK).add(new Resetter(type, resetter));
    }

    static void forgetProcess() {
        drover.kernel.AppStatics.forget();
        ShadowSystemServiceRegistry.reset();
        run(FRAMEWORK);
        Reflect.<Map<?, ?>>get(android.os.Parcel.class, "mCreators").clear();
        if (android.os.Build.VERSION.SDK_INT >= 33) {
            Reflect.<Map<?, ?>>get(android.os.Parcel.class, "sPairedCreators").clear();
        }
        Reflect.set(java.net.URL.class, "factory", null);
        java.net.CookieHandler.setDefault(null);
        Locale.setDefault(Locale.US);
        TimeZone.setDefault(null);
    }

    /** Shadows hold the phone's side of things, such as settings and accounts. */
    public static void forgetPhone() {
        run(SHADOWS);
    }

    private static void run(List<Resetter> resetters) {
        for (Resetter resetter : resetters) Reflect.call(resetter.type, resetter.method);
    }
}
