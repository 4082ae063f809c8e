package drover.service;

import android.os.IBinder;
import android.os.Parcel;
import android.os.Parcelable;
import android.os.RemoteException;
import android.os.ServiceManager;
import android.system.Os;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.Buffer;
import java.nio.ByteBuffer;

/** The service under test, called through its own stub's proxy. This stands between that proxy and the binder. */
final class Target implements InvocationHandler {
    private static final int RETURNED = 0;
    private static final int THREW = 1;
    private static final int NOT_BUILT = 2;
    private static final int DIED = 3;
    private static final int POLL_MILLIS = 25;

    private final Values values = new Values();
    private IBinder binder;
    private Object service;
    private ByteBuffer trace;
    private int calls = (int) System.nanoTime();
    private boolean isForReal;
    private boolean wasSent;

    /** Waits for the service to answer, and says whether it does. */
    boolean open(String name, int millis) throws ReflectiveOperationException, InterruptedException {
        service = null;
        trace = null;
        values.results.clear();
        for (int waited = 0; ; waited += POLL_MILLIS) {
            try {
                binder = ServiceManager.checkService(name);
                if (binder != null && binder.pingBinder()) {
                    ClassLoader loader = Target.class.getClassLoader();
                    Object between = Proxy.newProxyInstance(loader, new Class<?>[] {IBinder.class}, this);
                    Class<?> stub = Types.named(binder.getInterfaceDescriptor() + "$Stub");
                    service = stub.getMethod("asInterface", IBinder.class).invoke(null, between);
                    return true;
                }
            } catch (RemoteException dying) {
                binder = null;
            }
            if (waited >= millis) {
                return false;
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    /** -1 if the service is not there. */
    int pid() {
        return service == null ? -1 : Discovery.pid(binder);
    }

    /** Starts to collect traces, and returns the id of the process that writes them. */
    int trace() throws IOException {
        trace = Trace.map().putInt(Trace.CALL, 0).putInt(Trace.AGENT, Os.getpid());
        return trace.getInt(Trace.HOST);
    }

    boolean survives(int millis) throws InterruptedException {
        for (int waited = 0; waited < millis && binder.pingBinder(); waited += POLL_MILLIS) {
            Thread.sleep(POLL_MILLIS);
        }
        return binder.pingBinder();
    }

    /** Why the value cannot be built and put in a parcel, which is empty if it can. */
    String tryValue(ByteBuffer request) {
        Parcel parcel = Parcel.obtain();
        try {
            Object value = values.read(request);
            if (value instanceof Parcelable) {
                ((Parcelable) value).writeToParcel(parcel, 0);
            }
            return value == null ? "null" : "";
        } catch (ReflectiveOperationException | RuntimeException | Error refused) {
            return cause(refused).toString();
        } finally {
            parcel.recycle();
        }
    }

    /** A call that is not for real ends once its arguments are in the parcel. */
    void call(ByteBuffer request, DataOutputStream reply, boolean isForReal) throws IOException {
        this.isForReal = isForReal;
        wasSent = false;
        if (trace != null) {
            trace.putInt(Trace.END, Trace.RECORDS).putInt(Trace.CALL, ++calls == 0 ? ++calls : calls);
        }
        Object result = null;
        try {
            Method method = (Method) values.member(Agent.text(request));
            result = method.invoke(service, values.arguments(request));
            values.results.put(method.getName(), result);
            reply.write(RETURNED);
            Agent.write(reply, "");
        } catch (ReflectiveOperationException | RuntimeException | Error thrown) {
            boolean isDead = cause(thrown) instanceof RemoteException && isForReal && !binder.pingBinder();
            reply.write(!wasSent ? NOT_BUILT : isDead ? DIED : THREW);
            Agent.write(reply, wasSent ? cause(thrown).getClass().getName() : cause(thrown).toString());
        }
        Results.write(result, reply);
        if (trace != null) {
            byte[] records = new byte[trace.putInt(Trace.CALL, 0).getInt(Trace.END) - Trace.RECORDS];
            ((Buffer) trace).position(Trace.RECORDS);
            trace.get(records);
            reply.write(records);
        }
    }

    private static Throwable cause(Throwable thrown) {
        return thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (!method.getName().equals("transact")) {
            return method.getName().equals("queryLocalInterface") ? null : method.invoke(binder, arguments);
        }
        wasSent = true;
        Parcel reply = arguments[2] == null ? Parcel.obtain() : (Parcel) arguments[2];
        try {
            // A one-way call is waited for like any other, or its trace and its failure would go to the next.
            int flags = (Integer) arguments[3] & ~IBinder.FLAG_ONEWAY;
            return !isForReal || binder.transact((Integer) arguments[0], (Parcel) arguments[1], reply, flags);
        } finally {
            if (reply != arguments[2]) {
                reply.recycle();
            }
        }
    }
}
