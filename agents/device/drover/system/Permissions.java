package drover.system;

import static android.content.pm.PackageManager.*;

import android.app.Activity;
import android.content.Intent;
import drover.kernel.Hook.Before;
import drover.process.Art;
import drover.system.Binders.Serves;
import drover.system.OtherApps.*;
import java.util.*;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** What the app may do. Dangerous permissions are asked for in a dialog, unless the app predates that. */
@Serves({"IActivityManager", "IPackageManager", "IPermissionManager"})
public final class Permissions {
    private static final Pattern DANGEROUS = Pattern.compile("android\\.permission\\.("
            + "(READ|WRITE)_(CALENDAR|CALL_LOG|CONTACTS|EXTERNAL_STORAGE|MEDIA_.*|PHONE_.*|SMS)|(SEND"
            + "|RECEIVE)_(SMS|MMS)"
            + "|ACCESS_(FINE|COARSE|BACKGROUND|MEDIA)_LOCATION|CAMERA|RECORD_AUDIO|CALL_PHONE|GET_ACCOUNTS|BODY_SENSORS"
            + "|ACTIVITY_RECOGNITION|POST_NOTIFICATIONS|BLUETOOTH_(SCAN|CONNECT|ADVERTISE))");

    private final Phone phone;
    private final Map<String, Boolean> answers = new HashMap<>();

    Permissions(Phone phone) {
        this.phone = phone;
    }

    private boolean isGranted(String permission) {
        if (!phone.packages.requestedPermissions().contains(permission)) return false;
        return phone.packages.targetSdk() < 23
                || answers.getOrDefault(
                        permission, !DANGEROUS.matcher(permission).matches());
    }

    Set<String> granted() {
        return new HashSet<>(phone.packages.requestedPermissions().stream()
                .filter(this::isGranted)
                .toList());
    }

    /** As on a phone, having one permission of a group that the user allowed is as good as having the other. */
    public void enforce(String read, String write, String what) {
        if (isGranted("android.permission." + read) || isGranted("android.permission." + write)) return;
        throw Art.asOnPhone(
                new SecurityException("Permission Denial: " + what + " requires android.permission." + read));
    }

    @Before({
        "android.location.LocationManager.requestLocationUpdates",
        "android.location.LocationManager.requestSingleUpdate", "android.location.LocationManager.getLastKnownLocation"
    })
    public static void guardLocation() {
        Phone.current().permissions.enforce("ACCESS_FINE_LOCATION", "ACCESS_COARSE_LOCATION", "the location provider");
    }

    @Before("android.hardware.Camera.open")
    public static void guardCamera() {
        if (Phone.current().permissions.isGranted("android.permission.CAMERA")) return;
        throw Art.asOnPhone(new RuntimeException("Fail to connect to camera service"));
    }

    public int checkPermission(String permission) {
        return isGranted(permission) ? PERMISSION_GRANTED : PERMISSION_DENIED;
    }

    public int checkUriPermission() {
        return PERMISSION_GRANTED;
    }

    public boolean shouldShowRequestPermissionRationale(String first, String second) {
        // Versions differ in whether the package or the permission comes first.
        return !answers.getOrDefault(first, true) || !answers.getOrDefault(second, true);
    }

    Screen dialog(Intent request) {
        String[] names = request.getStringArrayExtra(EXTRA_REQUEST_PERMISSIONS_NAMES);
        Map<String, Supplier<Result>> buttons = new LinkedHashMap<>();
        if (Arrays.stream(names)
                .anyMatch(name -> !isGranted(name)
                        && phone.packages.requestedPermissions().contains(name))) {
            buttons.put("Allow", () -> answer(names, true));
            buttons.put("Deny", () -> answer(names, false));
        }
        return new Screen("permissions", true, buttons, () -> answer(names, false));
    }

    private Result answer(String[] names, boolean allows) {
        for (String name : names) {
            if (!isGranted(name)) answers.put(name, allows);
        }
        return new Result(
                Activity.RESULT_OK,
                new Intent()
                        .putExtra(EXTRA_REQUEST_PERMISSIONS_NAMES, names)
                        .putExtra(
                                EXTRA_REQUEST_PERMISSIONS_RESULTS,
                                Arrays.stream(names)
                                        .mapToInt(this::checkPermission)
                                        .toArray()));
    }
}
