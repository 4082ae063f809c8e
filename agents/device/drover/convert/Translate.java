package drover.convert;

import static org.objectweb.asm.Opcodes.*;

import com.googlecode.d2j.Method;
import com.googlecode.d2j.dex.*;
import com.googlecode.d2j.node.*;
import com.googlecode.d2j.node.insn.*;
import com.googlecode.d2j.reader.*;
import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;
import org.objectweb.asm.*;

/** Turns the DEX files of an app's APKs into one jar, with dex2jar. Usage: Translate OUT_JAR APK... */
public final class Translate implements DexExceptionHandler {
    private Translate() {}

    public static void main(String[] arguments) throws IOException {
        DexFileNode app = new DexFileNode();
        for (int i = 1; i < arguments.length; i++) {
            try (ZipFile apk = new ZipFile(arguments[i])) {
                ZipEntry dex = apk.getEntry("classes.dex");
                for (int next = 2; dex != null; dex = apk.getEntry("classes" + next++ + ".dex")) {
                    new DexFileReader(apk.getInputStream(dex)).accept(app, DexFileReader.IGNORE_READ_EXCEPTION);
                }
            }
        }
        // As on a phone, the first of two classes with one name wins.
        Set<String> names = new HashSet<>();
        app.clzs.removeIf(type -> !names.add(type.className));
        Map<String, String> sourceFiles = new HashMap<>();
        for (DexClassNode type : app.clzs) {
            sourceFiles.put(type.className, type.source);
            for (DexMethodNode method : type.methods == null ? List.<DexMethodNode>of() : type.methods) {
                if (method.codeNode == null) continue;
                if (method.codeNode.tryStmts != null) pinClassConstants(method.codeNode.stmts);
                InlinedConstructors.mark(method.codeNode.stmts);
            }
        }
        try (ZipOutputStream jar =
                new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(Path.of(arguments[0]))))) {
            jar.setLevel(Deflater.BEST_SPEED);
            new ExDex2Asm(new Translate())
                    .convertDex(app, name -> writerTo(jar, name, sourceFiles.get("L" + name + ";")));
        }
    }

    /** Apps test for a class by naming it in a `try`. dex2jar would move that out, unless it is used at once. */
    private static void pinClassConstants(List<DexStmtNode> code) {
        Method use = new Method("Ljava/lang/Object;", "getClass", new String[0], "Ljava/lang/Class;");
        for (ListIterator<DexStmtNode> walk = code.listIterator(); walk.hasNext(); ) {
            if (walk.next() instanceof ConstStmtNode constant && constant.op == Op.CONST_CLASS) {
                walk.add(new MethodStmtNode(Op.INVOKE_VIRTUAL, new int[] {constant.a}, use));
            }
        }
    }

    private static ClassVisitor writerTo(ZipOutputStream jar, String name, String sourceFile) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        return new ClassVisitor(ASM9, writer) {
            @Override
            public void visitEnd() {
                writer.visitSource(sourceFile, null);
                try {
                    byte[] bytes = writer.toByteArray();
                    jar.putNextEntry(new ZipEntry(name + ".class"));
                    jar.write(bytes);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                } catch (RuntimeException tooLarge) {
                    System.out.println(name);
                }
            }
        };
    }

    @Override
    public void handleFileException(Exception problem) {
        throw new IllegalStateException(problem);
    }

    /** A method that cannot be converted throws an error that is never blamed on the app. */
    @Override
    public void handleMethodTranslateException(
            Method method, DexMethodNode node, MethodVisitor out, Exception problem) {
        out.visitTypeInsn(NEW, "java/lang/LinkageError");
        out.visitInsn(DUP);
        out.visitLdcInsn("not converted: " + method);
        out.visitMethodInsn(INVOKESPECIAL, "java/lang/LinkageError", "<init>", "(Ljava/lang/String;)V", false);
        out.visitInsn(ATHROW);
    }
}
