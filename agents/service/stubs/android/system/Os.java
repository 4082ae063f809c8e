package android.system;

/** What the agent uses of this class of Android's. */
public final class Os {
    public static native int getpid();
}
