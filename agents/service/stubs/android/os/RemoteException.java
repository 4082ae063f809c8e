package android.os;

/** What the agent uses of this class of Android's. */
public class RemoteException extends Exception {
    private static final long serialVersionUID = 1;
}
