package standin;

import android.os.DeadObjectException;
import android.os.IBinder;
import android.os.IInterface;
import android.os.Parcel;
import android.os.RemoteException;
import android.os.ResultReceiver;
import android.os.ShellCallback;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;

/** A binder of another process. */
final class Remote implements IBinder {
    final long address;
    private final int port;
    private final int number;
    private Socket socket;
    private DataInputStream in;
    private volatile boolean isDead;

    Remote(long address, int port, int number) {
        this.address = address;
        this.port = port;
        this.number = number;
    }

    @Override
    public synchronized boolean transact(int code, Parcel data, Parcel reply, int flags) throws RemoteException {
        try {
            if (socket == null) {
                socket = new Socket(Proxy.NO_PROXY);
                socket.connect(new InetSocketAddress("127.0.0.1", port));
                socket.setTcpNoDelay(true);
                in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            }
            Transport.send(socket, data, number, code, Transport.PID);
            Transport.receive(in, reply == null ? data : reply);
            return true;
        } catch (IOException gone) {
            isDead = true;
            try (Socket broken = socket) {
                throw new DeadObjectException(broken.toString());
            } catch (IOException unclosed) {
                throw new DeadObjectException();
            }
        }
    }

    private String ask(int code) throws RemoteException {
        Parcel parcel = Parcel.obtain();
        try {
            transact(code, parcel, parcel, 0);
            return parcel.readString();
        } finally {
            parcel.recycle();
        }
    }

    @Override
    public String getInterfaceDescriptor() throws RemoteException {
        return ask(INTERFACE_TRANSACTION);
    }

    @Override
    public boolean pingBinder() {
        try {
            return !isDead && ask(PING_TRANSACTION) != null;
        } catch (RemoteException gone) {
            return false;
        }
    }

    @Override
    public boolean isBinderAlive() {
        return !isDead;
    }

    @Override
    public IInterface queryLocalInterface(String descriptor) {
        return null;
    }

    @Override
    public void dump(FileDescriptor out, String[] arguments) { }

    @Override
    public void dumpAsync(FileDescriptor out, String[] arguments) { }

    @Override
    public void shellCommand(FileDescriptor in, FileDescriptor out, FileDescriptor errors, String[] arguments,
            ShellCallback callback, ResultReceiver result) { }

    @Override
    public void linkToDeath(DeathRecipient recipient, int flags) { }

    @Override
    public boolean unlinkToDeath(DeathRecipient recipient, int flags) {
        return true;
    }
}
