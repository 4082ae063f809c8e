package drover.content;

import android.hardware.*;
import android.provider.Settings;
import drover.kernel.Hook.*;
import drover.process.*;
import java.util.*;
import org.robolectric.shadows.*;

/** Sensors, cameras, radios and media, where Robolectric's shadows would have none or wait to be told. */
public final class Hardware {
    private static final int SONG_MILLIS = 1000;
    private static final int[] SENSORS = {
        Sensor.TYPE_ACCELEROMETER, Sensor.TYPE_MAGNETIC_FIELD, Sensor.TYPE_GYROSCOPE, Sensor.TYPE_LIGHT, Sensor.TYPE_PROXIMITY,
        Sensor.TYPE_GRAVITY, Sensor.TYPE_LINEAR_ACCELERATION, Sensor.TYPE_ROTATION_VECTOR, 3 /* orientation */
    };

    private Hardware() {}

    public static void install() {
        ShadowMediaPlayer.setMediaInfoProvider(source -> new ShadowMediaPlayer.MediaInfo(SONG_MILLIS, 0));
        Settings.Secure.putString(null, Settings.Secure.ANDROID_ID, "0123456789abcdef");
        Settings.Global.putInt(null, Settings.Global.AIRPLANE_MODE_ON, 1);
        installCameras();
    }

    @SuppressWarnings("deprecation") // Apps still use it.
    private static void installCameras() {
        for (int facing : new int[] {Camera.CameraInfo.CAMERA_FACING_BACK, Camera.CameraInfo.CAMERA_FACING_FRONT}) {
            ShadowCamera.addCameraInfo(facing, Reflect.set(new Camera.CameraInfo(), "facing", facing, "orientation", 90));
        }
    }

    @Replaces("android.hardware.SensorManager.getSensorList")
    public static List<Sensor> sensors(int type) {
        return Arrays.stream(SENSORS).filter(has -> type == Sensor.TYPE_ALL || type == has)
            .mapToObj(has -> Reflect.make(Sensor.class, "mType", has, "mName", "Sensor " + has, "mVendor", "Drover", "mMaxRange", 10f)).toList();
    }

    @Replaces("android.hardware.SensorManager.getDefaultSensor")
    public static Sensor sensor(int type) {
        return sensors(type).stream().findFirst().orElse(null);
    }

    /** The phone is in flight mode. */
    @Replaces({"android.net.ConnectivityManager.getActiveNetworkInfo", "android.net.ConnectivityManager.getActiveNetwork"})
    public static Object noNetwork() {
        return null;
    }

    @Replaces("android.net.ConnectivityManager.getNetworkInfo")
    @SuppressWarnings("deprecation") // Apps still use it.
    public static android.net.NetworkInfo disconnected(int type) {
        return ShadowNetworkInfo.newInstance(android.net.NetworkInfo.DetailedState.DISCONNECTED, type, 0, false, android.net.NetworkInfo.State.DISCONNECTED);
    }

    /** The user has switched Bluetooth back on. */
    @Replaces("android.bluetooth.BluetoothAdapter.isEnabled")
    public static boolean isBluetoothOn() {
        return true;
    }
}
