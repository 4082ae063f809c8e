package android.os;

/** What the agent uses of this class of Android's. */
public interface IInterface { }
