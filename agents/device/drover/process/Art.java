package drover.process;

import android.os.Looper;
import drover.kernel.Hook.*;
import java.util.*;
import java.util.concurrent.locks.LockSupport;

/** What an app asks of its runtime and process, which must not reach the JVM that it shares with us. */
public final class Art {
    private static final Map<String, String> PROPERTIES = Map.of(
            "java.vm.name", "Dalvik", "java.vm.vendor", "The Android Project",
            "java.vendor", "The Android Project", "java.vm.version", "2.1.0",
            "java.runtime.name", "Android Runtime", "java.specification.version", "0.9",
            "java.version", "0", "http.agent", "Dalvik/2.1.0 (Linux; U; Android)");

    private static boolean hasModules;

    private Art() {}

    /** Takes our frames out of an exception that a phone would throw just so, which makes it the app's to handle. */
    public static <T extends Throwable> T asOnPhone(T error) {
        error.setStackTrace(Arrays.stream(error.getStackTrace())
                .filter(frame -> !frame.getClassName().startsWith("drover."))
                .toArray(StackTraceElement[]::new));
        return error;
    }

    @Redirects("java.lang.System.exit")
    public static void exit(int status) {
        AppProcess.die("exit", new Throwable());
    }

    @Redirects({"java.lang.Runtime.exit", "java.lang.Runtime.halt"})
    public static void exit(Runtime runtime, int status) {
        exit(status);
    }

    @Replaces({"android.os.Process.killProcess", "android.os.Process.sendSignal"})
    public static void kill(int pid) {
        if (pid == pid()) exit(0);
    }

    @Replaces("android.os.Process.myPid")
    public static int pid() {
        return 4242;
    }

    @Replaces("android.os.Process.myUid")
    public static int uid() {
        return drover.system.Packages.UID;
    }

    /** The app's native libraries are never loaded. Its native methods call {@link #callNative} and return zero. */
    @Redirects({"java.lang.System.loadLibrary", "java.lang.System.load"})
    public static void loadLibrary(String name) {}

    public static void callNative(String method) {
        Faked.note("native code", method);
        // A thread that loops on a blocking call must not spin.
        if (!Looper.getMainLooper().isCurrentThread()) LockSupport.parkNanos(20_000_000);
    }

    /** A crash reporter would swallow the crash. */
    @Redirects("java.lang.Thread.setDefaultUncaughtExceptionHandler")
    public static void setCrashHandler(Thread.UncaughtExceptionHandler handler) {}

    @Redirects({"java.lang.System.gc", "java.lang.System.runFinalization"})
    public static void collect() {}

    @Redirects({"java.lang.Runtime.gc", "java.lang.Runtime.runFinalization"})
    public static void collect(Runtime runtime) {}

    @Redirects("java.lang.Runtime.addShutdownHook")
    public static void addShutdownHook(Runtime runtime, Thread hook) {}

    @Redirects("java.lang.ClassLoader.getSystemClassLoader")
    public static ClassLoader systemLoader() {
        return AppProcess.loader();
    }

    @Redirects("java.lang.System.getProperty")
    public static String property(String name) {
        return property(name, null);
    }

    @Redirects("java.lang.System.getProperty")
    public static String property(String name, String otherwise) {
        return PROPERTIES.getOrDefault(name, System.getProperty(name, otherwise));
    }

    /** Set-up for ART, its tools and its class library, and checks that only log or would judge our timing. */
    @Replaces({
        "android.app.ActivityThread$AndroidOs.install", "android.app.ActivityThread.setupGraphicsSupport",
        "android.app.ActivityThread.reportSizeConfigurations", "android.app.ActivityThread.updateHttpProxy",
        "android.app.LoadedApk.initializeJavaContextClassLoader", "android.ddm.DdmHandleAppName.setAppName",
        "android.graphics.HardwareRenderer.setContextForInit", "android.net.Proxy.setHttpProxyConfiguration",
        "android.net.Proxy.setHttpProxySystemProperty", "android.net.TrafficStats.init",
        "android.os.StrictMode.initThreadDefaults", "android.os.StrictMode.initVmDefaults",
        "android.os.StrictMode.setVmPolicy", "android.os.StrictMode.setThreadPolicy",
        "android.os.StrictMode.setThreadPolicyMask", "android.os.StrictMode.incrementExpectedActivityCount",
        "android.os.StrictMode.decrementExpectedActivityCount", "android.os.SystemProperties.addChangeCallback",
        "android.os.StrictMode.trackActivity", "android.os.Process.setThreadPriority",
        "android.security.net.config.NetworkSecurityConfigProvider.install",
        "com.android.internal.os.BinderInternal.addGcWatcher",
        "com.android.org.conscrypt.TrustedCertificateStore.setDefaultUserDirectory",
        "com.android.internal.os.RuntimeInit.wtf", "android.util.Log.wtf", "android.util.Log.printlns"
    })
    public static void skip() {}

    /** They refuse to be set up twice, and hold nothing of a process. */
    @Redirects("android.app.ActivityThread.initializeMainlineModules")
    public static void initializeModules() {
        if (!hasModules) Reflect.call(android.app.ActivityThread.class, "initializeMainlineModules");
        hasModules = true;
    }

    @Redirects("android.graphics.Typeface.setSystemFontMap")
    public static void keepFonts(android.os.SharedMemory none) {}

    @Replaces("dalvik.system.VMRuntime.getTargetSdkVersion")
    public static int targetSdk() {
        return drover.system.Phone.current().packages.targetSdk();
    }
}
