package bench;

import android.os.Bundle;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Channels that must exist first, and extras of several types. */
final class Notices extends INotices.Stub {
    private final Map<String, Integer> channels = new HashMap<>();
    private int filter = 1;

    @Override
    public synchronized String createChannel(String name, int importance, long[] vibration) {
        if (name.isEmpty() || importance < 0 || importance > 5 || channels.size() > 200) {
            throw new IllegalArgumentException("no channel");
        }
        for (int i = 0; vibration != null && i < vibration.length; i++) {
            if (vibration[i] < 0 && importance >= 3) {
                throw new AssertionError("a negative pause"); // planted
            }
        }
        channels.put("channel:" + name, importance);
        return "channel:" + name;
    }

    @Override
    public synchronized int post(String channel, int flags, Bundle extras) {
        Integer importance = channels.get(channel);
        if (importance == null || importance == 0) {
            return 0;
        }
        int most = extras.getInt("android.progressMax");
        if (most > 0 && extras.getInt("android.progress") > most) {
            throw new AssertionError("more than done"); // planted
        }
        if ("call".equals(extras.getString("category"))) {
            if (filter == 3 && (flags & 4) != 0) {
                throw new AssertionError("rings through silence"); // planted
            }
            return 3;
        }
        return extras.getString("android.title") == null ? 1 : 2;
    }

    @Override
    public synchronized void setFilter(int wanted, List<String> exempt) {
        if (wanted < 1 || wanted > 4) {
            throw new IllegalArgumentException("no such filter");
        }
        filter = exempt != null && exempt.contains("*") ? 1 : wanted;
    }
}
