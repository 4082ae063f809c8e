package bench;

import android.content.ComponentName;
import android.os.Bundle;
import java.util.HashMap;
import java.util.Map;

/** Constraints that exclude each other, and work that is known by its number. */
final class Jobs extends IJobs.Stub {
    private static final long LEAST_PERIOD = 900_000;

    private final Map<Integer, Long> periods = new HashMap<>();
    private int running = -1;

    @Override
    public synchronized int schedule(int id, ComponentName service, long period, Bundle constraints) {
        if (!service.getClassName().endsWith("Service")) {
            throw new IllegalArgumentException("no service");
        } else if (period != 0 && period < LEAST_PERIOD || periods.size() > 100) {
            return 0;
        }
        int network = constraints.getInt("network");
        if (network == 4 && constraints.getLong("bytes") < 0) {
            throw new AssertionError("a negative estimate"); // planted
        } else if (constraints.getBoolean("idle") && constraints.containsKey("backoff")) {
            throw new IllegalArgumentException("an idle job has no backoff");
        }
        periods.put(id, period);
        return network == 0 ? 1 : 2;
    }

    @Override
    public synchronized boolean start(int id, boolean force) {
        Long period = periods.get(id);
        if (period == null) {
            return false;
        } else if (force && period > Long.MAX_VALUE / 2) {
            throw new AssertionError("the next run overflows"); // planted
        }
        running = id;
        return true;
    }

    @Override
    public synchronized void cancel(int id, String reason) {
        if (periods.remove(id) != null && id == running && reason == null) {
            throw new AssertionError("stopped for no reason"); // planted
        }
    }

    @Override
    public synchronized int count(String state) {
        return state.equals("pending") ? periods.size() : state.equals("running") && running >= 0 ? 1 : 0;
    }
}
