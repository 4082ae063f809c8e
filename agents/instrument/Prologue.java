import static com.android.tools.smali.dexlib2.Opcode.*;

import java.util.*;
import com.android.tools.smali.dexlib2.AccessFlags;
import com.android.tools.smali.dexlib2.builder.*;
import com.android.tools.smali.dexlib2.builder.instruction.*;
import com.android.tools.smali.dexlib2.iface.*;
import com.android.tools.smali.dexlib2.iface.instruction.*;
import com.android.tools.smali.dexlib2.iface.reference.MethodReference;
import com.android.tools.smali.dexlib2.immutable.*;
import com.android.tools.smali.dexlib2.immutable.reference.*;
import com.android.tools.smali.dexlib2.util.MethodUtil;

/**
 * Adds code to a method's start and returns, in place, so that stack traces stay as they were. It uses v0 and v1,
 * which hold nothing at the start. All that it adds lies outside the method's try blocks, so the verifier sees no new
 * way into a handler.
 */
final class Prologue {
    private static final int SCRATCH = 2;

    /**
     * Which calls of a callback go through.
     *
     * @param isOpen whether those for other ids than {@code ids} do, in which case those for {@code ids} do not
     * @param slot the register, among the incoming ones, of the widget; {@code getter} of {@code type} has its id
     * @param result what a call that does not go through returns
     */
    record Gate(boolean isOpen, int[] ids, int slot, String type, String getter, int result) {
        static Gate of(String[] row) {
            int[] ids = Arrays.stream(row[2].split(",")).filter(id -> !id.isEmpty()).mapToInt(Integer::parseInt)
                .toArray();
            return new Gate(Boolean.parseBoolean(row[1]), ids, Integer.parseInt(row[3]), row[4], row[5],
                Integer.parseInt(row[6]));
        }
    }

    private final Method method;
    private final MutableMethodImplementation code;
    private final int incoming;
    /** How many registers the method gains. Its parameters arrive that much higher than its code expects. */
    private final int added;
    private final int firstParameter;
    private int length;

    Prologue(Method method) {
        this.method = method;
        code = new MutableMethodImplementation(method.getImplementation());
        incoming = MethodUtil.getParameterRegisterCount(method);
        added = Math.max(0, SCRATCH - (code.getRegisterCount() - incoming));
        firstParameter = code.getRegisterCount() + added - incoming;
    }

    void cover(String name) {
        call(Hooks.HIT, name, 0).forEach(this::start);
    }

    void gate(Gate gate, String name) {
        MethodReference superCall = superCall();
        logReturns("end necessary: " + name);
        Label rejected = append(call(Hooks.LOG, "start irrelevant: " + name, 0));
        append(call(Hooks.LOG, "end irrelevant: " + name, 0));
        append(leave(superCall, gate.result()));

        int accepted = length;
        call(Hooks.LOG, "start necessary: " + name, 0).forEach(this::start);
        Label accept = code.newLabelForIndex(accepted);
        List<BuilderInstruction> test = new ArrayList<>();
        if (gate.ids().length > 0) {
            test.add(new BuilderInstruction32x(MOVE_OBJECT_16, 0, firstParameter + gate.slot()));
            test.add(new BuilderInstruction21t(IF_EQZ, 0, accept));
            MethodReference getter = new ImmutableMethodReference(gate.type(), gate.getter(), List.of(), "I");
            boolean isInterface = gate.type().endsWith("/MenuItem;");
            test.add(new BuilderInstruction3rc(isInterface ? INVOKE_INTERFACE_RANGE : INVOKE_VIRTUAL_RANGE, 0, 1,
                getter));
            test.add(new BuilderInstruction11x(MOVE_RESULT, 0));
        }
        // A conditional jump may not reach the end of a long method, so it goes by way of a goto.
        BuilderInstruction reject = new BuilderInstruction30t(GOTO_32, rejected);
        code.addInstruction(accepted, reject);
        Label near = code.newLabelForIndex(accepted);
        for (int id : gate.ids()) {
            test.add(new BuilderInstruction31i(CONST, 1, id));
            test.add(new BuilderInstruction22t(IF_EQ, 0, 1, gate.isOpen() ? near : accept));
        }
        if (gate.isOpen()) test.add(new BuilderInstruction10t(GOTO, accept));
        for (int i = 0; i < test.size(); i++) code.addInstruction(accepted + i, test.get(i));
        length += test.size() + 1;
    }

