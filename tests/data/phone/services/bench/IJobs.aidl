package bench;

import android.content.ComponentName;
import android.os.Bundle;

interface IJobs {
    int schedule(int id, in ComponentName service, long period, in Bundle constraints);
    boolean start(int id, boolean force);
    void cancel(int id, String reason);
    int count(String state);
}
