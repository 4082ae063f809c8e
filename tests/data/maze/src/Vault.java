package test.maze;

import android.app.Activity;
import android.os.*;
import android.preference.PreferenceManager;
import android.view.View;
import android.widget.EditText;

/** Crashes when it is fired armed, with the setting on and a code that is no number. */
public class Vault extends Activity {
    private boolean isArmed;

    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        setContentView(R.layout.vault);
        listen(R.id.arm, new Arm());
        listen(R.id.fire, new Fire());
        listen(R.id.polish, new Polish());
    }

    private void listen(int id, View.OnClickListener listener) {
        findViewById(id).setOnClickListener(listener);
    }

    class Arm implements View.OnClickListener {
        @Override
        public void onClick(View view) {
            isArmed = true;
        }
    }

    class Fire implements View.OnClickListener {
        @Override
        public void onClick(View view) {
            if (isArmed) new Handler().post(new Fuse());
        }
    }

    class Polish implements View.OnClickListener {
        @Override
        public void onClick(View view) {
            setTitle("Polished");
        }
    }

    class Fuse implements Runnable {
        @Override
        public void run() {
            String code = ((EditText) findViewById(R.id.code)).getText().toString();
            boolean isLive = PreferenceManager.getDefaultSharedPreferences(Vault.this).getBoolean("live", false);
            if (isLive && !code.equals("sesame")) Integer.parseInt(code);
        }
    }
}
