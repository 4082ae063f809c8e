import java.util.Collection;
import java.util.stream.Collectors;
import com.android.tools.smali.dexlib2.iface.Method;

/**
 * What the numbers in a trace stand for, as lines for the worker. Blocks and sites are numbered from 1 in the order of
 * their lines, and belong to the method above them.
 */
final class Table {
    private final StringBuilder lines = new StringBuilder();
    private int blocks;
    private int sites;

    int nextBlock() {
        return blocks + 1;
    }

    void method(Method method) {
        String descriptor = "(" + String.join("", method.getParameterTypes()) + ")" + method.getReturnType();
        lines.append("method " + method.getDefiningClass() + " " + method.getName() + descriptor + "\n");
    }

    /** The choices are the blocks between which its last instruction decides. */
    void block(Collection<Integer> choices) {
        blocks++;
        lines.append("block" + choices.stream().map(choice -> " " + choice).collect(Collectors.joining()) + "\n");
    }

    /** A place where values are compared or looked up. Returns its number. */
    int site(int block, String what) {
        lines.append("site " + block + " " + what + "\n");
        return ++sites;
    }

    @Override
    public String toString() {
        return lines.toString();
    }
}
