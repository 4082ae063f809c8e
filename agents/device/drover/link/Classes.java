package drover.link;

import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.*;

/** Reads class files without loading them: from the class path and the JDK, or else from an app's own. */
public final class Classes {
    private final Map<String, byte[]> own;
    private final Map<String, Optional<ClassNode>> outlines = new HashMap<>();

    public Classes(Map<String, byte[]> own) {
        this.own = own;
    }

    /** The classes of a jar, by internal name. */
    public static SortedMap<String, byte[]> of(Path jar, java.util.function.Predicate<String> wanted)
            throws IOException {
        SortedMap<String, byte[]> classes = new TreeMap<>();
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                String file = entry.getName();
                if (!file.endsWith(".class") || !wanted.test(file)) continue;
                classes.put(
                        file.substring(0, file.length() - ".class".length()),
                        zip.getInputStream(entry).readAllBytes());
            }
        }
        return classes;
    }

    /** Writes an entry that the JVM need not inflate. */
    public static void store(ZipOutputStream jar, String file, byte[] bytes) throws IOException {
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        ZipEntry entry = new ZipEntry(file);
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(bytes.length);
        entry.setCrc(checksum.getValue());
        jar.putNextEntry(entry);
        jar.write(bytes);
    }

    public static ZipOutputStream create(Path jar) throws IOException {
        return new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar), 1 << 16));
    }

    public static ClassNode parse(byte[] bytes, int flags) {
        ClassNode node = new ClassNode();
        new ClassReader(bytes).accept(node, flags);
        return node;
    }

    public static byte[] print(ClassNode node) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        node.accept(writer);
        return writer.toByteArray();
    }

    byte[] read(String name) {
        if (own.containsKey(name)) return own.get(name);
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name + ".class")) {
            return in == null ? null : in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A class without its code, or null if there is none. */
    public ClassNode outline(String name) {
        return outlines.computeIfAbsent(name, absent -> Optional.ofNullable(read(name))
                        .map(bytes -> parse(bytes, ClassReader.SKIP_CODE)))
                .orElse(null);
    }

    /** The class whose method a call names, or null if neither `owner` nor a supertype has it. */
    String declarer(String owner, String method, String descriptor) {
        ClassNode node = outline(owner);
        if (node == null) return null;
        for (MethodNode declared : node.methods) {
            if (declared.name.equals(method) && declared.desc.equals(descriptor)) return owner;
        }
        String found = node.superName == null ? null : declarer(node.superName, method, descriptor);
        for (String face : node.interfaces) {
            if (found == null) found = declarer(face, method, descriptor);
        }
        return found;
    }

    /** ART, unlike the JVM, takes a superclass's constructor if the class has none that fits. */
    public String constructorOf(String owner, String descriptor) {
        return Objects.requireNonNullElse(declarer(owner, "<init>", descriptor), owner);
    }

    boolean isThread(String name) {
        ClassNode node = name == null ? null : outline(name);
        return node != null && (name.equals("java/lang/Thread") || isThread(node.superName));
    }

    /**
     * An element of the annotation whose type ends in `type`; `absent` if it is not given, null if that is not there.
     */
    static Object element(List<AnnotationNode> annotations, String type, String name, Object absent) {
        for (AnnotationNode annotation : annotations == null ? List.<AnnotationNode>of() : annotations) {
            if (!annotation.desc.endsWith(type + ";")) continue;
            for (int i = 0; annotation.values != null && i < annotation.values.size(); i += 2) {
                if (annotation.values.get(i).equals(name)) return annotation.values.get(i + 1);
            }
            return absent;
        }
        return null;
    }
}
