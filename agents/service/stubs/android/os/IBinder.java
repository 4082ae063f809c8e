package android.os;

/** What the agent uses of this class of Android's. */
public interface IBinder {
    int FLAG_ONEWAY = 1;
    int INTERFACE_TRANSACTION = 0x5f4e5446;

    String getInterfaceDescriptor() throws RemoteException;
    boolean pingBinder();
    boolean transact(int code, Parcel data, Parcel reply, int flags) throws RemoteException;
}
