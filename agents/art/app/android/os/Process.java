package android.os;

/** The part of Android's class that the runner is compiled against. It never goes into an APK. */
public final class Process {
    public static final int SIGNAL_USR1 = 10;

    private Process() { }

    public static native int myPid();

    public static native void sendSignal(int pid, int signal);
}
