package bench;

import android.content.Intent;
import android.net.Uri;

interface IPrinters {
    int print(in Uri document, String ranges, int copies);
    boolean announce(String record, int port);
    oneway void onBroadcast(in Intent intent);
    int status(in List<String> jobs, boolean all);
}