    MethodImplementation finish() {
        List<CharSequence> types = new ArrayList<>(method.getParameterTypes());
        if (!AccessFlags.STATIC.isSet(method.getAccessFlags())) types.add(0, method.getDefiningClass());
        int from = firstParameter;
        for (CharSequence type : added == 0 ? List.<CharSequence>of() : types) {
            boolean isWide = "JD".indexOf(type.charAt(0)) >= 0;
            boolean isObject = "L[".indexOf(type.charAt(0)) >= 0;
            start(new BuilderInstruction32x(isWide ? MOVE_WIDE_16 : isObject ? MOVE_OBJECT_16 : MOVE_16, from - added,
                from));
            from += isWide ? 2 : 1;
        }
        return new ImmutableMethodImplementation(code.getRegisterCount() + added, code.getInstructions(),
            code.getTryBlocks(), code.getDebugItems());
    }

    private void start(BuilderInstruction instruction) {
        code.addInstruction(length++, instruction);
    }

    private Label append(List<BuilderInstruction> instructions) {
        instructions.forEach(code::addInstruction);
        return instructions.get(0).getLocation().addNewLabel();
    }

    private static List<BuilderInstruction> call(MethodReference hook, String text, int register) {
        return List.of(new BuilderInstruction31c(CONST_STRING_JUMBO, register, new ImmutableStringReference(text)),
            new BuilderInstruction3rc(INVOKE_STATIC_RANGE, register, 1, hook));
    }

    private void logReturns(String text) {
        for (BuilderInstruction instruction : List.copyOf(code.getInstructions())) {
            if (!EnumSet.of(RETURN, RETURN_OBJECT, RETURN_VOID).contains(instruction.getOpcode())) continue;
            int result = instruction instanceof OneRegisterInstruction one ? one.getRegisterA() : -1;
            Label logged = append(call(Hooks.LOG, text, result == 0 ? 1 : 0));
            code.addInstruction(result < 0 ? new BuilderInstruction10x(RETURN_VOID)
                : new BuilderInstruction11x(instruction.getOpcode(), result));
            code.replaceInstruction(instruction.getLocation().getIndex(), new BuilderInstruction30t(GOTO_32, logged));
        }
    }

    /** Null if the method never calls the one that it overrides. */
    private MethodReference superCall() {
        for (Instruction instruction : code.getInstructions()) {
            boolean isSuper = instruction.getOpcode() == INVOKE_SUPER || instruction.getOpcode() == INVOKE_SUPER_RANGE;
            if (isSuper && ((ReferenceInstruction) instruction).getReference() instanceof MethodReference callee
                    && MethodUtil.methodSignaturesMatch(callee, method)) {
                return callee;
            }
        }
        return null;
    }

    /** The superclass passes a menu's items on to fragments, which may be necessary. */
    private List<BuilderInstruction> leave(MethodReference superCall, int result) {
        List<BuilderInstruction> leave = new ArrayList<>();
        if (superCall != null) {
            leave.add(new BuilderInstruction3rc(INVOKE_SUPER_RANGE, firstParameter, incoming, superCall));
        }
        boolean isObject = "L[".indexOf(method.getReturnType().charAt(0)) >= 0;
        if (method.getReturnType().equals("V")) {
            leave.add(new BuilderInstruction10x(RETURN_VOID));
        } else {
            leave.add(superCall == null ? new BuilderInstruction11n(CONST_4, 0, result)
                : new BuilderInstruction11x(isObject ? MOVE_RESULT_OBJECT : MOVE_RESULT, 0));
            leave.add(new BuilderInstruction11x(isObject ? RETURN_OBJECT : RETURN, 0));
        }
        return leave;
    }
}
