package android.os;

/** What the agent uses of this class of Android's. */
public final class ServiceManager {
    public static native String[] listServices();
    public static native IBinder checkService(String name);
}
