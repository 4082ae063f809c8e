package drover.process;

import android.app.*;
import android.database.sqlite.SQLiteDatabase;
import android.os.*;
import drover.kernel.*;
import drover.kernel.Hook.*;
import drover.system.Phone;
import java.util.List;
import java.util.concurrent.*;

/** One life of the app's process: Android's own `ActivityThread`, on a main thread of its own. */
public final class AppProcess {
    /** Why a process ended. A hang's error only carries the main thread's frames. */
    public record Death(String kind, String thread, Throwable error) {}

    private static volatile AppProcess current;

    public final Faked faked = new Faked();
    private final AppLoader loader;
    private final Thread main = new Thread(null, AppProcess::runMain, "main", 8 << 20);
    private final ExecutorService binder = Executors.newSingleThreadExecutor(work -> new Thread(work, "Binder:1"));
    private volatile Death death;
    /** Set once the process has attached itself. */
    public volatile IApplicationThread client;

    public AppProcess(AppLoader loader) {
        this.loader = loader;
    }

    /** Null while the app is not running. */
    public static AppProcess current() {
        return current;
    }

    public void start() {
        current = this;
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> die("crash", error));
        Watchdog.onHang = this::hang;
        main.setContextClassLoader(loader);
        Scheduler.startMain(main);
        Scheduler.runUntil(Clock.nanos());
    }

    private static void runMain() {
        try {
            ActivityThread.main(new String[0]);
        } catch (Throwable error) {
            die("crash", error);
        }
    }

    /** Ends the process from one of its threads, and does not return before that is unwound. */
    static void die(String kind, Throwable error) {
        AppProcess process = current;
        // Threads that are being unwound throw all sorts of things, and the JVM's own are none of the app's.
        if (process == null || !Scheduler.isScheduled(Thread.currentThread())) return;
        if (process.death == null) {
            process.death = new Death(kind, Thread.currentThread().getName(), error);
        }
        Scheduler.freeze();
    }

    public void hangIfStillWaiting() {
        if (death == null && !Scheduler.isMainIdle()) hang(main.getStackTrace());
    }

    private void hang(StackTraceElement[] frames) {
        Throwable where = new Throwable();
        where.setStackTrace(frames);
        death = new Death("hang", "main", where);
    }

    public Death death() {
        return death;
    }

    /** Returns a thread that would not end, or null if the JVM can host another process. */
    public Thread kill() {
        current = null;
        Thread survivor = Scheduler.killAll();
        if (survivor != null) return survivor;
        // Open connections would keep their locks.
        for (SQLiteDatabase database : Reflect.<List<SQLiteDatabase>>call(SQLiteDatabase.class, "getActiveDatabases")) {
            if (database.getPath().startsWith("/")) Reflect.call(database, "dispose");
        }
        Statics.forgetProcess();
        return null;
    }

    /** Runs `work` on the main thread, after what is queued there. */
    public void post(Runnable work) {
        Handler.createAsync(Looper.getMainLooper()).post(work);
    }

    /** Runs a one-way call from the system. */
    public void onBinderThread(Runnable call) {
        binder.execute(() -> {
            try {
                call.run();
            } catch (RuntimeException onlyLogged) {
                // The caller is not waiting for an answer.
            }
        });
    }

    @Replaces("android.app.LoadedApk.getClassLoader")
    public static ClassLoader loaderOf(LoadedApk apk) {
        boolean isApps = current != null
                && apk.getPackageName().equals(Phone.current().packages.name());
        if (!isApps) return ClassLoader.getSystemClassLoader();
        if (Reflect.get(apk, "mClassLoader") == null) {
            Reflect.set(apk, "mClassLoader", current.loader);
            Reflect.set(
                    apk,
                    "mAppComponentFactory",
                    Reflect.call(apk, "createAppFactory", apk.getApplicationInfo(), current.loader));
        }
        return current.loader;
    }

    public static ClassLoader loader() {
        return current == null ? ClassLoader.getSystemClassLoader() : current.loader;
    }
}
