package drover.kernel;

import drover.kernel.Hook.Before;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

/**
 * Initialises the app's classes once in each process, at their first use, as a VM does. The classes themselves stay
 * loaded and compiled from one process to the next, which is most of what makes a restart quick.
 */
public final class AppStatics {
    /** What the converter calls the method that zeroes a class's static fields and then runs its initialiser. */
    public static final String INITIALISER = "$clinit";
    public static final int MAX_CLASSES = 1 << 19;

    private static final boolean[] READY = new boolean[MAX_CLASSES];
    private static final Map<String, Integer> NUMBERS = new HashMap<>();
    /** The thread that is initialising a class, or the error that it ended in. */
    private static final Map<Integer, Object> UNFINISHED = new java.util.concurrent.ConcurrentHashMap<>();
    private static List<String> names = List.of();
    private static MethodHandle[] initialisers;
    private static ClassLoader loader;

    private AppStatics() {}

    /** `classes` are those that have something to initialise, by number. */
    public static void install(ClassLoader ofApp, List<String> classes) {
        names = classes;
        initialisers = new MethodHandle[classes.size()];
        for (String name : classes) NUMBERS.put(name, NUMBERS.size());
        loader = ofApp;
    }

    public static void forget() {
        Arrays.fill(READY, 0, names.size(), false);
        UNFINISHED.clear();
    }

    public static void use(int number) throws Throwable {
        if (!READY[number]) initialise(number);
    }

    public static void use(Class<?> type) throws Throwable {
        Integer number = loader != null && type.getClassLoader() == loader ? NUMBERS.get(type.getName()) : null;
        if (number != null) use(number);
    }

    @Before({"java.lang.reflect.Field.getFieldAccessor", "java.lang.reflect.Field.getOverrideFieldAccessor"})
    public static void use(Field field) throws Throwable {
        if (Modifier.isStatic(field.getModifiers())) use(field.getDeclaringClass());
    }

    private static void initialise(int number) throws Throwable {
        for (Object state; (state = UNFINISHED.putIfAbsent(number, Thread.currentThread())) != null; ) {
            if (state instanceof Throwable cause) throw new NoClassDefFoundError(names.get(number)).initCause(cause);
            if (state == Thread.currentThread()) return;
            Waiting.giveWay();
        }
        try {
            if (!READY[number]) initialiser(number).invokeExact();
            READY[number] = true;
            UNFINISHED.remove(number);
        } catch (Throwable problem) {
            UNFINISHED.put(number, problem);
            throw problem instanceof Error ? problem : new ExceptionInInitializerError(problem);
        }
    }

    private static MethodHandle initialiser(int number) throws ReflectiveOperationException {
        Class<?> type = Class.forName(names.get(number), false, loader);
        if (type.isEnum()) {
            for (String cache : List.of("enumConstants", "enumConstantDirectory")) {
                Strand.UNSAFE.putReference(type, Strand.UNSAFE.objectFieldOffset(Class.class, cache), null);
            }
        }
        if (initialisers[number] == null) {
            initialisers[number] = MethodHandles.privateLookupIn(type, MethodHandles.lookup())
                .findStatic(type, INITIALISER, MethodType.methodType(void.class));
        }
        return initialisers[number];
    }
}
