package drover.link;

import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * Joins Android, Robolectric and our own classes into what the device runs.
 * Usage: Link SDK OUT CLASSES ANDROID_JAR LIBRARY...
 */
public final class Link {
    /** The system server's side of Android, and what no app can call: more than half of the jar. */
    private static final Pattern UNUSED = Pattern.compile(String.join(
            "|", "(java|javax/xml|org/w3c|org/xml|co|com/ibm|android/(car|health|adservices))/.*",
            "android/hardware/.*/V\\d_\\d/.*", "com/google/(?!android/).*",
            "com/android/(?!internal|i18n|icu|org|okhttp|modules|net|server/(LocalServices|SystemConfig)).*"));

    private static final Pattern ANDROID_TYPE = Pattern.compile("L((?:android|com/android)/[^;]+);");
    /** The JDK's classes that read a clock, wait, or meet the host. */
    private static final String JDK =
            """
        java/io/UnixFileSystem java/io/PipedInputStream java/io/PipedOutputStream java/lang/Thread
        java/net/InetAddress java/net/Socket java/net/ServerSocket java/time/Clock java/time/Clock$SystemClock
        java/text/SimpleDateFormat java/util/Date java/util/GregorianCalendar java/util/Random java/util/Timer
        java/util/TimerThread java/util/ArrayList java/lang/reflect/Field
        java/util/concurrent/CompletableFuture java/util/concurrent/CompletableFuture$Signaller
        java/util/concurrent/ForkJoinPool java/util/concurrent/ForkJoinWorkerThread java/util/concurrent/FutureTask
        java/util/concurrent/LinkedTransferQueue java/util/concurrent/ScheduledThreadPoolExecutor
        java/util/concurrent/ScheduledThreadPoolExecutor$ScheduledFutureTask java/util/concurrent/TimeUnit
        java/util/concurrent/SynchronousQueue$TransferStack java/util/concurrent/SynchronousQueue$TransferQueue
        java/util/concurrent/LinkedTransferQueue$DualNode java/util/concurrent/locks/LockSupport
        java/util/concurrent/locks/AbstractQueuedSynchronizer
        java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject
        """;

    private final Classes classes;
    private final Map<String, Boolean> jdkHas = new HashMap<>();

