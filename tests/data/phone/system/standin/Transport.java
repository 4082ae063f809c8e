package standin;

import android.os.IBinder;
import android.os.Parcel;
import android.os.RemoteException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Stands in for the binder driver, over loopback. A binder's address is its process's port and its number there. */
public final class Transport extends Thread {
    static final int PID = ownPid();
    static final ThreadLocal<int[]> CALLER = new ThreadLocal<int[]>() {
        @Override
        protected int[] initialValue() {
            return new int[] {PID};
        }
    };
    private static final int DEBUG_PID_TRANSACTION = '_' << 24 | 'P' << 16 | 'I' << 8 | 'D';
    private static final List<IBinder> LOCAL = new ArrayList<>();
    private static final Map<Long, Remote> REMOTE = new HashMap<>();
    private static ServerSocket server;

    /** Each thread takes one connection, and leaves the next to another. */
    private Transport() {
        super("Binder:" + PID);
        setDaemon(true);
    }

    private static int ownPid() {
        try {
            return Integer.parseInt(new File("/proc/self").getCanonicalFile().getName());
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public static synchronized long addressOf(IBinder binder) {
        if (binder == null || binder instanceof Remote) {
            return binder == null ? 0 : ((Remote) binder).address;
        }
        try {
            if (server == null) {
                server = new ServerSocket(0, 50, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
                new Transport().start();
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        if (!LOCAL.contains(binder)) {
            LOCAL.add(binder);
        }
        return -((long) server.getLocalPort() << 32 | LOCAL.indexOf(binder));
    }

    /** Null for most numbers that are no address. */
    public static synchronized IBinder binderAt(long address) {
        long port = -address >> 32;
        int number = (int) -address;
        if (port < 1024 || port > 0xffff || number < 0 || number > 0xffff) {
            return null;
        } else if (server != null && port == server.getLocalPort()) {
            return LOCAL.get(number);
        } else if (!REMOTE.containsKey(address) || !REMOTE.get(address).isBinderAlive()) {
            REMOTE.put(address, new Remote(address, (int) port, number));
        }
        return REMOTE.get(address);
    }

    @Override
    public void run() {
        try (Socket socket = server.accept()) {
            new Transport().start();
            socket.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            while (true) {
                IBinder binder = binderAt(-((long) server.getLocalPort() << 32 | in.readInt()));
                int code = in.readInt();
                CALLER.get()[0] = in.readInt();
                Parcel data = Parcel.obtain();
                Parcel reply = Parcel.obtain();
                receive(in, data);
                transact(binder, code, data, reply);
                send(socket, reply);
                data.recycle();
                reply.recycle();
            }
        } catch (IOException gone) {
            return;
        }
    }

    /** As on Android, an exception goes back to the caller or is dropped, and an error ends the process. */
    private static void transact(IBinder binder, int code, Parcel data, Parcel reply) {
        try {
            if (code == DEBUG_PID_TRANSACTION) {
                reply.writeInt(PID);
            } else if (code != IBinder.PING_TRANSACTION) {
                binder.transact(code, data, reply, 0);
            }
        } catch (SecurityException | IllegalArgumentException | IllegalStateException | NullPointerException
                | UnsupportedOperationException refusal) {
            reply.setDataPosition(0);
            reply.writeException(refusal);
        } catch (RemoteException | RuntimeException dropped) {
            reply.unmarshall(new byte[0], 0, 0);
        }
    }

    static void send(Socket socket, Parcel parcel, int... header) throws IOException {
        byte[] bytes = parcel.marshall();
        ByteBuffer message = ByteBuffer.allocate(4 * header.length + 4 + bytes.length);
        for (int word : header) {
            message.putInt(word);
        }
        socket.getOutputStream().write(message.putInt(bytes.length).put(bytes).array());
    }

    static void receive(DataInputStream in, Parcel parcel) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        parcel.unmarshall(bytes, 0, bytes.length);
        parcel.setDataPosition(0);
    }
}
