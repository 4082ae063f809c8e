package android.os;

/** What the agent uses of this class of Android's. */
public class Binder implements IBinder {
    public static native int getCallingPid();
    public native void attachInterface(IInterface owner, String descriptor);
    public native String getInterfaceDescriptor();
    public native boolean pingBinder();
    public native boolean transact(int code, Parcel data, Parcel reply, int flags);
    protected native boolean onTransact(int code, Parcel data, Parcel reply, int flags);
}
