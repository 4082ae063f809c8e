package drover.service;

import android.os.Binder;
import android.os.Parcel;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;

/** A binder that a service may keep and call. It answers every call with success, and zeroes for any result. */
final class Callback extends Binder implements InvocationHandler {
    /** The same number gives the same binder, so that one call can take back what another has registered. */
    private static final Map<String, Object> MADE = new HashMap<>();

    private Callback() { }

    /** The type is IBinder or an AIDL interface. */
    static Object of(Class<?> type, int number) {
        String key = type.getName() + number;
        if (!MADE.containsKey(key)) {
            Callback binder = new Callback();
            binder.attachInterface(null, type.getName());
            ClassLoader loader = Callback.class.getClassLoader();
            Class<?>[] types = {type};
            MADE.put(key, type.isInstance(binder) ? binder : Proxy.newProxyInstance(loader, types, binder));
        }
        return MADE.get(key);
    }

    @Override
    protected boolean onTransact(int code, Parcel data, Parcel reply, int flags) {
        if (reply != null && code == INTERFACE_TRANSACTION) {
            reply.writeString(getInterfaceDescriptor());
        } else if (reply != null) {
            reply.writeNoException();
        }
        return true;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws ReflectiveOperationException {
        if (method.getDeclaringClass() == Object.class) {
            return method.invoke(this, arguments);
        }
        return method.getName().equals("asBinder") ? this : null;
    }
}
