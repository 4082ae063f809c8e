package drover.process;

import drover.kernel.Hook.*;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.*;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.*;
import org.robolectric.config.ConfigurationRegistry;
import org.robolectric.util.PerfStatsCollector.ThrowingSupplier;
import org.robolectric.util.reflector.Reflector;

/** What Robolectric's shadows expect of its test runner. They give us resources, graphics, SQLite and parcels. */
public final class Robolectric {
    private static final ClassValue<List<Field>> INJECTED = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> shadow) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> type = shadow; type != null; type = type.getSuperclass()) {
                for (Field field : type.getDeclaredFields()) {
                    boolean isInjected = field.isAnnotationPresent(RealObject.class)
                            || field.isAnnotationPresent(ReflectorObject.class);
                    if (isInjected && field.trySetAccessible()) fields.add(field);
                }
            }
            return fields;
        }
    };

    private Robolectric() {}

    @SuppressWarnings("deprecation") // The shadows still ask for the SQLite mode.
    public static void configure(int sdk) {
        Reflect.set(RuntimeEnvironment.class, "apiLevel", sdk);
        ConfigurationRegistry.instance = new ConfigurationRegistry(Map.of(
                LooperMode.Mode.class, LooperMode.Mode.PAUSED, GraphicsMode.Mode.class, GraphicsMode.Mode.NATIVE,
                SQLiteMode.Mode.class, SQLiteMode.Mode.NATIVE, ResourcesMode.Mode.class, ResourcesMode.Mode.BINARY));
    }

    /** `unpacked` has the native runtime's files, which Robolectric would extract at every start. */
    @SuppressWarnings("restricted")
    public static void start(int sdk, Path androidJar, Path unpacked) {
        configure(sdk);
        RuntimeEnvironment.setAndroidFrameworkJarPath(androidJar);
        RuntimeEnvironment.setCompileTimeSystemResources(() -> androidJar);
        System.setProperty("robolectric.nativeruntime.fontdir", unpacked.resolve("fonts") + "/");
        System.setProperty("hyphen.data.dir", unpacked.resolve("hyphen-data").toString());
        System.setProperty("icu.data.path", unpacked.resolve("icu/icudt68l.dat").toString());
        System.setProperty("icu.locale.default", "en-US");
        System.load(unpacked.resolve("librobolectric-nativeruntime.so").toString());
        android.text.Hyphenator.init();
    }

    /** An object's shadow: the one that it has, or else a new one. */
    public static Object shadow(Object real, Object existing, Class<?> type) throws ReflectiveOperationException {
        if (existing != null) return existing;
        Object shadow = type.getConstructor().newInstance();
        for (Field field : INJECTED.get(type)) {
            field.set(
                    shadow,
                    field.isAnnotationPresent(RealObject.class) ? real : Reflector.reflector(field.getType(), real));
        }
        return shadow;
    }

    @Replaces({
        "org.robolectric.nativeruntime.DefaultNativeRuntimeLoader.injectAndLoad",
        "org.robolectric.util.PerfStatsCollector.incrementCount", "org.robolectric.RuntimeEnvironment.setTempDirectory"
    })
    public static void skip() {}

    @Replaces("org.robolectric.util.PerfStatsCollector.measure")
    public static Object measure(ThrowingSupplier<?, ?> work) throws Exception {
        return work.get();
    }

    @Replaces("org.robolectric.RuntimeEnvironment.getApplication")
    public static android.app.Application application() {
        return android.app.ActivityThread.currentApplication();
    }
}
