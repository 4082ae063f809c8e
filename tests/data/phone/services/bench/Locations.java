package bench;

import java.util.HashSet;
import java.util.Set;

/** Reals with ranges, and sentences from a receiver. */
final class Locations extends ILocations.Stub {
    private final Set<String> mocks = new HashSet<>();

    @Override
    public synchronized void addMock(String provider, int accuracy) {
        if (provider.equals("passive") || accuracy < 1 || accuracy > 2 || mocks.size() > 30) {
            throw new IllegalArgumentException("cannot be mocked");
        }
        mocks.add(provider);
    }

    @Override
    public synchronized void report(String provider, double latitude, double longitude, float speed) {
        if (!mocks.contains(provider)) {
            throw new SecurityException("no mock");
        } else if (latitude < -90 || latitude > 90 || longitude < -180 || longitude > 180) {
            throw new IllegalArgumentException("not on earth");
        } else if (speed > 340 && provider.equals("gps")) {
            throw new AssertionError("faster than sound"); // planted
        }
    }

    @Override
    public int addFence(double latitude, float radius, long expiry) {
        if (radius <= 0 || expiry < -1) {
            throw new IllegalArgumentException("no fence");
        } else if (latitude == 90 && radius > 1000) {
            throw new AssertionError("a fence round the pole"); // planted
        }
        return expiry == -1 ? 0 : radius < 100 ? 1 : 2;
    }

    @Override
    public int inject(String sentence) {
        if (!sentence.startsWith("$GP") || sentence.indexOf('*') < 0) {
            return -1;
        }
        String[] fields = sentence.split(",");
        if (fields[0].endsWith("GGA")) {
            if (fields.length < 3) {
                throw new AssertionError("a fix with no place"); // planted
            }
            return fields[2].isEmpty() ? 0 : 1;
        }
        return fields[0].endsWith("GSV") ? fields.length / 4 : fields[0].endsWith("RMC") ? 2 : 3;
    }
}
