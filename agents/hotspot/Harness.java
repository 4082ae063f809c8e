import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs programs in one VM, each in a class loader of its own.
 *
 * <p>With no arguments it serves a worker. A request is the main class, the schedule (empty to call {@code main}),
 * then a name and bytes for each class. The reply is the output, what the VM ran out of, the events seen, and the
 * methods that ran as C2 code.
 *
 * <p>With arguments it replays a failure: each is a folder with classes and a file {@code schedule}, and the last
 * one's output is printed.
 */
final class Harness {
    private Harness() { }

    public static void main(String[] folders) throws IOException, ReflectiveOperationException {
        if (folders.length == 0) {
            serve(new Channel());
            return;
        }
        String output = "";
        for (String name : folders) {
            Path folder = Paths.get(name);
            Schedule schedule = new Schedule(new URLClassLoader(new URL[] {folder.toUri().toURL()}, null).loadClass("Test"));
            output = schedule.follow(Channel.text(Files.readAllBytes(folder.resolve("schedule"))));
        }
        System.out.print(output);
    }

    private static void serve(Channel channel) throws IOException, ReflectiveOperationException {
        System.setIn(new ByteArrayInputStream(new byte[0]));
        channel.send();
        for (List<byte[]> request; (request = channel.receive()) != null; channel.send()) {
            Class<?> program = new Loader(request).loadClass(Channel.text(request.get(0)));
            String steps = Channel.text(request.get(1));
            try {
                if (steps.isEmpty()) {
                    channel.add(callMain(program));
                    continue;
                }
                Schedule schedule = new Schedule(program);
                channel.add(schedule.follow(steps));
                channel.add("");
                channel.add((schedule.replacedOnStack ? "osr " : "") + (schedule.deoptimised ? "deopt" : ""));
                channel.add(String.join("\n", schedule.optimised));
            } catch (OutOfMemoryError | StackOverflowError exhausted) {
                channel.add("");
                channel.add(exhausted.getClass().getName());
            }
        }
    }

    /** What a launcher would print, with its exit status if that is not 0. */
    private static byte[] callMain(Class<?> program) throws IllegalAccessException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, true));
        try {
            Method main = program.getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) new String[0]);
        } catch (InvocationTargetException | NoSuchMethodException | LinkageError | NullPointerException thrown) {
            if (thrown.getCause() instanceof OutOfMemoryError || thrown.getCause() instanceof StackOverflowError) {
                throw (Error) thrown.getCause();
            }
            System.out.println("exit status 1");
        }
        return output.toByteArray();
    }

    /** A program's own classes come first, so that it may bring its own {@code Bits}. */
    private static final class Loader extends ClassLoader {
        private final Map<String, byte[]> classes = new HashMap<>();

        Loader(List<byte[]> request) {
            for (int i = 2; i < request.size(); i += 2) {
                classes.put(Channel.text(request.get(i)), request.get(i + 1));
            }
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] bytes = classes.remove(name);
            return bytes == null ? super.loadClass(name, resolve) : defineClass(name, bytes, 0, bytes.length);
        }
    }
}
