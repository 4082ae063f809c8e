package test.maze;

import android.app.Activity;
import android.content.Intent;
import android.os.Bundle;
import android.view.*;
import android.widget.*;

/** The door to the vault shows only once it is unlocked. */
public class Hall extends Activity implements View.OnClickListener {
    static final int FLOOR = -3;

    private View door;

    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        setContentView(R.layout.hall);
        door = findViewById(R.id.vault);
        door.setOnClickListener(this);
        findViewById(R.id.garden).setOnClickListener(this);
        ((CheckBox) findViewById(R.id.unlock)).setOnCheckedChangeListener(new Lock());
    }

    @Override
    public void onClick(View view) {
        if (view == door) enter(Vault.class);
        else enter(Garden.class);
    }

    @Override
    public boolean onCreateOptionsMenu(Menu menu) {
        getMenuInflater().inflate(R.menu.hall, menu);
        return true;
    }

    @Override
    public boolean onOptionsItemSelected(MenuItem item) {
        switch (item.getItemId()) {
            case R.id.settings:
                enter(Settings.class);
                return true;
            case R.id.about:
                say("A maze");
                return true;
            default:
                return super.onOptionsItemSelected(item);
        }
    }

    public void ring(View view) {
        say("Rung");
    }

    /** Only a layout that nothing shows names it. */
    public void haunt(View view) {
        say("Boo");
    }

    public void neverCalled() {
        door.setOnClickListener(new NeverMade());
    }

    private void enter(Class<?> room) {
        startActivity(new Intent(this, room));
    }

    private void say(String text) {
        ((TextView) findViewById(R.id.sign)).setText(text);
    }

    class Lock implements CompoundButton.OnCheckedChangeListener {
        @Override
        public void onCheckedChanged(CompoundButton box, boolean isChecked) {
            door.setVisibility(isChecked ? View.VISIBLE : View.GONE);
        }
    }

    static class NeverMade implements View.OnClickListener {
        @Override
        public void onClick(View view) {}
    }
}
