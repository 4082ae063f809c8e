package android.os;

/** Stands in for Android's class. It sends no signal, since a VM that is no app saves its profile as it ends. */
public final class Process {
    public static int myPid() {
        return 0;
    }

    public static void sendSignal(int pid, int signal) { }
}
