/** Constant handles on the elements of arrays, and on wider values inside an array of bytes. */
class Handles {
    static final java.lang.invoke.VarHandle BYTE = element(byte[].class), INT = element(int[].class),
        LONG = element(long[].class), SHORT_IN_BYTES = view(short[].class, false),
        INT_IN_BYTES = view(int[].class, false), BIG_INT_IN_BYTES = view(int[].class, true),
        LONG_IN_BYTES = view(long[].class, false);

    static java.lang.invoke.VarHandle element(Class<?> array) {
        return java.lang.invoke.MethodHandles.arrayElementVarHandle(array);
    }

    static java.lang.invoke.VarHandle view(Class<?> array, boolean isBig) {
        return java.lang.invoke.MethodHandles.byteArrayViewVarHandle(
            array, isBig ? java.nio.ByteOrder.BIG_ENDIAN : java.nio.ByteOrder.LITTLE_ENDIAN);
    }
}
