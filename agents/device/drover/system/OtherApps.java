package drover.system;

import android.app.Activity;
import android.content.*;
import android.content.pm.*;
import android.net.Uri;
import android.provider.MediaStore;
import drover.content.*;
import drover.process.*;
import java.io.*;
import java.util.*;
import java.util.function.Supplier;

/** The apps of a plain phone without Google Play. Each is one screen, on which the user finishes or goes back. */
public final class OtherApps {
    static final String PREFIX = "com.android.";

    /** A screen that is not the app's. Going back from it cancels. */
    public record Screen(
            String title, boolean isDialog, Map<String, Supplier<Result>> buttons, Supplier<Result> back) {}

    public record Result(int code, Intent data) {}

    /** `data` lists schemes and MIME types, of which an intent must have one; `-` stands for none and `*` for any. */
    private record App(String name, String actions, String data) {
        boolean answers(Intent intent, String type) {
            if (intent.getAction() == null || !intent.getAction().matches("(.*\\.)?(" + actions + ")")) return false;
            for (String wanted : data.split(" ")) {
                boolean fits =
                        switch (wanted) {
                            case "*" -> true;
                            case "-" -> type == null && intent.getData() == null;
                            default -> wanted.contains("/")
                                    ? type != null && ClipDescription.compareMimeTypes(type, wanted)
                                    : type == null && wanted.equals(intent.getScheme());
                        };
                if (fits) return true;
            }
            return false;
        }
    }

    private static final List<App> APPS = List.of(
            new App("permissions", "REQUEST_PERMISSIONS", "*"),
            new App("chooser", "CHOOSER|PICK_ACTIVITY|APPWIDGET_PICK|APPWIDGET_BIND", "*"),
            new App("browser", "VIEW|WEB_SEARCH", "http https text/html"),
            new App("search", "WEB_SEARCH|RECOGNIZE_SPEECH|INSTALL_TTS_DATA|CHECK_TTS_DATA", "*"),
            new App("dialer", "VIEW|DIAL|CALL", "tel"),
            new App("messages", "VIEW|SENDTO", "sms smsto mms mmsto vnd.android-dir/mms-sms"),
            new App("email", "VIEW|SENDTO|SEND", "mailto"),
            new App("email", "SEND|SEND_MULTIPLE", "*/*"),
            new App("maps", "VIEW", "geo"),
            new App("camera", "IMAGE_CAPTURE|VIDEO_CAPTURE|STILL_IMAGE_CAMERA|RECORD_SOUND", "-"),
            new App(
                    "contacts", "VIEW|PICK|INSERT|INSERT_OR_EDIT|EDIT|GET_CONTENT",
                    "vnd.android.cursor.dir/* vnd.android.cursor.item/*"),
            new App("gallery", "VIEW|PICK|EDIT|ATTACH_DATA", "image/* video/* audio/* text/plain"),
            new App("gallery", "PICK_IMAGES|SET_WALLPAPER|RINGTONE_PICKER|CHANGE_LIVE_WALLPAPER", "*"),
            new App("documents", "GET_CONTENT|OPEN_DOCUMENT|CREATE_DOCUMENT", "*/*"),
            new App("documents", "OPEN_DOCUMENT_TREE|VIEW_DOWNLOADS", "*"),
            new App("clock", "SET_ALARM|SET_TIMER|SHOW_ALARMS", "-"),
            new App(
                    "settings",
                    "android\\.settings\\..*|REQUEST_ENABLE|REQUEST_DISCOVERABLE|ADD_DEVICE_ADMIN|DELETE"
                            + "|UNINSTALL_PACKAGE"
                            + "|POWER_USAGE_SUMMARY|TTS_SETTINGS|REQUEST_ROLE|CONFIRM_DEVICE_CREDENTIAL",
                    "*"));

    private OtherApps() {}

    static List<String> packageNames() {
        return APPS.stream().map(app -> PREFIX + app.name).distinct().toList();
    }

