import java.io.File;
import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import com.android.tools.smali.dexlib2.dexbacked.DexBackedDexFile;
import com.android.tools.smali.dexlib2.iface.*;
import com.android.tools.smali.dexlib2.immutable.*;
import com.android.tools.smali.dexlib2.writer.io.FileDataStore;
import com.android.tools.smali.dexlib2.writer.pool.DexPool;

/**
 * Rewrites DEX files in place, as a plan says. The first also gets the class {@link Hooks}. One that has no room for
 * more references leaves half of its classes in FILE.more. Usage: Instrument PLAN FILE...
 */
public final class Instrument {
    /** A DEX file can refer to 65,536 methods, and the rewriting adds about twenty. */
    private static final int MAX_REFERENCES = 65_500;

    private final Map<String, Prologue.Gate> gates = new HashMap<>();
    private final Set<String> covered = new HashSet<>();

    /** A row is a method alone, for coverage, or a method and the fields of its gate. */
    private Instrument(Path plan) throws IOException {
        for (String line : Files.readAllLines(plan)) {
            String[] row = line.split("\t", -1);
            if (row.length == 1) covered.add(row[0]);
            else gates.put(row[0], Prologue.Gate.of(row));
        }
    }

    public static void main(String[] args) throws IOException {
        Instrument instrument = new Instrument(Path.of(args[0]));
        for (int i = 1; i < args.length; i++) instrument.rewrite(args[i], i == 1);
    }

    private void rewrite(String file, boolean isFirst) throws IOException {
        DexBackedDexFile dex = new DexBackedDexFile(null, Files.readAllBytes(Path.of(file)));
        List<ClassDef> classes = new ArrayList<>(isFirst ? List.of(Hooks.definition()) : List.of());
        for (ClassDef type : dex.getClasses()) classes.add(rewrite(type));
        int references = Math.max(dex.getMethodSection().size(), dex.getFieldSection().size());
        int kept = references > MAX_REFERENCES ? classes.size() / 2 : classes.size();
        write(dex, classes.subList(0, kept), file);
        if (kept < classes.size()) write(dex, classes.subList(kept, classes.size()), file + ".more");
    }

    private static void write(DexFile like, List<ClassDef> classes, String file) throws IOException {
        DexPool pool = new DexPool(like.getOpcodes());
        classes.forEach(pool::internClass);
        FileDataStore store = new FileDataStore(new File(file));
        pool.writeTo(store);
        store.close();
    }

    private ClassDef rewrite(ClassDef type) {
        String name = type.getType().substring(1, type.getType().length() - 1).replace('/', '.');
        List<Method> methods = new ArrayList<>();
        boolean isChanged = false;
        for (Method method : type.getMethods()) {
            String parameters = String.join("", method.getParameterTypes());
            String key = name + "." + method.getName() + "(" + parameters + ")" + method.getReturnType();
            boolean isPlanned = gates.containsKey(key) || covered.contains(key);
            if (!isPlanned || method.getImplementation() == null) {
                methods.add(method);
                continue;
            }
            Prologue prologue = new Prologue(method);
            if (covered.contains(key)) prologue.cover(key);
            if (gates.containsKey(key)) prologue.gate(gates.get(key), method.getName() + " " + name);
            methods.add(new ImmutableMethod(type.getType(), method.getName(), method.getParameters(),
                method.getReturnType(), method.getAccessFlags(), method.getAnnotations(),
                method.getHiddenApiRestrictions(), prologue.finish()));
            isChanged = true;
        }
        if (!isChanged) return type;
        return new ImmutableClassDef(type.getType(), type.getAccessFlags(), type.getSuperclass(), type.getInterfaces(),
            type.getSourceFile(), type.getAnnotations(), type.getFields(), methods);
    }
}
