package bench;

import android.net.Uri;
import bench.IListener;

interface IClips {
    void copy(String mime, String content, boolean sensitive);
    String paste(String caller, int user);
    void watch(IListener listener);
    boolean grant(in Uri uri, int modes);
}