    static PackageInfo packageInfo(String name) {
        if (!"android".equals(name) && !packageNames().contains(name)) return null;
        PackageInfo info = Reflect.set(
                new PackageInfo(), "packageName", name, "versionName", "1", "applicationInfo", new ApplicationInfo());
        ApplicationInfo application = info.applicationInfo;
        application.packageName = application.processName = name;
        application.nonLocalizedLabel = name.substring(name.lastIndexOf('.') + 1);
        application.flags = ApplicationInfo.FLAG_SYSTEM | ApplicationInfo.FLAG_INSTALLED;
        application.sourceDir = application.publicSourceDir =
                org.robolectric.RuntimeEnvironment.getAndroidFrameworkJarPath().toString();
        application.uid = android.os.Process.SYSTEM_UID;
        return info;
    }

    static ActivityInfo activityInfo(ComponentName name) {
        PackageInfo owner = packageInfo(name.getPackageName());
        return owner == null
                ? null
                : Reflect.set(
                        new ActivityInfo(), "applicationInfo", owner.applicationInfo,
                        "packageName", name.getPackageName(), "name", name.getClassName(), "exported", true);
    }

    static List<ResolveInfo> resolve(Intent intent, String type) {
        List<String> names = intent.getComponent() != null
                ? List.of(intent.getComponent().getPackageName())
                : intent.hasCategory(Intent.CATEGORY_HOME)
                        ? List.of(PREFIX + "settings")
                        : intent.hasCategory(Intent.CATEGORY_LAUNCHER)
                                ? packageNames()
                                : APPS.stream()
                                        .filter(app -> app.answers(intent, type))
                                        .map(app -> PREFIX + app.name)
                                        .distinct()
                                        .toList();
        List<ResolveInfo> found = new ArrayList<>();
        for (String name : names) {
            ActivityInfo activity = activityInfo(new ComponentName(name, name + ".Main"));
            boolean isAsked = intent.getPackage() == null || intent.getPackage().equals(name);
            if (activity != null && isAsked) found.add(Reflect.set(new ResolveInfo(), "activityInfo", activity));
        }
        return found;
    }

    static Screen open(Phone phone, ActivityInfo activity, Intent intent, String type) {
        String app = activity.packageName.replace(PREFIX, "");
        if (app.equals("permissions")) return phone.permissions.dialog(intent);
        Map<String, Supplier<Result>> buttons = new LinkedHashMap<>();
        String action = Objects.toString(intent.getAction(), "").replaceAll(".*\\.", "");
        switch (action) {
            case "IMAGE_CAPTURE" -> buttons.put("Take photo", () -> takePhoto(intent));
            case "PICK", "GET_CONTENT", "OPEN_DOCUMENT", "PICK_IMAGES" -> phone.providers
                    .choices(intent, type)
                    .forEach((label, uri) ->
                            buttons.put(label, () -> new Result(Activity.RESULT_OK, new Intent().setData(uri))));
            case "CREATE_DOCUMENT" -> buttons.put(
                    "Save",
                    () -> new Result(
                            Activity.RESULT_OK,
                            new Intent().setData(Documents.create(intent.getStringExtra(Intent.EXTRA_TITLE)))));
            case "REQUEST_ENABLE" -> buttons.put("Allow", () -> {
                Radios.enableBluetooth();
                return new Result(Activity.RESULT_OK, null);
            });
            default -> {}
        }
        return new Screen(app, app.equals("chooser"), buttons, () -> new Result(Activity.RESULT_CANCELED, null));
    }

    @SuppressWarnings("deprecation") // Its successor is not in every version.
    private static Result takePhoto(Intent intent) {
        Uri output = intent.getParcelableExtra(MediaStore.EXTRA_OUTPUT);
        if (output == null) {
            return new Result(Activity.RESULT_OK, new Intent("inline-data").putExtra("data", Samples.picture(0)));
        }
        Context context = android.app.ActivityThread.currentApplication();
        try (OutputStream out =
                context == null ? null : context.getContentResolver().openOutputStream(output)) {
            if (out != null) out.write(Samples.photo(0));
            return new Result(out == null ? Activity.RESULT_CANCELED : Activity.RESULT_OK, null);
        } catch (IOException | RuntimeException unwritable) {
            return new Result(Activity.RESULT_CANCELED, null);
        }
    }
}
