package drover.convert;

import static org.objectweb.asm.Opcodes.*;

import drover.kernel.AppStatics;
import drover.link.*;
import java.util.*;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** Hands the initialising of the app's classes from the JVM to {@link AppStatics}, which can do it again. */
final class Restartable {
    private static final String STATICS = Type.getInternalName(AppStatics.class);

    private final Classes classes;
    private final Set<String> app;
    /** The JVM keeps the annotations that it has read, so the enum constants in them have to stay. */
    private final Set<String> inAnnotations = new HashSet<>();

    private final Map<String, Integer> numbers = new LinkedHashMap<>();

    Restartable(Classes classes, Set<String> app) {
        this.classes = classes;
        this.app = app;
        for (String name : app) {
            ClassNode node = classes.outline(name);
            if ((node.access & ACC_ANNOTATION) == 0) continue;
            node.methods.forEach(element -> inAnnotations.add(element.desc.replaceAll("^\\(\\)\\[*L|;$", "")));
        }
        for (String name : app) {
            if (hasState(name) && numbers.size() < AppStatics.MAX_CLASSES) numbers.put(name, numbers.size());
        }
    }

    List<String> names() {
        return numbers.keySet().stream().map(name -> name.replace('/', '.')).toList();
    }

    private boolean hasState(String name) {
        if (!app.contains(name)) return false;
        ClassNode node = classes.outline(name);
        if (node.superName.equals("java/lang/Enum")) {
            return !inAnnotations.contains(name) && !node.fields.stream().allMatch(field -> isFixed(node, field));
        }
        return node.methods.stream().anyMatch(method -> method.name.equals("<clinit>"))
                || node.fields.stream().anyMatch(field -> (field.access & (ACC_STATIC | ACC_FINAL)) == ACC_STATIC)
                || hasState(node.superName);
    }

    private static boolean isFixed(ClassNode owner, FieldNode field) {
        String type = field.desc.replace("[L" + owner.name, "L" + owner.name);
        return (field.access & ACC_FINAL) != 0
                && (type.length() == 1
                        || type.equals("L" + owner.name + ";")
                        || type.equals("Ljava/lang/String;")
                        || field.name.equals("$ENTRIES"));
    }

    void convert(ClassNode node) {
        for (MethodNode method : node.methods) {
            boolean isEntry = Code.is(method, ACC_STATIC) || method.name.equals("<init>");
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                String used = classUsedBy(instruction);
                if (!(isEntry && node.name.equals(used))) method.instructions.insertBefore(instruction, use(used));
                if (instruction instanceof MethodInsnNode call && isForName(call)) {
                    method.instructions.insert(
                            call, new MethodInsnNode(INVOKESTATIC, STATICS, "use", "(Ljava/lang/Class;)V"));
                    method.instructions.insert(call, new InsnNode(DUP));
                }
            }
            if (isEntry && !method.name.equals("<clinit>")) method.instructions.insert(use(node.name));
        }
        if (!numbers.containsKey(node.name)) return;
        Code.moveInitialiser(node, AppStatics.INITIALISER).instructions.insert(use(node.superName));
    }

    private static boolean isForName(MethodInsnNode call) {
        return call.owner.equals("java/lang/Class")
                && call.name.equals("forName")
                && Type.getArgumentCount(call.desc) == 1;
    }

    /** Calls need no check, because static methods and constructors start with one. */
    private String classUsedBy(AbstractInsnNode instruction) {
        return switch (instruction.getOpcode()) {
            case GETSTATIC, PUTSTATIC -> declarer(((FieldInsnNode) instruction).owner, (FieldInsnNode) instruction);
                // R8 may have inlined the constructor.
            case NEW -> ((TypeInsnNode) instruction).desc;
            default -> null;
        };
    }

    private String declarer(String owner, FieldInsnNode access) {
        if (!app.contains(owner)) return null;
        ClassNode node = classes.outline(owner);
        for (FieldNode field : node.fields) {
            if (field.name.equals(access.name) && field.desc.equals(access.desc)) return owner;
        }
        for (String face : node.interfaces) {
            String found = declarer(face, access);
            if (found != null) return found;
        }
        return declarer(node.superName, access);
    }

    private InsnList use(String name) {
        InsnList code = new InsnList();
        if (!numbers.containsKey(name)) return code;
        code.add(new LdcInsnNode(numbers.get(name)));
        code.add(new MethodInsnNode(INVOKESTATIC, STATICS, "use", "(I)V"));
        return code;
    }
}
