package android.os;

/** What the agent uses of this class of Android's. */
public final class Bundle {
    public native java.util.Set<String> keySet();
    public native Object get(String key);
}
