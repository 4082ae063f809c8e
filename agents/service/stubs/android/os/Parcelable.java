package android.os;

/** What the agent uses of this class of Android's. */
public interface Parcelable {
    void writeToParcel(Parcel parcel, int flags);

    interface Creator<T> {
        T createFromParcel(Parcel parcel);
    }
}
