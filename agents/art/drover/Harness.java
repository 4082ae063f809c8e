package drover;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Runs programs of the class path in one ART.
 *
 * <p>Each argument is a class and its schedule, with spaces between the words. A program's output ends in a line of
 * tab-separated fields: {@code #}, its nanoseconds, what the VM ran out of, and each method that was compiled code
 * at a call. A class with no schedule has its {@code main} called, with other identity hashes than it would get alone.
 * With no arguments it only shows that the VM starts.
 */
public final class Harness {
    /** They drive and observe the program; they are not under test. */
    private static final List<String> SCAFFOLDING = Arrays.asList("run", "main", "hash");
    /** Enough for a method with no loop to pass the low thresholds that the JIT is given. */
    private static final int MAX_WARM_UP_CALLS = 8;

    private final CompiledCode code;
    private final Method run;
    private final List<Executable> interpreted = new ArrayList<>();
    private final Set<String> compiled = new TreeSet<>();
    private final Map<Integer, String> results = new LinkedHashMap<>();
    private final StringBuilder output = new StringBuilder();

    public static void main(String[] programs) throws IOException, ReflectiveOperationException {
        if (programs.length == 0) {
            System.out.println("ready");
            return;
        }
        if (programs.length == 1 && !programs[0].contains(" ")) {
            System.identityHashCode(new Object());
            Method main = Class.forName(programs[0]).getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) new String[0]);
            return;
        }
        CompiledCode code = new CompiledCode();
        for (String program : programs) {
            System.out.print(report(program, code));
            System.out.flush();
        }
    }

    /** With no {@code code}, no method is reported as compiled. */
    static String report(String program, CompiledCode code) throws IOException, ReflectiveOperationException {
        long start = System.nanoTime();
        String[] words = program.trim().split(" ");
        Harness harness = new Harness(Class.forName(words[0]), code);
        String exhausted = "";
        try {
            harness.follow(Arrays.asList(words).subList(1, words.length));
        } catch (OutOfMemoryError | StackOverflowError error) {
            exhausted = error.getClass().getName();
        }
        // A crash of the compiler must not land on the next program.
        Jit.awaitIdle();
        harness.output.append("#\t").append(System.nanoTime() - start).append('\t').append(exhausted);
        for (String method : harness.compiled) {
            harness.output.append('\t').append(method);
        }
        return harness.output.append('\n').toString();
    }

    private Harness(Class<?> program, CompiledCode code) throws ReflectiveOperationException {
        this.code = code;
        run = program.getMethod("run", int.class);
        if (code != null) {
            addMethods(program);
        }
    }

    private void addMethods(Class<?> type) {
        for (Method method : type.getDeclaredMethods()) {
            if (!type.isInterface() && !SCAFFOLDING.contains(method.getName())) {
                interpreted.add(method);
            }
        }
        for (Class<?> nested : type.getDeclaredClasses()) {
            addMethods(nested);
            interpreted.addAll(Arrays.asList(nested.getDeclaredConstructors()));
        }
    }

    /** ART picks its own tiers, so of the steps that compile only the optimising one means anything here. */
    private void follow(List<String> steps) throws IOException, ReflectiveOperationException {
        for (String step : steps) {
            if (step.startsWith("call=")) {
                int input = Integer.parseInt(step.substring("call=".length()));
                results.put(input, call(input));
                print(input, results.get(input));
            } else if (step.startsWith("c2=")) {
                warmUp();
            }
        }
    }

    /** Repeats the calls so far until the JIT has taken every method. They are printed only if a result changes. */
    private void warmUp() throws IOException, ReflectiveOperationException {
        Integer[] inputs = results.keySet().toArray(new Integer[0]);
        for (int i = 0; Jit.isOn() && inputs.length > 0 && i < MAX_WARM_UP_CALLS; i++) {
            int input = inputs[i % inputs.length];
            String result = call(input);
            if (!result.equals(results.get(input))) {
                print(input, result);
            }
            if (code != null && interpreted.isEmpty()) {
                break;
            }
        }
        noteCompiled();
    }

    private String call(int input) throws IOException, ReflectiveOperationException {
        if (Jit.isOn()) {
            noteCompiled();
        }
        try {
            return run.invoke(null, input).toString();
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof OutOfMemoryError || thrown.getCause() instanceof StackOverflowError) {
                throw (Error) thrown.getCause();
            }
            return thrown.getCause().getClass().getName();
        }
    }

    private void noteCompiled() throws IOException, ReflectiveOperationException {
        Jit.awaitIdle();
        for (int i = interpreted.size() - 1; i >= 0; i--) {
            if (code.has(interpreted.get(i))) {
                Executable method = interpreted.remove(i);
                compiled.add(method.getDeclaringClass().getName() + " " + (method instanceof Method ? method.getName() : "<init>"));
            }
        }
    }

    private void print(int input, String result) {
        output.append("run(").append(input).append(") = ").append(result).append('\n');
    }
}
