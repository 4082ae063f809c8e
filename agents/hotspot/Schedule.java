import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import sun.hotspot.WhiteBox;

/** Calls one program's {@code run} and moves its methods between tiers, step by step. */
final class Schedule {
    private static final int INTERPRETER = 0;
    private static final int C1 = 1;
    private static final int C2 = 4;
    private static final int NOT_OSR = -1;
    /** They drive and observe the program; they are not under test. */
    private static final List<String> SCAFFOLDING = Arrays.asList("run", "main", "hash");
    /** Null in the reference VM, which only makes the calls. */
    private static final WhiteBox VM = Boolean.getBoolean("drover.compile") ? new WhiteBox() : null;

    /** The methods that were C2 code at a call, by class and name. */
    final Set<String> optimised = new TreeSet<>();
    boolean replacedOnStack;
    boolean deoptimised;

    private final StringBuilder output = new StringBuilder();
    private final Method run;
    private final Map<String, Executable> methods = new TreeMap<>();
    private final Map<String, Long> changedFlags = new TreeMap<>();

    Schedule(Class<?> program) throws ReflectiveOperationException {
        run = program.getMethod("run", int.class);
        run.setAccessible(true);
        if (VM != null) {
            addMethods(program);
        }
    }

    private void addMethods(Class<?> type) throws ClassNotFoundException {
        // The VM compiles nothing of a class that is not initialised.
        Class.forName(type.getName(), true, type.getClassLoader());
        for (Method method : type.getDeclaredMethods()) {
            if (!type.isInterface() && !SCAFFOLDING.contains(method.getName())) {
                methods.put(type.getName() + " " + method.getName(), method);
            }
        }
        for (Class<?> nested : type.getDeclaredClasses()) {
            addMethods(nested);
            for (Executable constructor : nested.getDeclaredConstructors()) {
                methods.put(nested.getName() + " <init>", constructor);
            }
        }
    }

    /** Returns what each call gave. */
    String follow(String steps) throws IllegalAccessException {
        try {
            for (String step : steps.trim().split(" ")) {
                String[] parts = step.split("=");
                int argument = Integer.parseInt(parts[1]);
                if (parts[0].equals("call")) {
                    call(argument);
                } else if (VM != null) {
                    prepare(parts[0], argument);
                }
            }
            return output.toString();
        } finally {
            restoreFlags();
        }
    }

    private void prepare(String step, int argument) {
        restoreFlags();
        switch (step) {
            case "c1":
                // C1 hoists invariants and range checks only when it believes that it is the last tier.
                if (argument == C1) {
                    setFlag("TieredStopAtLevel", C1);
                }
                compile(argument);
                restoreFlags();
                break;
            case "c2":
                setFlag("ProfileMaturityPercentage", argument);
                compile(C2);
                break;
            case "osr":
                prepareReplacement(argument);
                break;
            default:
                throw new IllegalArgumentException(step);
        }
    }

    /** Sends every second method back to the interpreter, whose next back edge then asks C2 for an entry. */
    private void prepareReplacement(int parity) {
        int index = 0;
        for (Executable method : methods.values()) {
            if (index++ % 2 == parity) {
                VM.deoptimizeMethod0(method, false);
            }
        }
        setFlag("Tier4BackEdgeThreshold", 1);
    }

    private void compile(int level) {
        if (level != C2 && !VM.getBooleanVMFlag("TieredCompilation")) {
            return;
        }
        int allowed = (int) Math.min(level, VM.getIntxVMFlag("TieredStopAtLevel"));
        // Asked for C1, the VM would keep the code that it has. Dropping that also drops the code that inlined it,
        // so all is dropped before anything is compiled.
        for (Executable method : methods.values()) {
            int current = VM.getMethodCompilationLevel0(method, false);
            if (allowed != C2 && current != allowed && current != INTERPRETER) {
                VM.deoptimizeMethod0(method, false);
            }
        }
        for (Executable method : methods.values()) {
            if (allowed != INTERPRETER && VM.getMethodCompilationLevel0(method, false) != allowed) {
                VM.enqueueMethodForCompilation0(method, allowed, NOT_OSR);
            }
        }
    }

    private void call(int input) throws IllegalAccessException {
        List<Executable> atTopTier = new ArrayList<>();
        for (Map.Entry<String, Executable> method : methods.entrySet()) {
            if (VM.getMethodCompilationLevel0(method.getValue(), false) == C2) {
                atTopTier.add(method.getValue());
                optimised.add(method.getKey());
            }
        }
        output.append("run(").append(input).append(") = ");
        try {
            output.append(run.invoke(null, input));
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof OutOfMemoryError || thrown.getCause() instanceof StackOverflowError) {
                throw (Error) thrown.getCause();
            }
            output.append(thrown.getCause().getClass().getName());
        }
        output.append('\n');
        for (Executable method : methods.values()) {
            replacedOnStack |= VM.getMethodCompilationLevel0(method, true) == C2;
            deoptimised |= atTopTier.contains(method) && VM.getMethodCompilationLevel0(method, false) != C2;
        }
    }

    private void setFlag(String name, long value) {
        changedFlags.put(name, VM.getIntxVMFlag(name));
        VM.setIntxVMFlag(name, value);
    }

    private void restoreFlags() {
        for (Map.Entry<String, Long> flag : changedFlags.entrySet()) {
            VM.setIntxVMFlag(flag.getKey(), flag.getValue());
        }
        changedFlags.clear();
    }
}
