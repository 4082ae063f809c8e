package bench;

import android.graphics.Rect;
import android.os.Bundle;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** Geometry, and a binary format. */
final class Displays extends IDisplays.Stub {
    private static final int PUBLIC = 1;
    private static final int SECURE = 4;
    private static final int MIRROR = 16;

    private final Map<Integer, Rect> sizes = new HashMap<>();
    private int last = 40;

    @Override
    public synchronized int create(String name, int width, int height, int density, int flags) {
        if (name.isEmpty() || width < 64 || width > 8192 || height < 64 || height > 8192 || density < 120) {
            throw new IllegalArgumentException("no such display");
        }
        if ((flags & PUBLIC) != 0) {
            flags |= MIRROR;
        } else if ((flags & SECURE) != 0 && !name.startsWith("overlay:")) {
            throw new SecurityException("only overlays are secure");
        }
        boolean isTurned = (flags & MIRROR) != 0 && width > height;
        sizes.remove(last - 8);
        sizes.put(++last, isTurned ? new Rect(0, 0, height, width) : new Rect(0, 0, width, height));
        return last;
    }

    @Override
    public synchronized void setCrop(int display, Rect crop) {
        Rect size = sizes.get(display);
        if (size == null) {
            throw new IllegalArgumentException("no such display");
        } else if (crop == null || crop.left < 0 || crop.top < 0) {
            return;
        }
        if (crop.right > size.right || crop.bottom > size.bottom) {
            throw new IllegalArgumentException("outside the display");
        } else if (crop.right == size.right && crop.bottom < crop.top) {
            throw new AssertionError("a negative height"); // planted
        }
    }

    @Override
    public int loadProfile(byte[] profile) {
        if (profile.length < 8 || profile[0] != 'I' || profile[1] != 'C') {
            throw new IllegalArgumentException("no profile");
        }
        int gamma = 22;
        for (int at = 2; at + 2 < profile.length; at += 3) {
            switch (profile[at]) {
                case 'g':
                    gamma = profile[at + 1] < 10 ? 10 : profile[at + 1] > 30 ? 30 : profile[at + 1];
                    break;
                case 'w':
                    gamma += ByteBuffer.wrap(profile, at + 1, 2).getShort() > 6500 ? 1 : -1;
                    break;
                case 'x':
                    if (profile[at + 1] == -1 && at > 2) {
                        throw new AssertionError("an extension of no length"); // planted
                    }
                    break;
                case 0:
                    return gamma;
                default:
                    throw new IllegalArgumentException("no such tag");
            }
        }
        return gamma;
    }

    @Override
    public void setCurve(float[] lux, float[] nits) {
        if (lux.length != nits.length || lux.length < 2 || lux[0] != 0) {
            throw new IllegalArgumentException("no curve");
        }
        for (int i = 1; i < lux.length; i++) {
            if (lux[i] < lux[i - 1] || nits[i] < nits[i - 1]) {
                throw new IllegalArgumentException("it must rise");
            } else if (lux[i] == lux[i - 1]) {
                throw new AssertionError("a vertical step"); // planted
            }
        }
    }

    @Override
    public boolean command(String action, Bundle options) {
        if ("night".equals(action)) {
            int kelvin = options.getInt("temperature", 2850);
            return kelvin >= 2596 && kelvin <= 4082 && !options.getBoolean("scheduled");
        } else if ("rotate".equals(action)) {
            int degrees = options.getInt("degrees");
            return degrees == 90 || degrees == 270 ? "locked".equals(options.getString("mode")) : degrees == 180;
        }
        return action.startsWith("vendor.") && options.size() > 1;
    }
}
