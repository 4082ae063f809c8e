import java.lang.reflect.Field;

/** Passes, varies or crashes on request, to show that a target's verdicts can be trusted. */
public final class Proof {
    private Proof() { }

    static long square(int n) {
        return (long) n * n;
    }

    public static long run(int request) throws ReflectiveOperationException {
        if (request == 2) {
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            Field instance = unsafe.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            unsafe.getMethod("putLong", long.class, long.class).invoke(instance.get(null), 0L, 0L);
        }
        return request == 1 ? System.nanoTime() : square(request + 7);
    }
}
