package bench;

import android.content.Intent;
import android.net.Uri;

interface ILinks {
    String open(String url, int mode);
    int query(in Uri uri, String selection);
    boolean resolve(in Intent intent, int user);
    oneway void prefetch(in List<String> hosts);
}
