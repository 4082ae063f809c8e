package drover.system;

import android.app.ResultInfo;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.os.*;
import com.android.internal.content.ReferrerIntent;
import java.util.*;

/** An entry of the back stack. It is also the token by which the app names the activity. */
final class Record extends Binder {
    enum State {
        /** Not yet made, or destroyed with only its saved state left. */
        ABSENT,
        RESUMED,
        PAUSED,
        STOPPED
    }

    /** Where a result goes. */
    record Caller(Record record, String who, int request) {}

    final ActivityInfo info;
    final Intent intent;
    final List<ResultInfo> results = new ArrayList<>();
    final List<ReferrerIntent> newIntents = new ArrayList<>();
    /** Null for the app's own activities. */
    OtherApps.Screen foreign;
    Caller caller;
    State state = State.ABSENT;
    Bundle saved;
    boolean isFinishing;
    boolean isOpaque = true;
    boolean isLandscape;
    int orientation;

    Record(ActivityInfo info, Intent intent) {
        this.info = info;
        this.intent = intent;
        orientation = info.screenOrientation;
    }
}
