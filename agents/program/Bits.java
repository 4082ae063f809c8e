/** Fills values from a seed and hashes their raw bits. Every NaN hashes alike, because a VM may vary its bits. */
final class Bits {
    private static final long ODD = 0x9e3779b97f4a7c15L;
    private static final double[] EDGES = {
        0.0, -0.0, 0.5, -0.5, 2.5, -1.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
        2147483648.0, -2147483649.0, 9223372036854775808.0, 0.49999999999999994, 1e-45, 3.4e38, 1e300,
    };
    private static final String TEXT = "abaababaabaababaababaabaababaabaababaababaabaababaab1abaabaababaababaabaab"
        + "\u00e9abaabaababaabab\u0100abaababaabaababaababa\u0161abaababaabaab1baababaabaababaab";

    /** They never change, but no compiler knows that. */
    public static boolean never;
    private static long zero;

    private Bits() { }

    // The rotation keeps two flipped top bits from cancelling.
    public static long mix(long h, long value) { return (h << 7 | h >>> 57) * ODD + value; }
    public static long mix(long h, boolean value) { return mix(h, value ? 1L : 0L); }
    public static long mix(long h, float value) { return mix(h, (long) Float.floatToIntBits(value)); }
    public static long mix(long h, double value) { return mix(h, Double.doubleToLongBits(value)); }

    public static int hide(int value) { return value ^ (int) zero; }
    public static long hide(long value) { return value ^ zero; }

    /** Small, next to a power of two, or anything. */
    public static long whole(int seed) {
        long r = (seed * ODD ^ seed * ODD >>> 29) * ODD, signed = r << 16 >> 32;
        switch ((int) (r >>> 61)) {
            case 0: return (1L << (r >>> 50 | 7)) + signed % 2;
            case 1: return ((signed >> 31 | 1) << (r >>> 50)) + (r << 24 >> 40) % 2;
            case 2: return r >> 7 ^ r << 25;
            case 3: return (r >> 7 ^ r << 25) >> (r >>> 50);
            case 4: return signed % 3;
            default: return signed % 100;
        }
    }

    /** Half of the time, at most one away from a, b or c. */
    public static long near(int seed, long a, long b, long c) {
        long r = (seed * ODD ^ seed * ODD >>> 31) * ODD, which = (r >>> 20) % 3;
        return r < 0 ? whole(seed) : (which == 0 ? a : which == 1 ? b : c) + (r >>> 40) % 3 - 1;
    }

    /** Mostly moderate, so that not all arithmetic ends in NaN. */
    public static double real(int seed) {
        long r = (seed * ODD ^ seed * ODD >>> 29) * ODD;
        return r >>> 61 == 0 ? edge(seed) : (r >> 32) % 1000 / 8.0;
    }

    public static double edge(int seed) {
        long r = (seed * ODD ^ seed * ODD >>> 31) * ODD;
        return r < 0 ? EDGES[(int) (r >>> 40) & 15] : whole(seed) / (double) (1 << (r >>> 40) % 3);
    }

    /** Of one or two bytes a character, and often equal to a part of another. */
    public static String text(int seed) {
        long r = (seed * ODD ^ seed * ODD >>> 31) * ODD;
        int start = (int) (r >>> 58);
        return TEXT.substring(start, start + (int) ((r >>> 20) % ((r & 1 << 19) == 0 ? 8 : 72)));
    }

    /** How far apart an array's odd values are. In half of all arrays there is one. */
    private static int gap(int seed, int length) { return (seed & 2) == 0 ? 5 : length; }

    // Each element is the next state of a generator, shifted by as much as the state itself says.
    public static boolean[] fill(boolean[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = r < 0; }
        return a;
    }

    public static byte[] fill(byte[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (byte) (r >> 40); }
        for (int i = seed & 3; i < a.length; i += gap(seed, a.length)) a[i] = (byte) whole(seed + i);
        return a;
    }

    public static short[] fill(short[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (short) (r >> 40); }
        for (int i = seed & 3; i < a.length; i += gap(seed, a.length)) a[i] = (short) whole(seed + i);
        return a;
    }

    public static char[] fill(char[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (char) (r >> 40); }
        for (int i = seed & 3; i < a.length; i += gap(seed, a.length)) a[i] = (char) whole(seed + i);
        return a;
    }

    public static int[] fill(int[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (int) (r >> 32) >> (r >>> 25); }
        for (int i = seed & 3; i < a.length; i += gap(seed, a.length)) a[i] = (int) whole(seed + i);
        return a;
    }

    public static long[] fill(long[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = r >> (r >>> 30); }
        for (int i = seed & 3; i < a.length; i += gap(seed, a.length)) a[i] = whole(seed + i);
        return a;
    }

    public static float[] fill(float[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (r >> 52) / 8f; }
        for (int i = seed & 3; i < a.length; i += gap(seed, a.length)) a[i] = (float) edge(seed + i);
        return a;
    }

    public static double[] fill(double[] a, int seed) {
        long r = seed;
        for (int i = 0; i < a.length; i++) { r = r * ODD + 1; a[i] = (r >> 50) / 32.0; }
        for (int i = seed & 3; i < a.length; i += gap(seed, a.length)) a[i] = edge(seed + i);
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

    /** Of an array, a string, or the kind of an exception. A call for each integer would triple an interpreter's time. */
    public static long hash(long h, Object value) {
        if (value instanceof Object[]) for (Object e : (Object[]) value) h = hash(h, e);
        if (value instanceof boolean[]) for (boolean e : (boolean[]) value) h = mix(h, e);
        if (value instanceof byte[]) for (byte e : (byte[]) value) h = (h << 7 | h >>> 57) * ODD + e;
        if (value instanceof short[]) for (short e : (short[]) value) h = (h << 7 | h >>> 57) * ODD + e;
        if (value instanceof char[]) for (char e : (char[]) value) h = (h << 7 | h >>> 57) * ODD + e;
        if (value instanceof int[]) for (int e : (int[]) value) h = (h << 7 | h >>> 57) * ODD + e;
        if (value instanceof long[]) for (long e : (long[]) value) h = (h << 7 | h >>> 57) * ODD + e;
        if (value instanceof float[]) for (float e : (float[]) value) h = mix(h, e);
        if (value instanceof double[]) for (double e : (double[]) value) h = mix(h, e);
        if (value instanceof String) h = hash(h, ((String) value).toCharArray());
        if (value instanceof ArithmeticException) h += 1;
        if (value instanceof IndexOutOfBoundsException) h += 2;
        if (value instanceof NullPointerException) h += 3;
        return mix(h, value == null);
    }
}
