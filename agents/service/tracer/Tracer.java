import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import com.android.tools.smali.dexlib2.DexFileFactory;
import com.android.tools.smali.dexlib2.Opcodes;
import com.android.tools.smali.dexlib2.iface.ClassDef;
import com.android.tools.smali.dexlib2.iface.Method;
import com.android.tools.smali.dexlib2.iface.MethodImplementation;
import com.android.tools.smali.dexlib2.iface.instruction.Instruction;
import com.android.tools.smali.dexlib2.iface.reference.FieldReference;
import com.android.tools.smali.dexlib2.iface.reference.MethodReference;
import com.android.tools.smali.dexlib2.iface.reference.Reference;
import com.android.tools.smali.dexlib2.immutable.ImmutableClassDef;
import com.android.tools.smali.dexlib2.immutable.ImmutableMethod;
import com.android.tools.smali.dexlib2.writer.io.MemoryDataStore;
import com.android.tools.smali.dexlib2.writer.pool.DexPool;

/**
 * Puts probes in a service's code. The arguments are its jar, the DEX file of the probes' own class, and the
 * descriptors of the classes that implement it. It writes traced.jar and blocks.txt in the current folder.
 */
final class Tracer {
    /** Android's services.jar has some 20,000 classes. With probes in all, the system would start too slowly. */
    private static final int MAX_CLASSES = 2000;

    private Tracer() { }

    public static void main(String[] args) throws IOException {
        var container = DexFileFactory.loadDexContainer(new File(args[0]), null);
        Map<String, ClassDef> classes = new LinkedHashMap<>();
        for (String name : container.getDexEntryNames()) {
            container.getEntry(name).getDexFile().getClasses().forEach(one -> classes.putIfAbsent(one.getType(), one));
        }
        Table table = new Table();
        for (String type : nearest(List.of(args).subList(2, args.length), classes)) {
            classes.put(type, withProbes(classes.get(type), table));
        }
        DexFileFactory.loadDexFile(args[1], null).getClasses().forEach(probe -> classes.put(probe.getType(), probe));
        Opcodes opcodes = container.getEntry("classes.dex").getDexFile().getOpcodes();
        write(args[0], dexFiles(classes.values(), opcodes));
        Files.writeString(Path.of("blocks.txt"), table.toString());
    }

    private static List<String> nearest(List<String> roots, Map<String, ClassDef> classes) {
        List<String> found = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (Deque<String> open = new ArrayDeque<>(roots); !open.isEmpty() && found.size() < MAX_CLASSES; ) {
            ClassDef next = classes.get(open.remove());
            if (next != null && seen.add(next.getType())) {
                found.add(next.getType());
                open.add(next.getSuperclass());
                next.getMethods().forEach(method -> addUsedClasses(method.getImplementation(), open));
            }
        }
        return found;
    }

    private static void addUsedClasses(MethodImplementation code, Deque<String> used) {
        for (Instruction instruction : code == null ? List.<Instruction>of() : code.getInstructions()) {
            Reference reference = Flow.reference(instruction);
            if (reference instanceof MethodReference) {
                used.add(((MethodReference) reference).getDefiningClass());
            } else if (reference instanceof FieldReference) {
                used.add(((FieldReference) reference).getDefiningClass());
            }
        }
    }

    private static ClassDef withProbes(ClassDef plain, Table table) {
        List<Method> methods = new ArrayList<>();
        for (Method method : plain.getMethods()) {
            methods.add(!Probes.fit(method) ? method : new ImmutableMethod(
                    method.getDefiningClass(), method.getName(), method.getParameters(), method.getReturnType(),
                    method.getAccessFlags(), method.getAnnotations(), method.getHiddenApiRestrictions(),
                    new Probes(method, table).insert()));
        }
        return new ImmutableClassDef(plain.getType(), plain.getAccessFlags(), plain.getSuperclass(),
                plain.getInterfaces(), plain.getSourceFile(), plain.getAnnotations(), plain.getFields(), methods);
    }

    /** A DEX file that was full has no room to name the probes, so the classes are dealt out anew. */
    private static List<byte[]> dexFiles(Iterable<ClassDef> classes, Opcodes opcodes) throws IOException {
        List<byte[]> files = new ArrayList<>();
        DexPool pool = new DexPool(opcodes);
        for (ClassDef next : classes) {
            pool.mark();
            pool.internClass(next);
            if (pool.hasOverflowed()) {
                pool.reset();
                files.add(bytes(pool));
                pool = new DexPool(opcodes);
                pool.internClass(next);
            }
        }
        files.add(bytes(pool));
        return files;
    }

    private static byte[] bytes(DexPool pool) throws IOException {
        MemoryDataStore store = new MemoryDataStore();
        pool.writeTo(store);
        return store.getData();
    }

    private static void write(String plain, List<byte[]> dexFiles) throws IOException {
        try (ZipFile in = new ZipFile(plain);
                ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(Path.of("traced.jar")))) {
            out.setLevel(Deflater.BEST_SPEED);
            for (int i = 0; i < dexFiles.size(); i++) {
                out.putNextEntry(new ZipEntry("classes" + (i == 0 ? "" : i + 1) + ".dex"));
                out.write(dexFiles.get(i));
            }
            for (ZipEntry entry : Collections.list(in.entries())) {
                if (!entry.getName().matches("classes\\d*\\.dex")) {
                    out.putNextEntry(new ZipEntry(entry.getName()));
                    in.getInputStream(entry).transferTo(out);
                }
            }
        }
    }
}
