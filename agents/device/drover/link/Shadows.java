package drover.link;

import static org.objectweb.asm.Opcodes.*;

import drover.process.Robolectric;
import java.util.*;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadow.api.ShadowPicker;

/**
 * Binds Robolectric's shadows to the framework with plain calls. Robolectric itself puts an `invokedynamic` in
 * every method of Android, and each has to be linked at every start.
 */
final class Shadows {
    /** Classes whose own code works once there is a system server to talk to. Their shadows are test doubles. */
    private static final Pattern REAL = Pattern.compile(String.join(
            "|",
            "android/(widget|preference|app/job|view/accessibility|view/inputmethod|view/autofill|window"
                    + "|text/method)/.*",
            "android/view/(?!(MotionEvent|KeyCharacterMap|KeyEvent|InputDevice|InputEvent|VelocityTracker|Surface"
                    + "|SurfaceControl|RenderNode.*|.*Canvas|PointerIcon)$).*",
            "android/app/(Activity.*|Al.*|Application.*|ContextImpl|.*Dialog|Instrumentation|JobSchedulerImpl|.*Service"
                    + "|LoadedApk|Notification|PendingIntent|QueuedWork|ResourcesManager|SharedPreferences.*"
                    + "|TabActivity|SystemServiceRegistry)",
            "android/content/(Async.*|Broadcast.*|Content.*|Context.*|Intent|res/Resources(Impl)?|pm/PackageManager)",
            "android/os/(AsyncTask|CountDownTimer|Environment|Looper|Message.*|Messenger|ResultReceiver"
                    + "|SystemClock|Trace"
                    + "|ServiceManager|UserManager|storage/.*)",
            "android/(animation/ValueAnimator|util/(Log|EventLog)|text/TextUtils|provider/MediaStore.*"
                    + "|hardware/display/.*)",
            "android/(database/(CursorWrapper|sqlite/SQLiteOpenHelper)|webkit/MimeTypeMap|graphics/drawable/"
                    + "(|Bitmap|Gradient|StateList|Paint)Drawable)",
            "com/android/internal/(app|policy)/.*",
            "com/android/internal/os/BackgroundThread",
            "dalvik/system/CloseGuard"));

    private static final String SHADOWED = "org/robolectric/internal/bytecode/ShadowedObject";
    private static final String GET_SHADOW = "$$robo$getData";

    private final int sdk;
    private final Classes classes;
    private final Map<String, String> shadowOf = new HashMap<>();

    Shadows(int sdk, Classes classes, Set<String> candidates) throws ReflectiveOperationException {
        this.sdk = sdk;
        this.classes = classes;
        Robolectric.configure(sdk);
        Map<String, String> pickers = new HashMap<>();
        for (String name : candidates) {
            ClassNode shadow = classes.outline(name);
            String target = targetOf(shadow);
            if (target == null || REAL.matcher(target.replaceAll("\\$.*", "")).matches()) continue;
            if (Classes.element(shadow.visibleAnnotations, "/Implements", "shadowPicker", null)
                    instanceof Type picker) {
                pickers.put(target, picker.getClassName());
            }
            if (suitsSdk(shadow.visibleAnnotations, "/Implements")) shadowOf.put(target, name);
        }
        for (Map.Entry<String, String> entry : pickers.entrySet()) {
            if (shadowOf.remove(entry.getKey()) == null) continue;
            Class<?> picked = ((ShadowPicker<?>)
                            Class.forName(entry.getValue()).getConstructor().newInstance())
                    .pickShadowClass();
            String name = picked == null ? null : Type.getInternalName(picked);
            if (name != null && suitsSdk(classes.outline(name).visibleAnnotations, "/Implements")) {
                shadowOf.put(entry.getKey(), name);
            }
        }
    }

    private static String targetOf(ClassNode shadow) {
        if (Classes.element(shadow.visibleAnnotations, "/Implements", "className", null) instanceof String name) {
            return name.replace('.', '/');
        }
        return Classes.element(shadow.visibleAnnotations, "/Implements", "value", null) instanceof Type type
                ? type.getInternalName()
                : null;
    }

