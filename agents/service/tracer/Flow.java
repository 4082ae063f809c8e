import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import com.android.tools.smali.dexlib2.Opcode;
import com.android.tools.smali.dexlib2.builder.BuilderInstruction;
import com.android.tools.smali.dexlib2.builder.BuilderOffsetInstruction;
import com.android.tools.smali.dexlib2.builder.BuilderSwitchPayload;
import com.android.tools.smali.dexlib2.builder.Label;
import com.android.tools.smali.dexlib2.builder.MutableMethodImplementation;
import com.android.tools.smali.dexlib2.iface.instruction.Instruction;
import com.android.tools.smali.dexlib2.iface.instruction.NarrowLiteralInstruction;
import com.android.tools.smali.dexlib2.iface.instruction.OneRegisterInstruction;
import com.android.tools.smali.dexlib2.iface.instruction.ReferenceInstruction;
import com.android.tools.smali.dexlib2.iface.reference.MethodReference;
import com.android.tools.smali.dexlib2.iface.reference.Reference;

/** A method's control flow before it gets probes. Instructions are known by their index. */
final class Flow {
    final List<BuilderInstruction> instructions;
    /** The first instruction of each block. */
    final TreeSet<Integer> leaders = new TreeSet<>();
    /** For each instruction, the one before it on a shortest way there. */
    private final Map<Integer, Integer> before = new HashMap<>();
    private final Map<Integer, String> parameters;

    /** The parameters are type descriptors by register. */
    Flow(MutableMethodImplementation code, Map<Integer, String> parameters) {
        this.parameters = parameters;
        instructions = new ArrayList<>(code.getInstructions());
        Deque<Integer> open = new ArrayDeque<>(List.of(0));
        for (var guarded : code.getTryBlocks()) {
            int handler = index(guarded.exceptionHandler.getHandler());
            // Nothing may come before move-exception.
            open.add(instructions.get(handler).getOpcode() == Opcode.MOVE_EXCEPTION ? handler + 1 : handler);
        }
        leaders.addAll(open);
        leaders.forEach(start -> before.put(start, null));
        while (!open.isEmpty()) {
            int at = open.remove();
            List<Integer> next = choices(at);
            leaders.addAll(next);
            Instruction instruction = instructions.get(at);
            if (instruction.getOpcode().name.startsWith("goto")) {
                next.add(target(at));
                leaders.add(target(at));
            } else if (next.isEmpty() && instruction.getOpcode().canContinue()) {
                next.add(at + 1);
            }
            for (int successor : next) {
                if (!before.containsKey(successor)) {
                    before.put(successor, at);
                    open.add(successor);
                }
            }
        }
    }

    static Reference reference(Instruction instruction) {
        return instruction instanceof ReferenceInstruction ? ((ReferenceInstruction) instruction).getReference() : null;
    }

    boolean isReachable(int at) {
        return before.containsKey(at);
    }

    /** Where a branch or a switch may go. Empty for any other instruction. */
    List<Integer> choices(int at) {
        List<Integer> choices = new ArrayList<>(cases(at).values());
        if (instructions.get(at).getOpcode().name.startsWith("if-")) {
            choices.add(target(at));
        }
        if (!choices.isEmpty()) {
            choices.add(at + 1);
        }
        return choices;
    }

    /** The targets of a switch, by key. */
    Map<Integer, Integer> cases(int at) {
        Map<Integer, Integer> cases = new LinkedHashMap<>();
        if (instructions.get(at).getOpcode().name.endsWith("-switch")) {
            var payload = (BuilderSwitchPayload) instructions.get(target(at));
            payload.getSwitchElements().forEach(element -> cases.put(element.getKey(), index(element.getTarget())));
        }
        return cases;
    }

    /**
     * Whether a register is known to hold an integer and no reference, which if-eq does not tell. In verified code all
     * ways to an instruction agree on that, so one is enough. A zero may be either.
     */
    boolean holdsInteger(int register, int use) {
        int at = use;
        while (before.get(at) != null) {
            at = before.get(at);
            Instruction instruction = instructions.get(at);
            Opcode opcode = instruction.getOpcode();
            if (opcode.setsRegister() && ((OneRegisterInstruction) instruction).getRegisterA() == register) {
                if (opcode.name.matches("const(/.*)?")) {
                    return ((NarrowLiteralInstruction) instruction).getNarrowLiteral() != 0;
                }
                // A plain move may carry a zero too.
                return !opcode.name.matches(".*object.*|const-.*|new-.*|check-cast|move(/.*)?");
            }
        }
        return at == 0 && parameters.getOrDefault(register, "").matches("[ZBSCI]");
    }

    /** Whether the register is a boolean that a call has just returned, and so no operand of the caller's own. */
    boolean isAnswer(int register, int use) {
        return use >= 2
                && instructions.get(use - 1).getOpcode() == Opcode.MOVE_RESULT
                && ((OneRegisterInstruction) instructions.get(use - 1)).getRegisterA() == register
                && reference(instructions.get(use - 2)) instanceof MethodReference callee
                && callee.getReturnType().equals("Z");
    }

    private int target(int at) {
        return index(((BuilderOffsetInstruction) instructions.get(at)).getTarget());
    }

    private static int index(Label label) {
        return label.getLocation().getIndex();
    }
}
