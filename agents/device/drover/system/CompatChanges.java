package drover.system;

import java.util.Arrays;

/** Behaviour that newer Android versions switch on only for apps that target them. */
final class CompatChanges {
    /** Each change's id, and the first target SDK that gets it. */
    private static final long[][] SINCE = {
        {160794467, 31}, // A PendingIntent must say whether it is mutable.
        {236704164, 34}, // A mutable PendingIntent must be explicit.
        {147798919, 30}, // Text toasts have no view.
        {171317480, 31}, // Exact alarms need a permission.
        {194532703, 33}, // A prefetch job has no deadline.
        {253665015, 34}, // A job's estimates are checked.
        {242716250, 34}, // Paths in zip files are checked.
    };

    private CompatChanges() {}

    static long[] disabledFor(int targetSdk) {
        return Arrays.stream(SINCE)
                .filter(change -> targetSdk < change[1])
                .mapToLong(change -> change[0])
                .sorted()
                .toArray();
    }
}
