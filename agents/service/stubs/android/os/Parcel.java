package android.os;

/** What the agent uses of this class of Android's. */
public final class Parcel {
    public static native Parcel obtain();
    public native void recycle();
    public native int readInt();
    public native void setDataPosition(int position);
    public native void writeNoException();
    public native void writeString(String text);
}
