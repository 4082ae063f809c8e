package drover.system;

import static android.content.pm.PackageManager.*;

import android.content.*;
import android.content.pm.*;
import android.os.Build;
import drover.kernel.*;
import drover.kernel.Hook.*;
import drover.process.Reflect;
import drover.system.Binders.Serves;
import java.io.File;
import java.util.*;

/** The package manager, for the app and for the few others that the phone has. */
@Serves("IPackageManager")
@SuppressWarnings("deprecation") // The parser's successor is part of the system server.
public final class Packages {
    public static final int UID = 10123;

    private static final Set<String> FEATURES = Set.of(
            "android.hardware.bluetooth", "android.hardware.camera", "android.hardware.camera.any",
            "android.hardware.location", "android.hardware.location.gps", "android.hardware.location.network",
            "android.hardware.microphone", "android.hardware.screen.landscape", "android.hardware.screen.portrait",
            "android.hardware.sensor.accelerometer", "android.hardware.sensor.compass", "android.hardware.telephony",
            "android.hardware.touchscreen", "android.hardware.touchscreen.multitouch", "android.hardware.wifi",
            "android.software.app_widgets", "android.software.webview");

    final Apk apk;
    private final Phone phone;
    private final PackageParser.Package manifest;
    private final Map<ComponentName, Integer> enabled = new HashMap<>();
    private final Object userState;
    private final long installed = Clock.currentTimeMillis();

    Packages(Phone phone, Apk apk) {
        this.phone = phone;
        this.apk = apk;
        manifest = apk.manifest;
        userState = Build.VERSION.SDK_INT >= 33
                ? Reflect.get(Reflect.type("android.content.pm.pkg.FrameworkPackageUserState"), "DEFAULT")
                : org.robolectric.util.ReflectionHelpers.callConstructor(
                        Reflect.type("android.content.pm.PackageUserState"));
    }

    @Replaces("android.content.pm.ApplicationInfo.initForUser")
    public static void placeData(ApplicationInfo info) {
        info.dataDir = info.credentialProtectedDataDir = new File(Surroundings.DATA, info.packageName).getPath();
        info.deviceProtectedDataDir = info.dataDir + "/device";
    }

    public String name() {
        return manifest.packageName;
    }

    public int targetSdk() {
        return manifest.applicationInfo.targetSdkVersion;
    }

    List<String> requestedPermissions() {
        return manifest.requestedPermissions;
    }

    ApplicationInfo application() {
        return generate("generateApplicationInfo", manifest);
    }

    List<ProviderInfo> providers() {
        List<ProviderInfo> providers = new ArrayList<>();
        for (PackageParser.Provider provider : manifest.providers) {
            if (isEnabled(provider, provider.info)) providers.add(generate("generateProviderInfo", provider));
        }
        providers.sort(Comparator.comparingInt(provider -> -provider.initOrder));
        return providers;
    }

    private <T> T generate(String method, Object part) {
        T info =
                Reflect.call(PackageParser.class, method, part, GET_META_DATA | GET_URI_PERMISSION_PATTERNS, userState);
        placeData(info instanceof ComponentInfo component ? component.applicationInfo : (ApplicationInfo) info);
        return info;
    }

    private boolean isEnabled(PackageParser.Component<?> component, ComponentInfo info) {
        int state = getComponentEnabledSetting(component.getComponentName());
        return state == COMPONENT_ENABLED_STATE_DEFAULT ? info.enabled : state == COMPONENT_ENABLED_STATE_ENABLED;
    }

    public int getComponentEnabledSetting(ComponentName name) {
        return enabled.getOrDefault(name, COMPONENT_ENABLED_STATE_DEFAULT);
    }

    public void setComponentEnabledSetting(ComponentName name, int state) {
        enabled.put(name, state);
    }

    public PackageInfo getPackageInfo(String name, long flags) {
        if (!name().equals(name)) return OtherApps.packageInfo(name);
        PackageInfo info = Reflect.call(
                PackageParser.class, "generatePackageInfo", manifest, new int[0], (int) flags, installed, installed,
                phone.permissions.granted(), userState);
        placeData(info.applicationInfo);
        if ((flags & GET_SIGNATURES) != 0) info.signatures = new Signature[] {new Signature(name().getBytes())};
        return info;
    }

    public ApplicationInfo getApplicationInfo(String name) {
        PackageInfo other = OtherApps.packageInfo(name);
        return name().equals(name) ? application() : other == null ? null : other.applicationInfo;
    }

    public List<PackageInfo> getInstalledPackages(long flags) {
        List<PackageInfo> all = new ArrayList<>(List.of(getPackageInfo(name(), flags)));
        OtherApps.packageNames().forEach(name -> all.add(OtherApps.packageInfo(name)));
        return all;
    }

