package sun.hotspot;

import java.lang.reflect.Executable;

/** The few of HotSpot's testing natives that a schedule needs. The VM binds them by this class's name. */
public final class WhiteBox {
    private static native void registerNatives();

    static {
        registerNatives();
    }

    public WhiteBox() { }

    public native boolean enqueueMethodForCompilation0(Executable method, int level, int entryBci);

    public native int getMethodCompilationLevel0(Executable method, boolean osr);

    public native int deoptimizeMethod0(Executable method, boolean osr);

    public native Long getIntxVMFlag(String name);

    public native void setIntxVMFlag(String name, long value);

    public native Boolean getBooleanVMFlag(String name);
}
