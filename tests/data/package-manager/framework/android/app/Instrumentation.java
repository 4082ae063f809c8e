package android.app;

import android.os.Bundle;

/** Stands in for Android's class. Its arguments are the runner's class, then {@code -e KEY VALUE} for each extra. */
public class Instrumentation {
    public static void main(String[] args) throws ReflectiveOperationException {
        Bundle extras = new Bundle();
        for (int i = 1; i < args.length; i += 3) {
            extras.putString(args[i + 1], args[i + 2]);
        }
        ((Instrumentation) Class.forName(args[0]).getConstructor().newInstance()).onCreate(extras);
    }

    public void onCreate(Bundle arguments) { }

    public void start() {
        onStart();
    }

    public void onStart() { }

    public void sendStatus(int resultCode, Bundle results) {
        System.out.print(results.getString("stream"));
    }

    public void finish(int resultCode, Bundle results) { }
}
