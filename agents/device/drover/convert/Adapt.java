package drover.convert;

import static org.objectweb.asm.Opcodes.*;

import drover.kernel.Coverage;
import drover.link.*;
import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * Fits a translated app to the device: repairs, hooks and coverage probes. It writes `app.jar`, `methods.txt` with the
 * method of each probe, and `classes.txt` for {@link drover.kernel.AppStatics}.
 * Usage: Adapt OUT TRANSLATED_JAR OUR_CLASSES ANDROID_JAR LIBRARY_PREFIX...
 */
public final class Adapt {
    private final Classes classes;
    private final List<String> libraries;
    private final List<String> probed = new ArrayList<>();

    private Adapt(Classes classes, List<String> libraries) {
        this.classes = classes;
        this.libraries = libraries;
    }

    public static void main(String[] arguments) throws IOException {
        Path out = Path.of(arguments[0]);
        SortedMap<String, byte[]> app;
        try (ZipFile android = new ZipFile(arguments[3])) {
            // As on a phone, the platform's class wins over the app's.
            app = Classes.of(Path.of(arguments[1]), file -> !isPlatform(file, android));
        }
        Adapt adapt = new Adapt(new Classes(app), List.of(arguments).subList(4, arguments.length));
        Restartable restartable = new Restartable(adapt.classes, app.keySet());
        Hooks hooks = new Hooks(Classes.of(Path.of(arguments[2]), file -> true).values(), adapt.classes);
        try (ZipOutputStream jar = Classes.create(out.resolve("app.jar"))) {
            for (Map.Entry<String, byte[]> entry : app.entrySet()) {
                ClassNode node = Classes.parse(entry.getValue(), ClassReader.SKIP_FRAMES);
                // A finalizer would run at a time of chance, perhaps in a later process than its object's.
                node.methods.removeIf(method -> method.name.equals("finalize") && method.desc.equals("()V"));
                node.methods.forEach(method -> adapt.adapt(node, method));
                restartable.convert(node);
                hooks.weave(node, new HashSet<>());
                Classes.store(jar, entry.getKey() + ".class", print(node));
            }
        }
        Files.write(out.resolve("methods.txt"), adapt.probed);
        Files.write(out.resolve("classes.txt"), restartable.names());
    }

    private static boolean isPlatform(String file, ZipFile android) {
        boolean isPublic = file.matches("(android|dalvik|javax|org/(json|xml|xmlpull|w3c))/.*");
        return file.startsWith("java/") || isPublic && android.getEntry(file) != null;
    }

    /** For newer class files ASM sizes stacks by their frames, and converted code has none. */
    private static byte[] print(ClassNode node) {
        node.version = V1_6;
        byte[] bytes = Classes.print(node);
        bytes[7] = V1_8;
        return bytes;
    }

    private void adapt(ClassNode node, MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions) {
            InlinedConstructors.split(instruction);
            if (instruction instanceof MethodInsnNode call
                    && call.getOpcode() != INVOKEINTERFACE
                    && call.getOpcode() != INVOKEVIRTUAL) {
                ClassNode owner = classes.outline(call.owner);
                if (call.name.equals("<init>")) call.owner = classes.constructorOf(call.owner, call.desc);
                call.itf = owner != null && (owner.access & ACC_INTERFACE) != 0;
                // The JVM allows `Face.super.method()` only in a class that names the interface itself.
                boolean isSuperCall = call.itf && call.getOpcode() == INVOKESPECIAL && !call.owner.equals(node.name);
                if (isSuperCall && !node.interfaces.contains(call.owner)) node.interfaces.add(call.owner);
            }
        }
        String name = node.name.replace('/', '.') + "." + method.name;
        if (Code.is(method, ACC_NATIVE)) {
            Code.clear(method);
            method.visitLdcInsn(name);
            method.visitMethodInsn(INVOKESTATIC, "drover/process/Art", "callNative", "(Ljava/lang/String;)V", false);
            Code.finish(method, Type.VOID_TYPE);
        } else if (method.instructions.size() > 0 && probed.size() < Coverage.MAX_METHODS) {
            String probe = libraries.stream().anyMatch(name::startsWith) ? "hitOnce" : "hit";
            method.instructions.insert(new MethodInsnNode(INVOKESTATIC, "drover/kernel/Coverage", probe, "(I)V"));
            method.instructions.insert(new LdcInsnNode(probed.size()));
            probed.add(name + method.desc);
        }
    }
}
