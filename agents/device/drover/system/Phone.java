package drover.system;

import android.app.IApplicationThread;
import android.content.res.CompatibilityInfo;
import android.os.Bundle;
import drover.content.*;
import drover.kernel.*;
import drover.process.*;
import drover.system.Binders.Serves;
import java.io.IOException;
import java.util.*;

/** A phone on which the app was just installed: the system's side of everything. It runs on the driver's thread. */
@Serves("IActivityManager")
public final class Phone {
    private record Timer(long due, long order, Runnable work) {}

    private static volatile Phone current;

    public final Packages packages;
    public final Display display = new Display();
    public final Windows windows = new Windows(this);
    public final Activities activities = new Activities(this);
    public final Permissions permissions = new Permissions(this);
    public final Providers providers = new Providers(this);
    final Tasks tasks = new Tasks(this);
    final Services services = new Services(this);
    final Broadcasts broadcasts = new Broadcasts(this);
    final PendingIntents pendingIntents = new PendingIntents(this);
    final Jobs jobs = new Jobs(this);
    final List<Object> servers;

    private final Queue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::order));
    private long timersSet;
    private Thread survivor;

    public Phone(Apk apk) throws IOException {
        packages = new Packages(this, apk);
        servers = List.of(
                this, packages, display, windows, activities, tasks, permissions, providers, services, broadcasts,
                pendingIntents, jobs, new Alarms(this), new Storage());
        current = this;
        Clock.rewind();
        Surroundings.reseed();
        Coverage.clear();
        Statics.forgetPhone();
        Storage.format(apk.name());
        Hardware.install();
    }

    public static Phone current() {
        return current;
    }

    /** Has the driver do something once the app is idle and the clock has moved on so far. */
    synchronized void after(long millis, Runnable work) {
        timers.add(new Timer(Clock.nanos() + millis * Clock.MILLISECOND, timersSet++, work));
        Scheduler.wakeDriver();
    }

    /** Lets so much of the app's time pass, or less if it dies. */
    public void run(long millis) {
        long end = Clock.nanos() + millis * Clock.MILLISECOND;
        do {
            Scheduler.runUntil(Math.min(end, nextDue()));
            if (death() == null && nextDue() <= Clock.nanos()) nextTimer().work.run();
        } while (death() == null && (Clock.nanos() < end || nextDue() <= end));
        Scheduler.runUntil(Clock.nanos());
    }

    /** Gives a main thread that is waiting for something as long as Android would. */
    public void awaitMainThread() {
        for (long waited = 0; !Scheduler.isMainIdle() && death() == null; waited += 100) {
            if (waited * Clock.MILLISECOND >= Watchdog.ANR) AppProcess.current().hangIfStillWaiting();
            else run(100);
        }
    }

    private synchronized long nextDue() {
        return timers.isEmpty() ? Scheduler.FOREVER : timers.peek().due;
    }

    private synchronized Timer nextTimer() {
        return timers.remove();
    }

    public AppProcess.Death death() {
        return AppProcess.current() == null ? null : AppProcess.current().death();
    }

    /** Calls a method of the app's `IApplicationThread`, starting its process if need be. Only timers may. */
    void send(String method, Object... arguments) {
        startProcess();
        if (client() != null) Reflect.call(client(), method, arguments);
    }

    void startProcess() {
        if (AppProcess.current() == null) new AppProcess(packages.apk.loader).start();
    }

    IApplicationThread client() {
        return AppProcess.current() == null ? null : AppProcess.current().client;
    }

    public void attachApplication(IApplicationThread client) {
        AppProcess.current().client = client;
        Object data = Reflect.make(
                Reflect.type("android.app.ActivityThread$AppBindData"), "processName", packages.name(),
                "appInfo", packages.application(), "providers", packages.providers(), "config", display.configuration(),
                "compatInfo", CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO, "buildSerial", "unknown",
                "disabledCompatChanges", CompatChanges.disabledFor(packages.targetSdk()));
        Object thread = android.app.ActivityThread.currentActivityThread();
        Reflect.set(thread, "mCoreSettings", new Bundle());
        Reflect.call(
                thread, "sendMessage", Reflect.get(Reflect.type("android.app.ActivityThread$H"), "BIND_APPLICATION"),
                data);
    }

    /** Ends the app's process as the system would. Its files, and the state of its stopped activities, stay. */
    public void killProcess() {
        if (AppProcess.current() == null) return;
        survivor = AppProcess.current().kill();
        activities.processDied();
        windows.processDied();
        services.processDied();
        broadcasts.processDied();
        providers.processDied();
    }

    /** A thread that could not be stopped, which makes this JVM useless; or null. */
    public Thread survivor() {
        return survivor;
    }

    public List<android.app.ActivityManager.RunningAppProcessInfo> getRunningAppProcesses() {
        var info = new android.app.ActivityManager.RunningAppProcessInfo(
                packages.name(), Art.pid(), new String[] {packages.name()});
        getMyMemoryState(info);
        return new ArrayList<>(List.of(info));
    }

    public void getMyMemoryState(android.app.ActivityManager.RunningAppProcessInfo info) {
        info.uid = Packages.UID;
        info.importance = android.app.ActivityManager.RunningAppProcessInfo.IMPORTANCE_FOREGROUND;
    }

    public void getMemoryInfo(android.app.ActivityManager.MemoryInfo info) {
        info.totalMem = 4L << 30;
        info.availMem = 2L << 30;
    }
}
