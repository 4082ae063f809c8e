package drover.service;

import android.os.IBinder;
import android.os.Parcel;
import android.os.RemoteException;
import android.os.ServiceManager;
import android.system.Os;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells of the device's services, in lines of words. */
final class Discovery {
    /** Newer releases of libbinder answer it with their process id. */
    private static final int DEBUG_PID_TRANSACTION = '_' << 24 | 'P' << 16 | 'I' << 8 | 'D';
    private static final String[] KERNEL_LOGS =
            {"/dev/binderfs/binder_logs/transaction_log", "/sys/kernel/debug/binder/transaction_log"};

    private Discovery() { }

    static String names() {
        StringBuilder lines = new StringBuilder();
        for (String name : ServiceManager.listServices()) {
            lines.append(name).append('\n');
        }
        return lines.toString();
    }

    /** Empty for a service that cannot be reached. */
    static String describe(String name) {
        StringBuilder lines = new StringBuilder();
        try {
            IBinder binder = ServiceManager.checkService(name);
            String descriptor = binder == null ? null : binder.getInterfaceDescriptor();
            if (descriptor == null) {
                return "";
            }
            int pid = pid(binder);
            lines.append("interface " + descriptor + "\nprocess " + read("/proc/" + pid + "/cmdline").split("\0")[0]);
            Types.named(descriptor + "$Stub");
            TreeSet<String> methods = new TreeSet<>();
            for (Method method : Types.named(descriptor).getDeclaredMethods()) {
                if (Modifier.isAbstract(method.getModifiers()) && !method.getName().equals("asBinder")) {
                    methods.add(Types.name(method.getGenericReturnType()) + " " + Types.line(method));
                }
            }
            lines.append("\njava");
            for (String method : methods) {
                lines.append("\nmethod ").append(method);
            }
        } catch (ClassNotFoundException | LinkageError | RemoteException | RuntimeException notJava) {
            return lines.toString();
        }
        return lines.toString();
    }

    /** 0 if neither the service nor the kernel tells. */
    static int pid(IBinder binder) {
        Parcel data = Parcel.obtain();
        Parcel reply = Parcel.obtain();
        try {
            int pid = binder.transact(DEBUG_PID_TRANSACTION, data, reply, 0) ? reply.readInt() : 0;
            return pid > 0 ? pid : pidOfPing(binder);
        } catch (RemoteException | RuntimeException unknown) {
            return pidOfPing(binder);
        } finally {
            data.recycle();
            reply.recycle();
        }
    }

    /** The kernel logs the last 32 transactions of the whole device, so ours may be gone at the first try. */
    private static int pidOfPing(IBinder binder) {
        Pattern ours = Pattern.compile("call +from " + Os.getpid() + ":\\d+ to (\\d+):");
        int pid = 0;
        for (int i = 0; i < 10 && pid == 0 && binder.pingBinder(); i++) {
            for (Matcher entry = ours.matcher(read(KERNEL_LOGS[i % KERNEL_LOGS.length])); entry.find(); ) {
                pid = Integer.parseInt(entry.group(1));
            }
        }
        return pid;
    }

    private static String read(String path) {
        try (InputStream in = new FileInputStream(path)) {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            byte[] piece = new byte[4096];
            for (int length; (length = in.read(piece)) > 0; ) {
                text.write(piece, 0, length);
            }
            return text.toString("UTF-8");
        } catch (IOException missing) {
            return "";
        }
    }
}
