package drover.link;

import static org.objectweb.asm.Opcodes.*;

import java.util.*;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** Weaves in the methods that {@link drover.kernel.Hook} marks. */
public final class Hooks {
    private static final Type OBJECT = Type.getType(Object.class);

    private record Hook(String kind, String targetClass, String owner, MethodNode method) {
        MethodInsnNode call() {
            return new MethodInsnNode(INVOKESTATIC, owner, method.name, method.desc);
        }
    }

    private final Classes classes;
    private final Map<String, List<Hook>> byMethodName = new HashMap<>();
    private final Set<String> restarted = new HashSet<>();

    public Hooks(Collection<byte[]> holders, Classes classes) {
        this.classes = classes;
        for (byte[] bytes : holders) {
            ClassNode holder = Classes.parse(bytes, ClassReader.SKIP_CODE);
            restarted.addAll(targets(holder.invisibleAnnotations, "Restarts"));
            for (MethodNode method : holder.methods) {
                for (String kind : List.of("Replaces", "Before", "Redirects")) {
                    for (String target : targets(method.invisibleAnnotations, kind)) {
                        int split = target.lastIndexOf('/');
                        byMethodName
                                .computeIfAbsent(target.substring(split + 1), name -> new ArrayList<>())
                                .add(new Hook(kind, target.substring(0, split), holder.name, method));
                    }
                }
            }
        }
    }

    private static List<String> targets(List<AnnotationNode> annotations, String kind) {
        List<?> names = (List<?>) Classes.element(annotations, "Hook$" + kind, "value", null);
        return names == null
                ? List.of()
                : names.stream().map(name -> name.toString().replace('.', '/')).toList();
    }

    /** Says whether it changed the class. `replaced` gains the methods that got a new body. */
    public boolean weave(ClassNode node, Set<MethodNode> replaced) {
        boolean changed = false;
        for (MethodNode method : node.methods) {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof MethodInsnNode call) changed |= redirect(method, call);
            }
            for (Hook hook : byMethodName.getOrDefault(method.name, List.of())) {
                if (hook.kind.equals("Redirects") || !hook.targetClass.equals(node.name)) continue;
                if (!insert(hook, node, method)) continue;
                if (hook.kind.equals("Replaces")) replaced.add(method);
                changed = true;
            }
            boolean isRun = method.name.equals("run") && method.desc.equals("()V") && method.instructions.size() > 0;
            if (isRun && (node.name.equals("java/lang/Thread") || classes.isThread(node.superName))) {
                method.instructions.insert(new MethodInsnNode(INVOKESTATIC, "drover/kernel/Scheduler", "enter", "()V"));
                changed = true;
            }
        }
        if (restarted.contains(node.name)) addRestart(node);
        return changed || restarted.contains(node.name);
    }

    private boolean redirect(MethodNode method, MethodInsnNode call) {
        for (Hook hook : byMethodName.getOrDefault(call.name, List.of())) {
            if (!hook.kind.equals("Redirects")) continue;
            List<Type> has = new ArrayList<>(List.of(Type.getArgumentTypes(call.desc)));
            if (call.getOpcode() != INVOKESTATIC) has.add(0, Type.getObjectType(hook.targetClass));
            Type[] wants = Type.getArgumentTypes(hook.method.desc);
            boolean fits = has.size() == wants.length;
            for (int i = 0; fits && i < wants.length; i++) fits = fits(wants[i], has.get(i));
            if (!fits) continue;
            if (!hook.targetClass.equals(call.owner)
                    && !hook.targetClass.equals(classes.declarer(call.owner, call.name, call.desc))) continue;
            method.instructions.insert(
                    call, Code.adapt(Type.getReturnType(hook.method.desc), Type.getReturnType(call.desc)));
            method.instructions.set(call, hook.call());
            return true;
        }
        return false;
    }

    private static boolean fits(Type wanted, Type has) {
        return wanted.equals(has) || wanted.equals(OBJECT) && Code.isReference(has);
    }

    private static boolean insert(Hook hook, ClassNode node, MethodNode method) {
        List<Type> has = new ArrayList<>(List.of(Type.getArgumentTypes(method.desc)));
        boolean isConstructor = method.name.equals("<init>");
        if (!Code.is(method, ACC_STATIC) && !isConstructor) has.add(0, Type.getObjectType(node.name));
        Type[] wants = Type.getArgumentTypes(hook.method.desc);
        InsnList code = new InsnList();
        int taken = 0, slot = isConstructor ? 1 : 0, lastSlot = 0;
        for (Type type : has) {
            if (taken < wants.length && fits(wants[taken], type)) {
                code.add(new VarInsnNode(type.getOpcode(ILOAD), slot));
                lastSlot = slot;
                taken++;
            }
            slot += type.getSize();
        }
        if (taken < wants.length || Code.is(method, ACC_ABSTRACT)) return false;
        code.add(hook.call());
        Type result = Type.getReturnType(hook.method.desc);
        if (hook.kind.equals("Replaces")) {
            Code.clear(method);
            method.instructions.add(code);
            Code.finish(method, result);
        } else {
            if (result.getSize() > 0) code.add(new VarInsnNode(result.getOpcode(ISTORE), lastSlot));
            method.instructions.insert(code);
        }
        return true;
    }

    /** Moves the static initialiser into `$restart`, and signs the class up to have that called for each process. */
    private static void addRestart(ClassNode node) {
        MethodNode restart = Code.moveInitialiser(node, "$restart");
        MethodNode initialiser = new MethodNode(ACC_STATIC, "<clinit>", "()V", null, null);
        initialiser.visitMethodInsn(INVOKESTATIC, node.name, restart.name, "()V", false);
        initialiser.instructions.add(signUp(node, restart.name));
        initialiser.visitInsn(RETURN);
        node.methods.add(initialiser);
    }

    static InsnList signUp(ClassNode node, String resetter) {
        InsnList code = new InsnList();
        code.add(new LdcInsnNode(Type.getObjectType(node.name)));
        code.add(new LdcInsnNode(resetter));
        code.add(new MethodInsnNode(
                INVOKESTATIC, "drover/process/Statics", "signUp", "(Ljava/lang/Class;Ljava/lang/String;)V"));
        return code;
    }
}
