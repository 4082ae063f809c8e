package bench;

import android.os.IBinder;
import java.util.ArrayDeque;
import java.util.Deque;

/** Streams with ranges of their own, and a stack of those who hold the focus. */
final class Audio extends IAudio.Stub {
    private static final int[] LOUDEST = {5, 7, 7, 15, 7, 7, 15};
    private static final int IN_CALL = 2;

    private final int[] volumes = new int[LOUDEST.length];
    private final Deque<String> focus = new ArrayDeque<>();
    private int mode;

    @Override
    public synchronized void setVolume(int stream, int index, int flags) {
        if (stream < 0 || stream > LOUDEST.length) {
            throw new IllegalArgumentException("no such stream");
        } else if (stream == LOUDEST.length) {
            throw new AssertionError("one past the last stream"); // planted
        }
        volumes[stream] = index < 0 ? 0 : index > LOUDEST[stream] ? LOUDEST[stream] : index;
        if ((flags & 0x200) != 0 && mode == IN_CALL && stream == 0 && index == 0) {
            throw new AssertionError("a call was muted by a key"); // planted
        }
    }

    @Override
    public synchronized void setMode(int wanted, IBinder owner, String caller) {
        if (owner == null || !caller.startsWith("com.android.")) {
            throw new SecurityException("only the system may");
        }
        mode = wanted >= 0 && wanted <= 3 ? wanted : mode;
    }

    @Override
    public synchronized int requestFocus(String client, int gain) {
        if (gain < 1 || gain > 4 || focus.size() > 20) {
            return 0;
        } else if (gain == 4 && client.equals(focus.peek())) {
            throw new AssertionError("took the focus from itself"); // planted
        }
        focus.remove(client);
        focus.push(client);
        return mode == IN_CALL ? 2 : 1;
    }

    @Override
    public String setParameters(String pairs) {
        String route = "speaker";
        for (String pair : pairs.split(";")) {
            if (pair.startsWith("routing=")) {
                route = pair.endsWith("=4") ? "headset" : pair.endsWith("=128") ? "bluetooth" : route;
            } else if (pair.startsWith("screen_state=")) {
                route = pair.endsWith("off") ? "none" : route;
            }
        }
        return route;
    }
}