    private boolean suitsSdk(List<AnnotationNode> annotations, String type) {
        return Classes.element(annotations, type, "minSdk", -1) instanceof Integer min
                && Classes.element(annotations, type, "maxSdk", -1) instanceof Integer max
                && min <= sdk
                && (max == -1 || sdk <= max);
    }

    /** Lets the framework call a shadow's methods, and has a shadow in use sign up for resets. */
    void open(ClassNode shadow) {
        String resetter = null;
        for (MethodNode method : shadow.methods) {
            if (Code.is(method, ACC_PROTECTED)) method.access = method.access & ~ACC_PROTECTED | ACC_PUBLIC;
            for (List<AnnotationNode> annotations :
                    Arrays.asList(method.visibleAnnotations, method.invisibleAnnotations)) {
                if (Classes.element(annotations, "/Resetter", "", true) != null) resetter = method.name;
            }
        }
        shadow.access |= ACC_PUBLIC;
        if (resetter == null || !shadowOf.containsKey(targetOf(shadow))) return;
        if (shadow.methods.stream().noneMatch(method -> method.name.equals("<clinit>"))) {
            shadow.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null).visitInsn(RETURN);
        }
        for (MethodNode method : shadow.methods) {
            if (method.name.equals("<clinit>")) method.instructions.insert(Hooks.signUp(shadow, resetter));
        }
    }

    int parseFlags(String name) {
        // Splitting a constructor needs frames that do not build on those before them.
        return shadowOf.containsKey(name) ? ClassReader.EXPAND_FRAMES : 0;
    }

    /** Says whether the class has a shadow. Methods in `hooked` stay as they are. */
    boolean bind(ClassNode real, Set<MethodNode> hooked) {
        if (!shadowOf.containsKey(real.name) || (real.access & ACC_INTERFACE) != 0) return false;
        ClassNode shadow = classes.outline(shadowOf.get(real.name));
        for (MethodNode method : List.copyOf(real.methods)) {
            if (!Code.is(method, ACC_ABSTRACT | ACC_SYNTHETIC)) {
                bind(real, method, hooked.contains(method) ? null : shadow);
            }
        }
        real.fields.forEach(field -> field.access &= field.value == null ? ~ACC_FINAL : ~0);
        if (real.methods.stream().noneMatch(method -> method.name.equals("<init>") && method.desc.equals("()V"))) {
            // Shadows make blank objects with it.
            MethodVisitor blank = real.visitMethod(ACC_PUBLIC | ACC_SYNTHETIC, "<init>", "()V", null, null);
            blank.visitVarInsn(ALOAD, 0);
            blank.visitMethodInsn(INVOKESPECIAL, real.superName, "<init>", "()V", false);
            blank.visitInsn(RETURN);
        }
        real.interfaces.add(SHADOWED);
        real.visitField(ACC_PRIVATE | ACC_TRANSIENT | ACC_SYNTHETIC, "$shadow", "Ljava/lang/Object;", null, null);
        MethodNode getter = (MethodNode)
                real.visitMethod(ACC_PUBLIC | ACC_SYNTHETIC, GET_SHADOW, "()Ljava/lang/Object;", null, null);
        for (int i = 0; i < 3; i++) getter.visitVarInsn(ALOAD, 0);
        getter.visitFieldInsn(GETFIELD, real.name, "$shadow", "Ljava/lang/Object;");
        getter.visitLdcInsn(Type.getObjectType(shadow.name));
        getter.visitMethodInsn(
                INVOKESTATIC, "drover/process/Robolectric", "shadow",
                "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Class;)Ljava/lang/Object;", false);
        getter.visitInsn(DUP_X1);
        getter.visitFieldInsn(PUTFIELD, real.name, "$shadow", "Ljava/lang/Object;");
        getter.visitInsn(ARETURN);
        return true;
    }

    private void bind(ClassNode real, MethodNode method, ClassNode shadow) {
        String name =
                switch (method.name) {
                    case "<init>" -> "__constructor__";
                    case "<clinit>" -> "__staticInitializer__";
                    default -> method.name;
                };
        MethodNode implementation = shadow == null ? null : find(shadow, real.name, name, method.desc);
        if (implementation == null && method.name.startsWith("<")) return;
        // Shadows reach the real code under this name.
        String directName =
                method.name.equals("<clinit>") ? name : Shadow.directMethodName(real.name.replace('/', '.'), name);
        MethodNode direct = new MethodNode(
                method.access & ACC_STATIC | ACC_PRIVATE | ACC_SYNTHETIC, directName, method.desc, null, null);
        real.methods.add(direct);
        if (implementation == null) {
            callOwn(direct, real, method);
            Code.finish(direct, Type.getReturnType(method.desc));
            return;
        }
        direct.access |= method.access & (ACC_NATIVE | ACC_SYNCHRONIZED);
        direct.instructions = method.instructions;
        direct.tryCatchBlocks = method.tryCatchBlocks;
        Code.clear(method);
        if (method.name.equals("<init>")) moveSuperCall(direct, method);

        Object order =
                Classes.element(implementation.visibleAnnotations, "/Filter", "order", new String[] {"", "BEFORE"});
        boolean isAfter = order != null && ((String[]) order)[1].equals("AFTER");
        if (isAfter) callOwn(method, real, direct);
        boolean isStatic = Code.is(implementation, ACC_STATIC);
        if (!isStatic) {
            method.visitVarInsn(ALOAD, 0);
            method.visitMethodInsn(INVOKEVIRTUAL, real.name, GET_SHADOW, "()Ljava/lang/Object;", false);
            method.visitTypeInsn(CHECKCAST, shadow.name);
        }
        method.instructions.add(Code.loadArguments(method));
        // A subclass's shadow must not take over the constructor of this class.
        int opcode = isStatic ? INVOKESTATIC : method.name.equals("<init>") ? INVOKESPECIAL : INVOKEVIRTUAL;
        method.visitMethodInsn(opcode, shadow.name, implementation.name, implementation.desc, false);
        if (order != null && !isAfter) callOwn(method, real, direct);
        Code.finish(method, Type.getReturnType(order == null ? implementation.desc : method.desc));
    }

    private static void callOwn(MethodNode caller, ClassNode owner, MethodNode callee) {
        boolean isStatic = Code.is(callee, ACC_STATIC);
        if (!isStatic) caller.visitVarInsn(ALOAD, 0);
        caller.instructions.add(Code.loadArguments(callee));
        caller.visitMethodInsn(isStatic ? INVOKESTATIC : INVOKESPECIAL, owner.name, callee.name, callee.desc, false);
    }

    private static void moveSuperCall(MethodNode from, MethodNode to) {
        for (int unmade = 1; unmade > 0; ) {
            AbstractInsnNode first = from.instructions.getFirst();
            from.instructions.remove(first);
            to.instructions.add(first);
            if (first.getOpcode() == NEW) unmade++;
            if (first instanceof MethodInsnNode call && call.name.equals("<init>")) unmade--;
        }
    }

    private MethodNode find(ClassNode shadow, String target, String name, String descriptor) {
        for (MethodNode method : shadow.methods) {
            for (String kind : List.of("/Implementation", "/Filter")) {
                if (!suitsSdk(method.visibleAnnotations, kind)) continue;
                boolean isNamed =
                        name.equals(Classes.element(method.visibleAnnotations, kind, "methodName", method.name));
                if (isNamed && parameters(method).equals(List.of(Type.getArgumentTypes(descriptor)))) return method;
            }
        }
        ClassNode parent = classes.outline(shadow.superName);
        return target.equals(targetOf(parent)) ? find(parent, target, name, descriptor) : null;
    }

    private static List<Type> parameters(MethodNode method) {
        Type[] types = Type.getArgumentTypes(method.desc);
        for (int i = 0; method.visibleParameterAnnotations != null && i < types.length; i++) {
            if (Classes.element(method.visibleParameterAnnotations[i], "/ClassName", "value", null)
                    instanceof String name) {
                types[i] = Type.getObjectType(name.replace('.', '/'));
            }
        }
        return List.of(types);
    }
}
