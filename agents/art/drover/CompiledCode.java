package drover;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.TreeMap;

/** Tells compiled methods from interpreted ones, by where the VM would jump to call them. */
final class CompiledCode {
    /** The start and end of each mapping that holds the JIT's or dex2oat's code. */
    private final TreeMap<Long, Long> mappings = new TreeMap<>();
    private final Field artMethod = Executable.class.getDeclaredField("artMethod");
    private final Object unsafe;
    private final Method readPointer;
    private final long pointerMask;
    private final long entryPointOffset;

    CompiledCode() throws IOException, ReflectiveOperationException {
        artMethod.setAccessible(true);
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Field instance = type.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe = instance.get(null);
        int pointerBytes = (Integer) type.getMethod("addressSize").invoke(unsafe);
        readPointer = type.getMethod(pointerBytes == 8 ? "getLong" : "getInt", long.class);
        pointerMask = -1L >>> 64 - 8 * pointerBytes;
        // A class's methods lie side by side, and the entry point is the last field of each.
        Method[] pair = Pair.class.getDeclaredMethods();
        entryPointOffset = Math.abs(artMethod.getLong(pair[0]) - artMethod.getLong(pair[1])) - pointerBytes;
        readMappings();
    }

    private void readMappings() throws IOException {
        try (BufferedReader maps = new BufferedReader(new FileReader("/proc/self/maps"))) {
            for (String line; (line = maps.readLine()) != null; ) {
                if (line.endsWith(".odex") || line.contains("jit-c")) {
                    int dash = line.indexOf('-');
                    mappings.put(Long.parseLong(line.substring(0, dash), 16), Long.parseLong(line.substring(dash + 1, line.indexOf(' ')), 16));
                }
            }
        }
    }

    boolean has(Executable method) throws ReflectiveOperationException {
        Number entryPoint = (Number) readPointer.invoke(unsafe, artMethod.getLong(method) + entryPointOffset);
        long address = entryPoint.longValue() & pointerMask;
        Map.Entry<Long, Long> mapping = mappings.floorEntry(address);
        return mapping != null && address < mapping.getValue();
    }

    private interface Pair {
        void first();

        void second();
    }
}