    public List<ApplicationInfo> getInstalledApplications() {
        return getInstalledPackages(0).stream()
                .map(info -> info.applicationInfo)
                .toList();
    }

    public ActivityInfo getActivityInfo(ComponentName name) {
        return name.getPackageName().equals(name())
                ? find(manifest.activities, name, "generateActivityInfo")
                : OtherApps.activityInfo(name);
    }

    public ActivityInfo getReceiverInfo(ComponentName name) {
        return find(manifest.receivers, name, "generateActivityInfo");
    }

    public ServiceInfo getServiceInfo(ComponentName name) {
        return find(manifest.services, name, "generateServiceInfo");
    }

    public ProviderInfo getProviderInfo(ComponentName name) {
        return find(manifest.providers, name, "generateProviderInfo");
    }

    private <T> T find(List<? extends PackageParser.Component<?>> components, ComponentName name, String generator) {
        for (PackageParser.Component<?> component : components) {
            if (component.getComponentName().equals(name)) return generate(generator, component);
        }
        return null;
    }

    public ProviderInfo resolveContentProvider(String authority) {
        for (ProviderInfo provider : providers()) {
            if (provider.authority != null
                    && List.of(provider.authority.split(";")).contains(authority)) return provider;
        }
        return Providers.systemInfo(authority);
    }

    public List<ResolveInfo> queryIntentActivities(Intent intent, String type, long flags) {
        List<ResolveInfo> found = query(manifest.activities, intent, type, (flags & MATCH_DEFAULT_ONLY) != 0);
        found.addAll(OtherApps.resolve(intent, type));
        return found;
    }

    public List<ResolveInfo> queryIntentActivityOptions(Intent[] specifics, Intent intent, String type, long flags) {
        return queryIntentActivities(intent, type, flags);
    }

    public ResolveInfo resolveIntent(Intent intent, String type, long flags) {
        return queryIntentActivities(intent, type, flags).stream().findFirst().orElse(null);
    }

    public List<ResolveInfo> queryIntentServices(Intent intent, String type) {
        return query(manifest.services, intent, type, false);
    }

    public ResolveInfo resolveService(Intent intent, String type) {
        return queryIntentServices(intent, type).stream().findFirst().orElse(null);
    }

    public List<ResolveInfo> queryIntentReceivers(Intent intent, String type) {
        return query(manifest.receivers, intent, type, false);
    }

    private List<ResolveInfo> query(
            List<? extends PackageParser.Component<?>> components, Intent intent, String type, boolean defaultOnly) {
        List<ResolveInfo> found = new ArrayList<>();
        if (intent.getComponent() == null
                && intent.getPackage() != null
                && !intent.getPackage().equals(name())) return found;
        for (PackageParser.Component<?> component : components) {
            boolean matches = component.getComponentName().equals(intent.getComponent());
            for (int i = 0; !matches && intent.getComponent() == null && i < component.intents.size(); i++) {
                IntentFilter filter = component.intents.get(i);
                matches =
                        matches(filter, intent, type) && (!defaultOnly || filter.hasCategory(Intent.CATEGORY_DEFAULT));
            }
            if (!matches || !isEnabled(component, Reflect.get(component, "info"))) continue;
            ResolveInfo info = new ResolveInfo();
            if (component instanceof PackageParser.Service) {
                info.serviceInfo = generate("generateServiceInfo", component);
            } else {
                info.activityInfo = generate("generateActivityInfo", component);
            }
            found.add(info);
        }
        return found;
    }

    static boolean matches(IntentFilter filter, Intent intent, String type) {
        boolean saysAnything = intent.getAction() != null || intent.getData() != null || type != null;
        return saysAnything
                && filter.match(
                                intent.getAction(), type, intent.getScheme(), intent.getData(), intent.getCategories(),
                                "")
                        >= 0;
    }

    public boolean hasSystemFeature(String name) {
        return FEATURES.contains(name);
    }

    public List<FeatureInfo> getSystemAvailableFeatures() {
        return FEATURES.stream()
                .sorted()
                .map(name -> Reflect.set(new FeatureInfo(), "name", name))
                .toList();
    }

    public String[] getPackagesForUid() {
        return new String[] {name()};
    }

    public String getNameForUid() {
        return name();
    }

    public int getPackageUid(String name) {
        return name().equals(name) ? UID : -1;
    }

    public String getInstallerPackageName() {
        return null;
    }

    public boolean isPackageAvailable(String name) {
        return getApplicationInfo(name) != null;
    }

    public String getPermissionControllerPackageName() {
        return OtherApps.PREFIX + "permissions";
    }
}
