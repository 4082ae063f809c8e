package drover;

import android.app.Instrumentation;
import android.os.Bundle;
import android.os.Process;
import java.io.IOException;

/**
 * Runs programs as an app. {@code am instrument -w} starts it, prints what it reports, and returns when it ends.
 *
 * <p>The argument {@code programs} has the harness's arguments, with commas between them. The app goes on running
 * them for {@code milliseconds}, and reports a later round only where it differs from the first.
 */
public final class Runner extends Instrumentation {
    private static final int RESULT_OK = -1;
    /** The profile is written by another thread, which gives no sign of being done. */
    private static final long SAVING_MILLISECONDS = 500;

    private Bundle arguments;

    public Runner() { }

    @Override
    public void onCreate(Bundle given) {
        arguments = given;
        start();
    }

    @Override
    public void onStart() {
        try {
            String[] programs = arguments.getString("programs").split(",");
            long share = Long.parseLong(arguments.getString("milliseconds")) * 1_000_000 / programs.length;
            for (String program : programs) {
                Bundle status = new Bundle();
                status.putString(REPORT_KEY_STREAMRESULT, repeat(program, share));
                sendStatus(0, status);
            }
            // Makes ART save the profile now.
            Process.sendSignal(Process.myPid(), Process.SIGNAL_USR1);
            Thread.sleep(SAVING_MILLISECONDS);
        } catch (IOException | ReflectiveOperationException | InterruptedException failed) {
            throw new IllegalStateException(failed);
        }
        finish(RESULT_OK, new Bundle());
    }

    /** An app may not read ART's own fields, so it cannot tell which methods are compiled. */
    private static String repeat(String program, long nanos) throws IOException, ReflectiveOperationException {
        long start = System.nanoTime();
        String first = Harness.report(program, null);
        while (System.nanoTime() - start < nanos) {
            String again = Harness.report(program, null);
            if (!results(again).equals(results(first))) {
                return results(first) + again;
            }
        }
        return first;
    }

    private static String results(String report) {
        return report.substring(0, report.indexOf('#'));
    }
}
