import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Gives Android's native methods a body: a call of their namesake in the package standin, or else a zero. */
final class Natives {
    private static final List<ClassNode> STAND_INS = List.of(read("Parcels"), read("Platform"));
    private static final List<String> MISSING = List.of("java/util/Arrays.checkOffsetAndCount", "java/net/IDN.toASCII");

    private Natives() { }

    static byte[] replace(byte[] original) {
        ClassNode node = new ClassNode();
        new ClassReader(original).accept(node, 0);
        for (MethodNode method : node.methods) {
            if ((method.access & Opcodes.ACC_NATIVE) != 0 || node.name.endsWith("/NativeAllocationRegistry")) {
                implement(method);
            }
            for (AbstractInsnNode instruction : method.instructions) {
                // Only Android's System has one for each kind of array.
                if (instruction instanceof MethodInsnNode call && call.name.equals("arraycopy")) {
                    call.desc = "(Ljava/lang/Object;ILjava/lang/Object;II)V";
                } else if (instruction instanceof MethodInsnNode call
                        && MISSING.contains(call.owner + "." + call.name)) {
                    call.owner = "standin/Platform";
                } else if (instruction instanceof MethodInsnNode call && call.name.equals("registerNativeAllocation")) {
                    call.setOpcode(Opcodes.INVOKESTATIC);
                    call.owner = "standin/Platform";
                    call.desc = call.desc.replace("(", "(Ljava/lang/Object;");
                }
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        node.accept(writer);
        return writer.toByteArray();
    }

    private static void implement(MethodNode method) {
        method.access &= ~Opcodes.ACC_NATIVE;
        method.instructions.clear();
        method.tryCatchBlocks.clear();
        method.localVariables = null;
        GeneratorAdapter body = new GeneratorAdapter(method, method.access, method.name, method.desc);
        if (method.name.equals("<init>")) {
            body.loadThis();
            body.visitMethodInsn(Opcodes.INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        }
        Type result = Type.VOID_TYPE;
        for (ClassNode owner : STAND_INS) {
            for (MethodNode other : owner.methods) {
                if (other.name.equals(method.name) && (other.access & Opcodes.ACC_STATIC) != 0
                        && Arrays.equals(Type.getArgumentTypes(other.desc), body.getArgumentTypes())) {
                    body.loadArgs();
                    body.visitMethodInsn(Opcodes.INVOKESTATIC, owner.name, other.name, other.desc, false);
                    result = Type.getReturnType(other.desc);
                }
            }
        }
        if (result == Type.VOID_TYPE && body.getReturnType().getSort() >= Type.ARRAY) {
            body.push((String) null);
        } else if (result == Type.VOID_TYPE && body.getReturnType() != Type.VOID_TYPE) {
            body.push(0);
            body.cast(Type.INT_TYPE, body.getReturnType());
        }
        body.returnValue();
    }

    private static ClassNode read(String name) {
        try (InputStream in = Natives.class.getResourceAsStream("/standin/" + name + ".class")) {
            ClassNode node = new ClassNode();
            new ClassReader(in).accept(node, ClassReader.SKIP_CODE);
            return node;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
