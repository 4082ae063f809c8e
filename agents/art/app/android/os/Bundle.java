package android.os;

/** The part of Android's class that the runner is compiled against. It never goes into an APK. */
public final class Bundle {
    public Bundle() { }

    public native String getString(String key);

    public native void putString(String key, String value);
}
