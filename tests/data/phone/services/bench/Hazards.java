package bench;

import android.util.Log;
import java.io.File;
import java.io.IOException;
import java.util.concurrent.Semaphore;

/** The failures that are no crash, and a method that must not be called. */
final class Hazards extends IHazards.Stub {
    @Override
    public void stall(int code) {
        if (code == 4711) {
            new Semaphore(0).acquireUninterruptibly();
        }
    }

    @Override
    public void complain(int code) {
        if (code == 4712) {
            Log.println(Log.ASSERT, "Hazards", "Impossible state " + System.nanoTime());
        }
    }

    @Override
    public void reset(int code) {
        if (code == 4713) {
            touch("/run/reboot");
            Runtime.getRuntime().halt(0);
        }
    }

    @Override
    public void wipeData() {
        touch("/data/wiped");
    }

    private static void touch(String path) {
        try {
            new File(path).createNewFile();
        } catch (IOException error) {
            throw new IllegalStateException(error);
        }
    }
}
