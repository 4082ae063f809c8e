package android.app;

import android.os.Bundle;

/** The part of Android's class that the runner is compiled against. It never goes into an APK. */
public class Instrumentation {
    public static final String REPORT_KEY_STREAMRESULT = "stream";

    public Instrumentation() { }

    public native void onCreate(Bundle arguments);

    public native void start();

    public native void onStart();

    public native void sendStatus(int resultCode, Bundle results);

    public native void finish(int resultCode, Bundle results);
}
