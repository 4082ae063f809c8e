import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import com.android.tools.smali.dexlib2.Opcode;
import com.android.tools.smali.dexlib2.builder.BuilderInstruction;
import com.android.tools.smali.dexlib2.builder.Label;
import com.android.tools.smali.dexlib2.builder.MutableMethodImplementation;
import com.android.tools.smali.dexlib2.builder.instruction.BuilderInstruction10x;
import com.android.tools.smali.dexlib2.builder.instruction.BuilderInstruction22x;
import com.android.tools.smali.dexlib2.builder.instruction.BuilderInstruction30t;
import com.android.tools.smali.dexlib2.builder.instruction.BuilderInstruction31i;
import com.android.tools.smali.dexlib2.builder.instruction.BuilderInstruction3rc;
import com.android.tools.smali.dexlib2.iface.Method;
import com.android.tools.smali.dexlib2.iface.MethodImplementation;
import com.android.tools.smali.dexlib2.iface.instruction.FiveRegisterInstruction;
import com.android.tools.smali.dexlib2.iface.instruction.Instruction;
import com.android.tools.smali.dexlib2.iface.instruction.NarrowLiteralInstruction;
import com.android.tools.smali.dexlib2.iface.instruction.OneRegisterInstruction;
import com.android.tools.smali.dexlib2.iface.instruction.RegisterRangeInstruction;
import com.android.tools.smali.dexlib2.iface.instruction.ThreeRegisterInstruction;
import com.android.tools.smali.dexlib2.iface.instruction.TwoRegisterInstruction;
import com.android.tools.smali.dexlib2.iface.reference.MethodReference;
import com.android.tools.smali.dexlib2.immutable.reference.ImmutableMethodReference;
import com.android.tools.smali.dexlib2.util.MethodUtil;

/**
 * Gives one method a probe at the start of each block and before each comparison.
 *
 * <p>A probe is a call, and a call may throw. In line it would give the method's handlers new ways in, which the
 * verifier may refuse. So each is a detour to the method's end, where no handler of the method's own reaches.
 */
final class Probes {
    private static final String OBJECT = "Ljava/lang/Object;";
    private static final String STRING = "Ljava/lang/String;";
    /** A site's number and two longs. */
    private static final int SCRATCH = 5;
    /** A branch reaches 32,767 code units, and detours can make code four times as long. */
    private static final int MAX_CODE_UNITS = 8000;
    private static final Pattern COMPARES = Pattern.compile(
            "equals(IgnoreCase)?|contentEquals|compareTo|regionMatches|startsWith|endsWith|contains|indexOf|lastIndexOf|split");
    private static final Pattern HAS_KEYS =
            Pattern.compile("L(android/(os/\\w*Bundle|content/(Intent|ContentValues)|net/Uri)|java/util/Map);");
    private static final Pattern LOOKS_UP = Pattern.compile("get.*|has.*|containsKey");

    private final Table table;
    private final MutableMethodImplementation code;
    private final Flow flow;
    private final int scratch;
    /** Type descriptors by register. */
    private final Map<Integer, String> parameters = new TreeMap<>();
    /** By their first instruction. */
    private final Map<Integer, Integer> blocks = new HashMap<>();

    Probes(Method method, Table table) {
        this.table = table;
        scratch = method.getImplementation().getRegisterCount();
        code = new MutableMethodImplementation(method.getImplementation()) {
            @Override
            public int getRegisterCount() {
                return scratch + SCRATCH;
            }
        };
        int register = scratch - MethodUtil.getParameterRegisterCount(method);
        for (String type : operands(method, MethodUtil.isStatic(method))) {
            parameters.put(register, type);
            register += width(type);
        }
        flow = new Flow(code, parameters);
        table.method(method);
    }

    /** Most instructions can name only 256 registers. */
    static boolean fit(Method method) {
        MethodImplementation code = method.getImplementation();
        if (code == null || method.getName().equals("<clinit>") || code.getRegisterCount() + SCRATCH > 256) {
            return false;
        }
        int units = 0;
        for (Instruction instruction : code.getInstructions()) {
            units += instruction.getCodeUnits();
        }
        return units <= MAX_CODE_UNITS;
    }

