package test.maze;

import android.os.Bundle;
import android.preference.*;

@SuppressWarnings("deprecation")
public class Settings extends PreferenceActivity implements Preference.OnPreferenceChangeListener {
    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        addPreferencesFromResource(R.xml.settings);
        findPreference("dark").setOnPreferenceChangeListener(this);
    }

    @Override
    public boolean onPreferenceChange(Preference preference, Object value) {
        setTitle("Dark: " + value);
        return true;
    }
}
