package drover.link;

import static org.objectweb.asm.Opcodes.*;

import java.util.*;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** Small pieces of bytecode. None branches, so stack map frames stay true. */
public final class Code {
    private Code() {}

    public static boolean is(MethodNode method, int flag) {
        return (method.access & flag) != 0;
    }

    public static void clear(MethodNode method) {
        method.access &= ~ACC_NATIVE;
        method.instructions = new InsnList();
        method.tryCatchBlocks = new ArrayList<>();
        method.localVariables = null;
        method.visibleLocalVariableAnnotations = method.invisibleLocalVariableAnnotations = null;
    }

    static InsnList loadArguments(MethodNode method) {
        InsnList code = new InsnList();
        int slot = is(method, ACC_STATIC) ? 0 : 1;
        for (Type type : Type.getArgumentTypes(method.desc)) {
            code.add(new VarInsnNode(type.getOpcode(ILOAD), slot));
            slot += type.getSize();
        }
        return code;
    }

    /** Turns the value on the stack into one of another type: by a cast, or by dropping it for a zero. */
    static InsnList adapt(Type has, Type wanted) {
        InsnList code = new InsnList();
        if (has.equals(wanted)) return code;
        if (isReference(has) && isReference(wanted)) {
            code.add(new TypeInsnNode(CHECKCAST, wanted.getInternalName()));
            return code;
        }
        if (has.getSize() > 0) code.add(new InsnNode(has.getSize() == 2 ? POP2 : POP));
        switch (wanted.getSort()) {
            case Type.VOID -> {}
            case Type.LONG -> code.add(new InsnNode(LCONST_0));
            case Type.FLOAT -> code.add(new InsnNode(FCONST_0));
            case Type.DOUBLE -> code.add(new InsnNode(DCONST_0));
            default -> code.add(new InsnNode(isReference(wanted) ? ACONST_NULL : ICONST_0));
        }
        return code;
    }

    /** Ends a method that has a value of type `has` on its stack. */
    public static void finish(MethodNode method, Type has) {
        Type result = Type.getReturnType(method.desc);
        method.instructions.add(adapt(has, result));
        method.instructions.add(new InsnNode(result.getOpcode(IRETURN)));
    }

    static boolean isReference(Type type) {
        return type.getSort() >= Type.ARRAY;
    }

    /** Turns the static initialiser into an ordinary method, which first gives each static field its first value. */
    public static MethodNode moveInitialiser(ClassNode node, String name) {
        MethodNode moved = node.methods.stream()
                .filter(method -> method.name.equals("<clinit>"))
                .findAny()
                .orElse(null);
        if (moved == null) {
            moved = new MethodNode(0, null, "()V", null, null);
            moved.visitInsn(RETURN);
            node.methods.add(moved);
        }
        moved.name = name;
        moved.access = ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC;
        Set<String> written = new HashSet<>();
        for (AbstractInsnNode instruction : moved.instructions) {
            if (instruction.getOpcode() == PUTSTATIC) written.add(((FieldInsnNode) instruction).name);
        }
        for (FieldNode field : node.fields) {
            boolean isConstant = (field.access & ACC_FINAL) != 0 && !written.contains(field.name);
            if ((field.access & ACC_STATIC) == 0 || isConstant) continue;
            field.access &= ~ACC_FINAL;
            InsnList reset = field.value == null ? adapt(Type.VOID_TYPE, Type.getType(field.desc)) : new InsnList();
            if (field.value != null) reset.add(new LdcInsnNode(field.value));
            reset.add(new FieldInsnNode(PUTSTATIC, node.name, field.name, field.desc));
            moved.instructions.insert(reset);
        }
        return moved;
    }
}
