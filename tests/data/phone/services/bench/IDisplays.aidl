package bench;

import android.graphics.Rect;
import android.os.Bundle;

interface IDisplays {
    int create(String name, int width, int height, int density, int flags);
    void setCrop(int display, in Rect crop);
    int loadProfile(in byte[] profile);
    void setCurve(in float[] lux, in float[] nits);
    boolean command(String action, in Bundle options);
}
