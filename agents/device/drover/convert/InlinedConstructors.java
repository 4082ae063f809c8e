package drover.convert;

import com.googlecode.d2j.DexLabel;
import com.googlecode.d2j.Method;
import com.googlecode.d2j.node.insn.*;
import com.googlecode.d2j.reader.Op;
import java.util.*;
import org.objectweb.asm.tree.*;

/**
 * R8 inlines constructors: `new-instance T; invoke-direct Super.<init>`, which dex2jar makes `new Super`.
 * So the call's owner is renamed to carry both names through dex2jar, and is split again afterwards.
 */
final class InlinedConstructors {
    private static final String VIA = "$$via$$";

    private record Place(int index, Set<Integer> holders) {}

    private InlinedConstructors() {}

    static void mark(List<DexStmtNode> code) {
        Map<DexLabel, Integer> labels = new HashMap<>();
        for (int i = 0; i < code.size(); i++) {
            if (code.get(i) instanceof DexLabelStmtNode label) labels.put(label.label, i);
        }
        for (int i = 0; i < code.size(); i++) {
            if (code.get(i) instanceof TypeStmtNode made && made.op == Op.NEW_INSTANCE) follow(code, labels, made, i);
        }
    }

    /** Follows a new object through moves and branches to its constructor's calls. */
    private static void follow(List<DexStmtNode> code, Map<DexLabel, Integer> labels, TypeStmtNode made, int start) {
        Deque<Place> open = new ArrayDeque<>(List.of(new Place(start + 1, Set.of(made.a))));
        Set<Place> seen = new HashSet<>();
        while (!open.isEmpty()) {
            Place place = open.pop();
            if (place.index >= code.size() || place.holders.isEmpty() || !seen.add(place)) continue;
            DexStmtNode statement = code.get(place.index);
            Set<Integer> holders = new HashSet<>(place.holders);
            if (statement instanceof MethodStmtNode call
                    && call.method.getName().equals("<init>")
                    && holders.contains(call.args[0])) {
                String owner = call.method.getOwner();
                if (!owner.equals(made.type) && !owner.contains(VIA)) {
                    String both = made.type.substring(0, made.type.length() - 1) + VIA + owner.substring(1);
                    code.set(
                            place.index,
                            new MethodStmtNode(call.op, call.args, new Method(both, "<init>", call.method.getProto())));
                }
                continue;
            }
            if (statement instanceof Stmt2RNode move) {
                if (move.op.name().startsWith("MOVE_OBJECT") && holders.contains(move.b)) holders.add(move.a);
                else holders.remove(move.a);
            } else if (statement instanceof TypeStmtNode other && other.op == Op.NEW_INSTANCE) {
                holders.remove(other.a);
            }
            if (statement instanceof JumpStmtNode jump) open.push(new Place(labels.get(jump.label), holders));
            if (statement instanceof BaseSwitchStmtNode table) {
                for (DexLabel label : table.labels) open.push(new Place(labels.get(label), holders));
            }
            if (statement.op == null || statement.op.canContinue()) open.push(new Place(place.index + 1, holders));
        }
    }

    static void split(AbstractInsnNode instruction) {
        if (instruction instanceof TypeInsnNode made && made.desc.contains(VIA)) {
            made.desc = made.desc.substring(0, made.desc.indexOf(VIA));
        } else if (instruction instanceof MethodInsnNode call && call.owner.contains(VIA)) {
            call.owner = call.owner.substring(call.owner.indexOf(VIA) + VIA.length());
        }
    }
}
