import static com.android.tools.smali.dexlib2.AccessFlags.*;
import static com.android.tools.smali.dexlib2.Opcode.*;

import java.util.*;
import java.util.function.Consumer;
import com.android.tools.smali.dexlib2.Opcode;
import com.android.tools.smali.dexlib2.builder.MethodImplementationBuilder;
import com.android.tools.smali.dexlib2.builder.instruction.*;
import com.android.tools.smali.dexlib2.iface.*;
import com.android.tools.smali.dexlib2.iface.reference.*;
import com.android.tools.smali.dexlib2.immutable.*;
import com.android.tools.smali.dexlib2.immutable.reference.*;

/** The class that instrumented code calls. It is assembled here, so that instrumenting needs no Android SDK. */
final class Hooks {
    private static final String SELF = "Ldrover/Hooks;";
    private static final String OBJECT = "Ljava/lang/Object;";
    private static final String STRING = "Ljava/lang/String;";
    private static final String MAP = "Ljava/util/concurrent/ConcurrentHashMap;";

    /** {@code Log.i("<FUZZING>", text + " " + System.nanoTime())} */
    static final MethodReference LOG = method(SELF, "log", "V", STRING);
    /** {@code if (seen.putIfAbsent(name, name) == null) Log.i("<COVERAGE>", name)} */
    static final MethodReference HIT = method(SELF, "hit", "V", STRING);

    private static final MethodReference INFO = method("Landroid/util/Log;", "i", "I", STRING, STRING);
    private static final MethodReference CONCAT = method(STRING, "concat", STRING, STRING);
    private static final Field SEEN = new ImmutableField(SELF, "seen", MAP, PRIVATE.getValue() | STATIC.getValue(),
        null, Set.of(), Set.of());

    private Hooks() {}

    static ClassDef definition() {
        List<Method> methods = List.of(define(method(SELF, "<clinit>", "V"), Hooks::initialize),
            define(LOG, Hooks::log), define(HIT, Hooks::hit));
        return new ImmutableClassDef(SELF, PUBLIC.getValue() | FINAL.getValue(), OBJECT, List.of(), null, Set.of(),
            List.of(SEEN), methods);
    }

    private static void initialize(MethodImplementationBuilder code) {
        code.addInstruction(new BuilderInstruction21c(NEW_INSTANCE, 0, new ImmutableTypeReference(MAP)));
        invoke(code, INVOKE_DIRECT, method(MAP, "<init>", "V"), 0);
        code.addInstruction(new BuilderInstruction21c(SPUT_OBJECT, 0, SEEN));
    }

    private static void log(MethodImplementationBuilder code) {
        text(code, 0, " ");
        invoke(code, INVOKE_VIRTUAL, CONCAT, 2, 0);
        code.addInstruction(new BuilderInstruction11x(MOVE_RESULT_OBJECT, 2));
        invoke(code, INVOKE_STATIC, method("Ljava/lang/System;", "nanoTime", "J"));
        code.addInstruction(new BuilderInstruction11x(MOVE_RESULT_WIDE, 0));
        invoke(code, INVOKE_STATIC, method(STRING, "valueOf", STRING, "J"), 0, 1);
        code.addInstruction(new BuilderInstruction11x(MOVE_RESULT_OBJECT, 0));
        invoke(code, INVOKE_VIRTUAL, CONCAT, 2, 0);
        code.addInstruction(new BuilderInstruction11x(MOVE_RESULT_OBJECT, 2));
        text(code, 0, "<FUZZING>");
        invoke(code, INVOKE_STATIC, INFO, 0, 2);
    }

    private static void hit(MethodImplementationBuilder code) {
        code.addInstruction(new BuilderInstruction21c(SGET_OBJECT, 0, SEEN));
        invoke(code, INVOKE_VIRTUAL, method(MAP, "putIfAbsent", OBJECT, OBJECT, OBJECT), 0, 2, 2);
        code.addInstruction(new BuilderInstruction11x(MOVE_RESULT_OBJECT, 0));
        code.addInstruction(new BuilderInstruction21t(IF_NEZ, 0, code.getLabel("seen")));
        text(code, 0, "<COVERAGE>");
        invoke(code, INVOKE_STATIC, INFO, 0, 2);
        code.addLabel("seen");
    }

    /** A static method with three registers, of which the last has the parameter. */
    private static Method define(MethodReference name, Consumer<MethodImplementationBuilder> body) {
        MethodImplementationBuilder code = new MethodImplementationBuilder(3);
        body.accept(code);
        code.addInstruction(new BuilderInstruction10x(RETURN_VOID));
        List<MethodParameter> parameters = new ArrayList<>();
        name.getParameterTypes().forEach(it -> parameters.add(new ImmutableMethodParameter(it + "", Set.of(), null)));
        int flags = STATIC.getValue() | (parameters.isEmpty() ? CONSTRUCTOR : PUBLIC).getValue();
        return new ImmutableMethod(SELF, name.getName(), parameters, "V", flags, Set.of(), Set.of(),
            code.getMethodImplementation());
    }

    private static MethodReference method(String type, String name, String result, String... parameters) {
        return new ImmutableMethodReference(type, name, List.of(parameters), result);
    }

    private static void text(MethodImplementationBuilder code, int register, String text) {
        code.addInstruction(new BuilderInstruction21c(CONST_STRING, register, new ImmutableStringReference(text)));
    }

    private static void invoke(MethodImplementationBuilder code, Opcode op, MethodReference callee, int... registers) {
        int[] all = Arrays.copyOf(registers, 3);
        code.addInstruction(new BuilderInstruction35c(op, registers.length, all[0], all[1], all[2], 0, 0, callee));
    }
}
