/** Fills values from a seed and hashes their raw bits. Every NaN hashes alike, because a VM may vary its bits. */
final class Bits {
    private static final long ODD = 0x9e3779b97f4a7c15L;
    private static final double[] EDGES = {
        0.0, -0.0, 0.5, -0.5, 2.5, -1.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
        2147483648.0, -2147483649.0, 9223372036854775808.0, 0.49999999999999994, 1e-45, 3.4e38, 1e300,
    };

    private Bits() { }

    // The rotation keeps two flipped top bits from cancelling.
    public static long mix(long h, long value) { return (h << 7 | h >>> 57) * ODD + value; }
    public static long mix(long h, boolean value) { return mix(h, value ? 1L : 0L); }
    public static long mix(long h, float value) { return mix(h, (long) Float.floatToIntBits(value)); }
    public static long mix(long h, double value) { return mix(h, Double.doubleToLongBits(value)); }

    /** Small, near a power of two, or anything. */
    public static long whole(int seed) {
        long r = (seed * ODD ^ seed * ODD >>> 29) * ODD;
        switch ((int) (r >>> 61)) {
            case 0: return (1L << (r >>> 50 | 7)) + (r >> 40) % 2;
            case 1: return (r >> 45) % 3;
            case 2: case 3: return r >> 7 ^ r << 25;
            default: return (r >> 32) % 100;
        }
    }

    /** Mostly moderate, so that not all arithmetic ends in NaN. */
    public static double real(int seed) {
        long r = (seed * ODD ^ seed * ODD >>> 29) * ODD;
        return r >>> 61 == 0 ? EDGES[(int) (r >>> 40) & 15] : (r >> 32) % 1000 / 8.0;
    }

    public static String text(int seed) { return ((seed & 4) == 0 ? "ab" : "\u0100b") + (whole(seed) & 0xfff); }

    // Each element is the next state of a generator, shifted by as much as the state itself says.
    public static boolean[] fill(boolean[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = r < 0; }
        return a;
    }

    public static byte[] fill(byte[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (byte) (r >> 40); }
        a[(seed >>> 1) % a.length] = (byte) whole(seed);
        return a;
    }

    public static short[] fill(short[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (short) (r >> 40); }
        a[(seed >>> 1) % a.length] = (short) whole(seed);
        return a;
    }

    public static char[] fill(char[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (char) (r >> 40); }
        a[(seed >>> 1) % a.length] = (char) whole(seed);
        return a;
    }

    public static int[] fill(int[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (int) (r >> 32) >> (r >>> 25); }
        a[(seed >>> 1) % a.length] = (int) whole(seed);
        return a;
    }

    public static long[] fill(long[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = r >> (r >>> 30); }
        a[(seed >>> 1) % a.length] = whole(seed);
        return a;
    }

    public static float[] fill(float[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (r >> 52) / 8f; }
        a[(seed >>> 1) % a.length] = (float) real(seed);
        return a;
    }

    public static double[] fill(double[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (r >> 50) / 32.0; }
        a[(seed >>> 1) % a.length] = real(seed);
        return a;
    }

    public static <T> T[] fill(T[] rows, int seed) {
        for (Object row : rows) {
            seed += 31;
            if (row instanceof Object[]) fill((Object[]) row, seed * 7);
            if (row instanceof boolean[]) fill((boolean[]) row, seed);
            if (row instanceof byte[]) fill((byte[]) row, seed);
            if (row instanceof short[]) fill((short[]) row, seed);
            if (row instanceof char[]) fill((char[]) row, seed);
            if (row instanceof int[]) fill((int[]) row, seed);
            if (row instanceof long[]) fill((long[]) row, seed);
            if (row instanceof float[]) fill((float[]) row, seed);
            if (row instanceof double[]) fill((double[]) row, seed);
        }
        return rows;
    }

    /** Of an array, a string, or the kind of an exception. */
    public static long hash(long h, Object value) {
        if (value instanceof Object[]) for (Object e : (Object[]) value) h = hash(h, e);
        if (value instanceof boolean[]) for (boolean e : (boolean[]) value) h = mix(h, e);
        if (value instanceof byte[]) for (byte e : (byte[]) value) h = mix(h, e);
        if (value instanceof short[]) for (short e : (short[]) value) h = mix(h, e);
        if (value instanceof char[]) for (char e : (char[]) value) h = mix(h, e);
        if (value instanceof int[]) for (int e : (int[]) value) h = mix(h, e);
        if (value instanceof long[]) for (long e : (long[]) value) h = mix(h, e);
        if (value instanceof float[]) for (float e : (float[]) value) h = mix(h, e);
        if (value instanceof double[]) for (double e : (double[]) value) h = mix(h, e);
        if (value instanceof String) h = hash(h, ((String) value).toCharArray());
        if (value instanceof ArithmeticException) h += 1;
        if (value instanceof IndexOutOfBoundsException) h += 2;
        if (value instanceof NullPointerException) h += 3;
        return mix(h, value == null);
    }
}
