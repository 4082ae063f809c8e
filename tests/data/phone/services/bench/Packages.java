package bench;

import android.content.Intent;
import android.util.JsonReader;
import java.io.IOException;
import java.io.StringReader;

/** Installs in steps, with a manifest through Android's JSON reader. */
final class Packages extends IPackages.Stub {
    private int session = 9000;
    private int entries = -1;
    private boolean isUpdate;

    @Override
    public synchronized int begin(String name, int mode, long bytes) {
        if (name.indexOf('.') < 0 || mode != 1 && mode != 2) {
            throw new IllegalArgumentException("no package");
        } else if (bytes > 1L << 40 && name.startsWith("android.")) {
            throw new AssertionError("no room on the system's volume"); // planted
        }
        isUpdate = mode == 2;
        entries = 0;
        return ++session;
    }

    @Override
    public synchronized int describe(int id, String manifest) {
        if (id != session || entries < 0) {
            throw new SecurityException("no such session");
        }
        try (JsonReader reader = new JsonReader(new StringReader(manifest))) {
            reader.setLenient(true);
            for (reader.beginArray(); reader.hasNext(); entries++) {
                reader.skipValue();
            }
        } catch (IOException malformed) {
            return -1;
        }
        return entries;
    }

    @Override
    public synchronized void finish(int id, Intent status) {
        if (id != session || entries < 0) {
            throw new SecurityException("no such session");
        } else if (isUpdate && entries == 0 && status.getComponent() != null) {
            throw new AssertionError("an update of nothing"); // planted
        }
        entries = -1;
    }

    @Override
    public int check(String permission, int uid) {
        if (uid == 0 || uid == 1000) {
            return 0;
        } else if (!permission.startsWith("android.permission.")) {
            return -1;
        } else if (uid >= 99000 && uid <= 99999 && permission.endsWith("INTERNET")) {
            throw new AssertionError("an isolated process has no groups"); // planted
        }
        return permission.endsWith("CAMERA") || permission.contains("LOCATION") ? -2 : 0;
    }
}
