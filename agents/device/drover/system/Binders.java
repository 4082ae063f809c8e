package drover.system;

import android.content.pm.ParceledListSlice;
import android.os.*;
import drover.kernel.Hook.*;
import drover.process.*;
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import org.robolectric.shadows.ShadowServiceManager;

/** Answers the framework's calls of system services: by one of the phone's servers, or else with nothing. */
public final class Binders {
    /**
     * Marks a server, with the AIDL interfaces that it has a part of. Its public methods take those of a call's
     * arguments that they care for, in order, so that one fits every Android version.
     */
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Serves {
        String[] value();
    }

    private record Route(int server, Method method, int[] positions) {}

    private static final Set<String> ROBOLECTRICS =
            Set.of("bluetooth", "bluetooth_manager", "media_router", "launcherapps");
    /** Services that a phone need not have. */
    private static final Set<String> ABSENT = Set.of("autofill", "content_capture", "textclassification");

    private static final Map<Method, Optional<Route>> ROUTES = new ConcurrentHashMap<>();
    private static final Map<String, IInterface> PROXIES = new ConcurrentHashMap<>();
    private static final IBinder ANY = new Binder() {
        @Override
        public IInterface queryLocalInterface(String descriptor) {
            // Modules that are renamed inside the platform keep their descriptors.
            for (String prefix : List.of("", "android.net.connectivity.")) {
                if (Binders.class.getResource("/" + (prefix + descriptor).replace('.', '/') + ".class") != null) {
                    return proxy(Reflect.type(prefix + descriptor));
                }
            }
            return null;
        }
    };

    private Binders() {}

    @Replaces({
        "android.os.ServiceManager.getService", "android.os.ServiceManager.checkService",
        "android.os.ServiceManager.waitForService", "android.os.ServiceManager.waitForDeclaredService"
    })
    public static IBinder service(String name) {
        if (ABSENT.contains(name)) return null;
        return ROBOLECTRICS.contains(name) ? Reflect.call(ShadowServiceManager.class, "getService", name) : ANY;
    }

    static IInterface proxy(Class<?> face) {
        return PROXIES.computeIfAbsent(face.getName(), name -> (IInterface)
                Proxy.newProxyInstance(Binders.class.getClassLoader(), new Class<?>[] {face}, Binders::answer));
    }

    private static Object answer(Object proxy, Method call, Object[] arguments) {
        if (call.getDeclaringClass() == Object.class) return Reflect.invoke(call, ANY, arguments);
        Phone phone = Phone.current();
        // Reading the manifest comes before there is a phone.
        Route route = phone == null
                ? null
                : ROUTES.computeIfAbsent(call, absent -> route(phone.servers, call))
                        .orElse(null);
        if (route == null) return nothing(call);
        Object[] taken = new Object[route.positions.length];
        for (int i = 0; i < taken.length; i++) taken[i] = arguments[route.positions[i]];
        Object result;
        synchronized (phone) {
            result = Reflect.invoke(route.method, phone.servers.get(route.server), taken);
        }
        if (result instanceof List<?> list && call.getReturnType() == ParceledListSlice.class) return slice(list);
        return result == null ? Reflect.zero(call.getReturnType()) : result;
    }

    private static Optional<Route> route(List<Object> servers, Method call) {
        String name = call.getName().replaceAll("(WithFeature|AsUser|Instance|ForUser)+$", "");
        for (int server = 0; server < servers.size(); server++) {
            Class<?> type = servers.get(server).getClass();
            if (!List.of(type.getAnnotation(Serves.class).value())
                    .contains(call.getDeclaringClass().getSimpleName())) continue;
            Method[] methods = type.getMethods();
            Arrays.sort(methods, Comparator.comparingInt(method -> -method.getParameterCount()));
            for (Method method : methods) {
                int[] positions = method.getName().equals(name) ? positions(method, call) : null;
                if (positions != null) return Optional.of(new Route(server, method, positions));
            }
        }
        return Optional.empty();
    }

    private static int[] positions(Method method, Method call) {
        Class<?>[] wants = method.getParameterTypes();
        Class<?>[] has = call.getParameterTypes();
        int[] positions = new int[wants.length];
        int taken = 0;
        for (int i = 0; i < has.length && taken < wants.length; i++) {
            if (wants[taken].isAssignableFrom(has[i]) || wants[taken] == long.class && has[i] == int.class) {
                positions[taken++] = i;
            }
        }
        return taken == wants.length ? positions : null;
    }

    private static Object nothing(Method call) {
        Class<?> type = call.getReturnType();
        if (type == IBinder.class) return ANY;
        if (type.isPrimitive()) return Reflect.zero(type);
        if (IInterface.class.isAssignableFrom(type)) return proxy(type);
        Faked.note("system service", call.getDeclaringClass().getSimpleName() + "." + call.getName());
        if (type.isArray()) return Array.newInstance(type.getComponentType(), 0);
        if (type == List.class) return new ArrayList<>();
        if (type == Map.class) return new HashMap<>();
        if (type == Bundle.class) return new Bundle();
        return type == ParceledListSlice.class ? slice(List.of()) : null;
    }

    @SuppressWarnings("unchecked")
    static ParceledListSlice<?> slice(List<?> list) {
        return new ParceledListSlice<>(new ArrayList<>((List<Parcelable>) list));
    }

    /** What crosses to the system and back is a copy, and fails as it would there if it cannot be written. */
    static <T extends Parcelable> T copy(T value, Parcelable.Creator<T> creator) {
        if (value == null) return null;
        Parcel parcel = Parcel.obtain();
        value.writeToParcel(parcel, 0);
        parcel.setDataPosition(0);
        T copy = creator.createFromParcel(parcel);
        parcel.recycle();
        return copy;
    }

    static android.content.Intent copy(android.content.Intent intent) {
        return copy(intent, android.content.Intent.CREATOR);
    }
}
