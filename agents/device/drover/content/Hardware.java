package drover.content;

import android.hardware.*;
import android.os.*;
import android.provider.Settings;
import drover.kernel.Hook.*;
import drover.process.*;
import java.util.*;
import org.robolectric.shadows.*;

/** Sensors, cameras and media, where Robolectric's shadows would have none or wait to be told. */
public final class Hardware {
    private static final int SONG_MILLIS = 1000;
    private static final int READING_MILLIS = 200;
    private static final long AUDIO_BUFFER_NANOS = 20_000_000;
    private static final int[] SENSORS = {
        Sensor.TYPE_ACCELEROMETER, Sensor.TYPE_MAGNETIC_FIELD, Sensor.TYPE_GYROSCOPE, Sensor.TYPE_LIGHT,
        Sensor.TYPE_PROXIMITY, Sensor.TYPE_GRAVITY, Sensor.TYPE_LINEAR_ACCELERATION, Sensor.TYPE_ROTATION_VECTOR,
        3 /* orientation */
    };

    private Hardware() {}

    public static void install() {
        ShadowMediaPlayer.setMediaInfoProvider(source -> new ShadowMediaPlayer.MediaInfo(SONG_MILLIS, 0));
        Settings.Secure.putString(null, Settings.Secure.ANDROID_ID, "0123456789abcdef");
        installCameras();
        Radios.install();
        Keys.install();
    }

    @SuppressWarnings("deprecation") // Apps still use it.
    private static void installCameras() {
        for (int facing : new int[] {Camera.CameraInfo.CAMERA_FACING_BACK, Camera.CameraInfo.CAMERA_FACING_FRONT}) {
            ShadowCamera.addCameraInfo(
                    facing, Reflect.set(new Camera.CameraInfo(), "facing", facing, "orientation", 90));
        }
    }

    @Replaces("android.hardware.SensorManager.getSensorList")
    public static List<Sensor> sensors(int type) {
        return Arrays.stream(SENSORS)
                .filter(has -> type == Sensor.TYPE_ALL || type == has)
                .mapToObj(has -> Reflect.make(
                        Sensor.class, "mType", has, "mName", "Sensor " + has, "mVendor", "Drover", "mMaxRange", 10f))
                .toList();
    }

    @Replaces("android.hardware.SensorManager.getDefaultSensor")
    public static Sensor sensor(int type) {
        return sensors(type).stream().findFirst().orElse(null);
    }

    /** These wait for the speaker or the microphone, so a loop round them does not spin. */
    @Before({"android.media.AudioTrack.write", "android.media.AudioRecord.read"})
    public static void awaitAudio() {
        java.util.concurrent.locks.LockSupport.parkNanos(AUDIO_BUFFER_NANOS);
    }

    /** The phone lies still on a table: a listener gets one reading, unless it leaves before that. */
    @Replaces("android.hardware.SensorManager.registerListener")
    public static boolean listen(SensorEventListener listener, Sensor sensor) {
        if (listener == null || sensor == null) return false;
        float[] values =
                switch (sensor.getType()) {
                    case Sensor.TYPE_ACCELEROMETER, Sensor.TYPE_GRAVITY -> new float[] {
                        0, 0, SensorManager.GRAVITY_EARTH
                    };
                    case Sensor.TYPE_MAGNETIC_FIELD -> new float[] {0, 22, -42};
                    case Sensor.TYPE_LIGHT, Sensor.TYPE_PROXIMITY -> new float[] {5, 0, 0};
                    case Sensor.TYPE_ROTATION_VECTOR -> new float[] {0, 0, 0, 1, 0};
                    default -> new float[3];
                };
        SensorEvent reading = Reflect.make(
                SensorEvent.class, "sensor", sensor, "values", values,
                "accuracy", SensorManager.SENSOR_STATUS_ACCURACY_HIGH, "timestamp", SystemClock.elapsedRealtimeNanos());
        Handler.getMain().postDelayed(() -> listener.onSensorChanged(reading), listener, READING_MILLIS);
        return true;
    }

    @Replaces("android.hardware.SensorManager.unregisterListener")
    public static void stopListening(SensorEventListener listener) {
        if (listener != null) Handler.getMain().removeCallbacksAndMessages(listener);
    }
}