    MethodImplementation insert() {
        flow.leaders.forEach(leader -> blocks.put(leader, table.nextBlock() + blocks.size()));
        TreeMap<Integer, List<BuilderInstruction>> detours = new TreeMap<>();
        for (int leader : flow.leaders) {
            int block = blocks.get(leader);
            detours.put(leader, call("block", block, List.of()));
            List<Integer> choices = new ArrayList<>();
            for (int at = leader; at == leader || flow.isReachable(at) && !blocks.containsKey(at); at++) {
                flow.choices(at).forEach(choice -> choices.add(blocks.get(choice)));
                List<BuilderInstruction> probe = comparison(at, block);
                if (!probe.isEmpty()) {
                    detours.computeIfAbsent(at, none -> new ArrayList<>()).addAll(probe);
                }
                if (!flow.instructions.get(at).getOpcode().canContinue()) {
                    break;
                }
            }
            table.block(choices);
        }
        boolean mayCatch = !code.getTryBlocks().isEmpty()
                || flow.instructions.stream().anyMatch(instruction -> instruction.getOpcode() == Opcode.MONITOR_ENTER);
        detours.descendingMap().forEach((at, detour) -> divert(at, detour, mayCatch));
        // Parameters arrive in the last registers, which are now further up.
        int at = 0;
        for (var parameter : parameters.entrySet()) {
            code.addInstruction(at++, move(parameter.getValue(), parameter.getKey(), parameter.getKey() + SCRATCH));
        }
        return code;
    }

    private List<BuilderInstruction> comparison(int at, int block) {
        Instruction instruction = flow.instructions.get(at);
        String name = instruction.getOpcode().name;
        if (name.startsWith("if-") && !name.endsWith("z")) {
            var test = (TwoRegisterInstruction) instruction;
            int left = test.getRegisterA();
            int right = test.getRegisterB();
            boolean isOrder = !name.equals("if-eq") && !name.equals("if-ne");
            if (isOrder || flow.holdsInteger(left, at) || flow.holdsInteger(right, at)) {
                return compare(table.site(block, isOrder ? "order" : "equal"), "I", left, right);
            }
        } else if (name.startsWith("if-")) {
            int register = ((OneRegisterInstruction) instruction).getRegisterA();
            boolean isOrder = !name.equals("if-eqz") && !name.equals("if-nez");
            if (isOrder || flow.holdsInteger(register, at) && !flow.isAnswer(register, at)) {
                return withConstant(table.site(block, isOrder ? "order" : "equal"), register, 0);
            }
        } else if (name.startsWith("and-int/lit")) {
            int mask = ((NarrowLiteralInstruction) instruction).getNarrowLiteral();
            return withConstant(table.site(block, "mask"), ((TwoRegisterInstruction) instruction).getRegisterB(), mask);
        } else if (name.startsWith("and-")) {
            var both = (TwoRegisterInstruction) instruction;
            int other = both instanceof ThreeRegisterInstruction three ? three.getRegisterC() : both.getRegisterA();
            String type = name.startsWith("and-long") ? "J" : "I";
            return compare(table.site(block, "mask"), type, both.getRegisterB(), other);
        } else if (name.startsWith("cmp")) {
            var test = (ThreeRegisterInstruction) instruction;
            String type = name.endsWith("long") ? "J" : name.endsWith("float") ? "F" : "D";
            int site = table.site(block, type.equals("J") ? "order" : "real");
            return compare(site, type, test.getRegisterB(), test.getRegisterC());
        } else if (name.endsWith("-switch")) {
            StringBuilder what = new StringBuilder("switch");
            flow.cases(at).forEach((key, target) -> what.append(" " + key + " " + blocks.get(target)));
            int register = ((OneRegisterInstruction) instruction).getRegisterA();
            return compare(table.site(block, what.toString()), "I", register, register);
        } else if (name.matches("invoke-(virtual|interface|static).*")) {
            return invocation(instruction, block);
        }
        return List.of();
    }

