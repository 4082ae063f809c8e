package bench;

import android.content.ComponentName;
import android.content.Intent;
import bench.IListener;

interface IAlarms {
    int set(int type, long trigger, long interval, int flags, in Intent operation);
    boolean cancel(int id);
    void setTimeZone(String zone);
    void setIdlePolicy(int policy, in ComponentName owner);
    void watch(IListener listener, in String[] tags);
    long next(int user);
}