    private Link(Classes classes) {
        this.classes = classes;
    }

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        Path out = Path.of(arguments[1]);
        SortedMap<String, byte[]> ours = Classes.of(Path.of(arguments[2]), file -> true);
        SortedMap<String, byte[]> all =
                Classes.of(Path.of(arguments[3]), file -> !UNUSED.matcher(file).matches());
        for (int i = 4; i < arguments.length; i++) {
            Classes.of(Path.of(arguments[i]), file -> !file.contains("module-info"))
                    .forEach(all::putIfAbsent);
        }
        Link link = new Link(new Classes(all));
        Map<String, byte[]> kernel = ours.subMap("drover/kernel/", "drover/kernel0");
        link.writeKernel(kernel, out);
        Shadows shadows = new Shadows(
                Integer.parseInt(arguments[0]),
                link.classes,
                all.subMap("org/robolectric/shadows/", "org/robolectric/shadows0")
                        .keySet());
        link.writeFramework(all, new Hooks(ours.values(), link.classes), shadows, out);
    }

    private void writeKernel(Map<String, byte[]> kernel, Path out) throws IOException {
        try (ZipOutputStream jar = Classes.create(out.resolve("kernel.jar"))) {
            String manifest = "Premain-Class: drover.kernel.Boot\nCan-Redefine-Classes: true\n";
            Classes.store(jar, "META-INF/MANIFEST.MF", manifest.getBytes(StandardCharsets.UTF_8));
            for (Map.Entry<String, byte[]> entry : kernel.entrySet()) {
                Classes.store(jar, entry.getKey() + ".class", entry.getValue());
            }
        }
        Hooks hooks = new Hooks(kernel.values(), classes);
        Path folder = Files.createDirectories(out.resolve("jdk"));
        for (String name : JDK.strip().split("\\s+")) {
            byte[] bytes = classes.read(name);
            if (bytes == null) continue;
            ClassNode node = Classes.parse(bytes, 0);
            // `Thread.join` itself has to wait for real: the JVM wakes it.
            Map<MethodNode, InsnList> kept = new HashMap<>();
            for (MethodNode method : node.methods) {
                if (name.equals("java/lang/Thread") && method.name.matches("join|sleep.*|yield.*")) {
                    kept.put(method, method.instructions);
                    method.instructions = new InsnList();
                }
            }
            if (!hooks.weave(node, new HashSet<>())) continue;
            kept.forEach((method, code) -> method.instructions = code);
            Files.write(folder.resolve(name.replace('/', '.')), Classes.print(node));
        }
    }

    private void writeFramework(SortedMap<String, byte[]> all, Hooks hooks, Shadows shadows, Path out)
            throws IOException {
        Set<String> absent = new TreeSet<>();
        try (ZipOutputStream jar = Classes.create(out.resolve("framework.jar"))) {
            for (Map.Entry<String, byte[]> entry : all.entrySet()) {
                String name = entry.getKey();
                ClassNode node = Classes.parse(entry.getValue(), shadows.parseFlags(name));
                Set<MethodNode> hooked = new HashSet<>();
                boolean changed = hooks.weave(node, hooked) | shadows.bind(node, hooked);
                if (name.startsWith("org/robolectric/shadows/")) {
                    shadows.open(node);
                    noteAndroidTypes(node, absent);
                    changed = true;
                } else if (!name.startsWith("org/robolectric/") && !name.startsWith("com/google/common/")) {
                    changed |= fillGaps(node) | (node.access & ACC_PUBLIC) == 0;
                    // Shadows reach into any class of the framework.
                    node.access |= ACC_PUBLIC;
                }
                Classes.store(jar, name + ".class", changed ? Classes.print(node) : entry.getValue());
            }
            // Shadows name classes of every Android version, and reflection on them fails if one is missing.
            absent.removeAll(all.keySet());
            for (String name : absent) {
                ClassWriter stub = new ClassWriter(0);
                stub.visit(V1_8, ACC_PUBLIC | ACC_SYNTHETIC, name, null, "java/lang/Object", null);
                Classes.store(jar, name + ".class", stub.toByteArray());
            }
        }
    }

    private static void noteAndroidTypes(ClassNode node, Set<String> names) {
        node.methods.forEach(
                method -> ANDROID_TYPE.matcher(method.desc).results().forEach(found -> names.add(found.group(1))));
        node.fields.forEach(
                field -> ANDROID_TYPE.matcher(field.desc).results().forEach(found -> names.add(found.group(1))));
    }

    /** Natives that nothing stands in for, and calls of what only Android's `java.*` has, do nothing. */
    private boolean fillGaps(ClassNode node) {
        boolean changed = false;
        for (MethodNode method : node.methods) {
            if (Code.is(method, ACC_NATIVE)) {
                Code.clear(method);
                Code.finish(method, Type.VOID_TYPE);
                changed = true;
            }
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (!(instruction instanceof MethodInsnNode call) || !isMissingFromJdk(call)) continue;
                Type[] parameters = Type.getArgumentTypes(call.desc);
                InsnList nothing = new InsnList();
                for (int i = parameters.length - 1; i >= 0; i--) nothing.add(Code.adapt(parameters[i], Type.VOID_TYPE));
                if (call.getOpcode() != INVOKESTATIC) nothing.add(new InsnNode(POP));
                nothing.add(Code.adapt(Type.VOID_TYPE, Type.getReturnType(call.desc)));
                nothing.add(new InsnNode(NOP));
                method.instructions.insert(call, nothing);
                method.instructions.remove(call);
                changed = true;
            }
        }
        return changed;
    }

    private boolean isMissingFromJdk(MethodInsnNode call) {
        if (!call.owner.startsWith("java/") && !call.owner.startsWith("sun/misc/")) return false;
        if (call.name.equals("<init>") || call.owner.startsWith("java/lang/invoke/")) return false;
        return !jdkHas.computeIfAbsent(
                call.owner + call.name + call.desc,
                key -> !call.owner.endsWith("/NioUtils") && classes.declarer(call.owner, call.name, call.desc) != null);
    }
}