    private List<BuilderInstruction> invocation(Instruction instruction, int block) {
        var callee = (MethodReference) Flow.reference(instruction);
        List<String> types = operands(callee, instruction.getOpcode().name.startsWith("invoke-static"));
        if (callee.getDefiningClass().equals(STRING) && callee.getName().matches("indexOf|lastIndexOf")
                && types.get(1).equals("I")) {
            int site = table.site(block, "text indexOf");
            return call("search", site, List.of(STRING, "I"), register(instruction, 0), register(instruction, 1));
        }
        // In regionMatches, numbers come between the two texts.
        int other = 1;
        while (other < types.size() && types.get(other).matches("[ZI]") && callee.getName().equals("regionMatches")) {
            other++;
        }
        if (other >= types.size() || !isReference(types.get(0)) || !isReference(types.get(other))) {
            return List.of();
        }
        int first = register(instruction, 0);
        int second = register(instruction, other);
        if (HAS_KEYS.matcher(callee.getDefiningClass()).matches() && LOOKS_UP.matcher(callee.getName()).matches()) {
            return compare(table.site(block, "key " + callee.getReturnType()), OBJECT, second, second);
        } else if (COMPARES.matcher(callee.getName()).matches()) {
            return compare(table.site(block, "text " + callee.getName()), OBJECT, first, second);
        }
        return List.of();
    }

    private static int register(Instruction call, int index) {
        if (call instanceof RegisterRangeInstruction) {
            return ((RegisterRangeInstruction) call).getStartRegister() + index;
        }
        var listed = (FiveRegisterInstruction) call;
        return List.of(listed.getRegisterC(), listed.getRegisterD(), listed.getRegisterE(), listed.getRegisterF())
                .get(index);
    }

    private List<BuilderInstruction> compare(int site, String type, int left, int right) {
        return call("compare", site, List.of(type, type), left, right);
    }

    private List<BuilderInstruction> withConstant(int site, int register, int constant) {
        List<BuilderInstruction> probe = compare(site, "I", register, scratch + 2);
        probe.addFirst(new BuilderInstruction31i(Opcode.CONST, scratch + 2, constant));
        return probe;
    }

    /** Passes a number to a method of Probe, and then registers of these types. */
    private List<BuilderInstruction> call(String name, int number, List<String> operands, int... sources) {
        List<BuilderInstruction> call = new ArrayList<>();
        call.add(new BuilderInstruction31i(Opcode.CONST, scratch, number));
        List<String> types = new ArrayList<>(List.of("I"));
        for (int i = 0, to = scratch + 1; i < sources.length; to += width(operands.get(i++))) {
            call.add(move(operands.get(i), to, sources[i]));
            types.add(operands.get(i));
        }
        var probe = new ImmutableMethodReference("Ldrover/service/Probe;", name, types, "V");
        int registers = MethodUtil.getParameterRegisterCount(probe, true);
        call.add(new BuilderInstruction3rc(Opcode.INVOKE_STATIC_RANGE, scratch, registers, probe));
        return call;
    }

    private void divert(int at, List<BuilderInstruction> detour, boolean mayCatch) {
        // Labels stay in place in a swap, so all that led to the instruction now leads to the jump before it.
        code.addInstruction(at + 1, new BuilderInstruction10x(Opcode.NOP));
        code.swapInstructions(at, at + 1);
        int start = code.getInstructions().size();
        detour.forEach(code::addInstruction);
        code.addInstruction(new BuilderInstruction30t(Opcode.GOTO_32, code.newLabelForIndex(at + 1)));
        code.replaceInstruction(at, new BuilderInstruction30t(Opcode.GOTO_32, code.newLabelForIndex(start)));
        if (mayCatch) {
            // A stack that overflows in a probe must not get past the method's handlers, nor leave a lock held.
            Label back = code.newLabelForIndex(start + detour.size());
            code.addCatch(code.newLabelForIndex(start), back, back);
        }
    }

    private static List<String> operands(MethodReference method, boolean isStatic) {
        List<String> types = new ArrayList<>(isStatic ? List.of() : List.of(method.getDefiningClass()));
        method.getParameterTypes().forEach(type -> types.add(type.toString()));
        return types;
    }

    private static BuilderInstruction move(String type, int to, int from) {
        Opcode plain = width(type) == 2 ? Opcode.MOVE_WIDE_FROM16 : Opcode.MOVE_FROM16;
        return new BuilderInstruction22x(isReference(type) ? Opcode.MOVE_OBJECT_FROM16 : plain, to, from);
    }

    private static boolean isReference(String type) {
        return type.length() > 1;
    }

    private static int width(String type) {
        return type.equals("J") || type.equals("D") ? 2 : 1;
    }
}
