package drover.content;

import android.bluetooth.*;
import android.net.*;
import drover.kernel.Hook.*;
import java.io.IOException;
import java.util.*;
import org.robolectric.shadows.ShadowNetworkInfo;

/**
 * The phone says that it is on Wi-Fi, since many apps try nothing otherwise; every request then fails as in flight
 * mode. Bluetooth is off at first, and has one paired device that is out of range.
 */
@SuppressWarnings("deprecation") // Apps still use NetworkInfo.
public final class Radios {
    private static final String PAIRED = "00:11:22:33:44:55";

    private static boolean isBluetoothOn;

    private Radios() {}

    static void install() {
        isBluetoothOn = false;
    }

    @Replaces("android.net.ConnectivityManager.getActiveNetworkInfo")
    public static NetworkInfo active() {
        return network(ConnectivityManager.TYPE_WIFI);
    }

    @Replaces("android.net.ConnectivityManager.getNetworkInfo")
    public static NetworkInfo network(int type) {
        boolean isUp = type == ConnectivityManager.TYPE_WIFI;
        return ShadowNetworkInfo.newInstance(
                isUp ? NetworkInfo.DetailedState.CONNECTED : NetworkInfo.DetailedState.DISCONNECTED, type, 0, isUp,
                isUp ? NetworkInfo.State.CONNECTED : NetworkInfo.State.DISCONNECTED);
    }

    @Replaces("android.bluetooth.BluetoothAdapter.isEnabled")
    public static boolean isBluetoothOn() {
        return isBluetoothOn;
    }

    @Replaces("android.bluetooth.BluetoothAdapter.getState")
    public static int bluetoothState() {
        return isBluetoothOn ? BluetoothAdapter.STATE_ON : BluetoothAdapter.STATE_OFF;
    }

    @Replaces("android.bluetooth.BluetoothAdapter.enable")
    public static boolean enableBluetooth() {
        return isBluetoothOn = true;
    }

    @Replaces("android.bluetooth.BluetoothAdapter.disable")
    public static boolean disableBluetooth() {
        isBluetoothOn = false;
        return true;
    }

    @Replaces("android.bluetooth.BluetoothAdapter.getBondedDevices")
    public static Set<BluetoothDevice> paired(BluetoothAdapter adapter) {
        return isBluetoothOn ? Set.of(adapter.getRemoteDevice(PAIRED)) : Set.of();
    }

    @Replaces({"android.bluetooth.BluetoothDevice.getName", "android.bluetooth.BluetoothDevice.getAlias"})
    public static String name() {
        return "Gadget";
    }

    @Replaces("android.bluetooth.BluetoothSocket.connect")
    public static void connect() throws IOException, InterruptedException {
        drover.kernel.Waiting.sleep(1000);
        throw drover.process.Art.asOnPhone(
                new IOException("read failed, socket might closed or timeout, read ret: -1"));
    }
}
