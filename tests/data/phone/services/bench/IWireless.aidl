package bench;

import android.content.ContentValues;

interface IWireless {
    int add(String name, int security, String key);
    boolean connect(int network, int megahertz);
    void setCountry(String code);
    int startHotspot(in ContentValues settings);
}
