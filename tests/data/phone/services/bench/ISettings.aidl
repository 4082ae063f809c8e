package bench;

import android.os.Bundle;

interface ISettings {
    Bundle call(String method, String name, in Bundle extras);
    int restore(String json, int version);
    void putAll(in Map values);
    float setScale(float scale, boolean animate);
}
