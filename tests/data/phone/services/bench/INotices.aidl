package bench;

import android.os.Bundle;

interface INotices {
    String createChannel(String name, int importance, in long[] vibration);
    int post(String channel, int flags, in Bundle extras);
    void setFilter(int wanted, in List<String> exempt);
}
