package drover.probe;

import android.app.*;
import android.app.job.*;
import android.content.*;
import android.database.Cursor;
import android.net.Uri;
import android.os.*;
import android.provider.*;
import android.security.keystore.*;
import android.view.*;
import android.widget.*;
import java.io.*;
import java.net.URL;
import java.security.*;
import java.util.*;
import javax.crypto.KeyGenerator;

/** Does what is typed into it, and shows what it has seen since it was installed. */
public class Probe extends Activity implements TextView.OnEditorActionListener {
    private static Probe shown;
    private LinearLayout page;
    private String unsaved = "nothing";

    static void note(Context context, String text) {
        SharedPreferences notes = context.getSharedPreferences("notes", MODE_PRIVATE);
        notes.edit().putString("all", notes.getString("all", "") + text + "\n").apply();
        if (shown != null) shown.show(text);
    }

    private void show(String text) {
        TextView line = new TextView(this);
        line.setText(text);
        page.addView(line);
    }

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        shown = this;
        page = new LinearLayout(this);
        page.setOrientation(LinearLayout.VERTICAL);
        setContentView(page);
        EditText command = new EditText(this);
        command.setHint("Command");
        command.setSingleLine();
        command.setOnEditorActionListener(this);
        page.addView(command);
        for (String text :
                getSharedPreferences("notes", MODE_PRIVATE).getString("all", "").split("\n")) show(text);
        if (saved != null) {
            note(
                    this,
                    "restored " + saved.getString("unsaved") + " "
                            + getResources().getConfiguration().screenWidthDp);
        }
    }

    @Override
    protected void onSaveInstanceState(Bundle state) {
        super.onSaveInstanceState(state);
        state.putString("unsaved", unsaved);
    }

    @Override
    public boolean onEditorAction(TextView field, int action, KeyEvent key) {
        try {
            run(field.getText().toString());
        } catch (IOException
                | ReflectiveOperationException
                | InterruptedException
                | SecurityException
                | ActivityNotFoundException e) {
            note(this, e.getClass().getSimpleName());
        }
        return true;
    }

    private void run(String command) throws IOException, ReflectiveOperationException, InterruptedException {
        switch (command) {
            case "ask":
                startActivityForResult(new Intent(this, Question.class), 7);
                break;
            case "market":
                startActivity(new Intent(Intent.ACTION_VIEW, Uri.parse("market://details")));
                break;
            case "pick":
                startActivityForResult(new Intent(Intent.ACTION_GET_CONTENT).setType("text/*"), 8);
                break;
            case "permit":
                requestPermissions(new String[] {"android.permission.READ_CONTACTS"}, 1);
                break;
            case "contacts":
                count(ContactsContract.Contacts.CONTENT_URI, "contacts");
                break;
            case "photos":
                count(MediaStore.Images.Media.EXTERNAL_CONTENT_URI, "photos");
                break;
            case "service":
                startService(new Intent(this, Worker.class));
                break;
            case "fetch":
                new URL("http://example.invalid/").openStream().close();
                break;
            case "split":
                note(this, Class.forName("drover.probe.Extra").getSimpleName());
                break;
            case "absent":
                Class.forName("drover.probe.Absent");
                break;
            case "slow":
                new Slow().start();
                break;
            case "sleep":
                Thread.sleep(6000);
                break;
            case "tally":
                note(this, "tally " + ++Tally.count);
                break;
            case "key":
                note(this, useKeyStore());
                break;
            case "later":
                PendingIntent ring = PendingIntent.getBroadcast(this, 0, new Intent(this, Alarm.class), 0);
                getSystemService(AlarmManager.class)
                        .set(AlarmManager.RTC, System.currentTimeMillis() + 3_600_000, ring);
                JobInfo job = new JobInfo.Builder(1, new ComponentName(this, Job.class))
                        .setMinimumLatency(60_000)
                        .build();
                getSystemService(JobScheduler.class).schedule(job);
                break;
            default:
                unsaved = command;
        }
    }

    private String useKeyStore() throws IOException {
        try {
            KeyGenerator maker = KeyGenerator.getInstance("AES", "AndroidKeyStore");
            maker.init(new KeyGenParameterSpec.Builder("mine", KeyProperties.PURPOSE_ENCRYPT).build());
            maker.generateKey();
            KeyStore store = KeyStore.getInstance("AndroidKeyStore");
            store.load(null);
            return store.getKey("mine", null).getAlgorithm();
        } catch (GeneralSecurityException e) {
            return e.toString();
        }
    }

    private static class Tally {
        static int count = Integer.parseInt("10");
    }

    private void count(Uri uri, String what) {
        Cursor rows = getContentResolver().query(uri, null, null, null, null);
        note(this, rows.getCount() + " " + what);
        rows.close();
    }

    @Override
    protected void onActivityResult(int request, int result, Intent data) {
        try {
            boolean hasFile = data != null && data.getData() != null;
            note(
                    this,
                    hasFile
                            ? new Scanner(getContentResolver().openInputStream(data.getData())).nextLine()
                            : "result " + request + " " + result);
        } catch (FileNotFoundException e) {
            note(this, "no file");
        }
    }

    /** Sleeps, and then tells the main thread how long that took. */
    private class Slow extends Thread {
        @Override
        public void run() {
            final long start = new Date().getTime();
            SystemClock.sleep(600_000);
            runOnUiThread(new Runnable() {
                @Override
                public void run() {
                    note(Probe.this, "slept " + (new Date().getTime() - start) / 60_000);
                }
            });
        }
    }

    public static class Question extends Activity {
        @Override
        public void onBackPressed() {
            setResult(42);
            finish();
        }
    }

    public static class Worker extends Service {
        @Override
        public int onStartCommand(Intent intent, int flags, int start) {
            stopSelf(start);
            return START_NOT_STICKY;
        }

        @Override
        public void onDestroy() {
            note(this, "service ended");
        }

        @Override
        public IBinder onBind(Intent intent) {
            return null;
        }
    }

    public static class Job extends JobService {
        @Override
        public boolean onStartJob(JobParameters job) {
            note(this, "job");
            return false;
        }

        @Override
        public boolean onStopJob(JobParameters job) {
            return false;
        }
    }

    public static class Alarm extends BroadcastReceiver {
        @Override
        public void onReceive(Context context, Intent intent) {
            note(context, "alarm");
        }
    }
}
