import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Turns classes into {@code classes.dex} in the current folder, with the d8 or dx that is on the class path.
 *
 * <p>With no arguments it serves a worker. A request is the edits for {@link Prologues}, then a name and bytes for
 * each class. The reply is the dex file. Both tools exit on bad input, and say why on stderr.
 *
 * <p>Otherwise the arguments are a folder of classes and the edits.
 */
final class Dexer {
    private static final String INPUT = "classes.jar";
    private static final Path OUTPUT = Paths.get("classes.dex");

    private Dexer() { }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        if (args.length > 0) {
            dex(classesIn(Paths.get(args[0])), Arrays.asList(args).subList(1, args.length));
            return;
        }
        Channel channel = new Channel();
        channel.send();
        for (List<byte[]> request; (request = channel.receive()) != null; channel.send()) {
            Map<String, byte[]> classes = new TreeMap<>();
            for (int i = 1; i < request.size(); i += 2) {
                classes.put(Channel.text(request.get(i)), request.get(i + 1));
            }
            dex(classes, Arrays.asList(Channel.text(request.get(0)).split(" ")));
            channel.add(Files.readAllBytes(OUTPUT));
        }
    }

    private static Map<String, byte[]> classesIn(Path folder) throws IOException {
        Map<String, byte[]> classes = new TreeMap<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(path -> path.toString().endsWith(".class")).toArray(Path[]::new)) {
                String name = folder.relativize(file).toString().replaceAll("\\.class$", "").replace('/', '.');
                classes.put(name, Files.readAllBytes(file));
            }
        }
        return classes;
    }

    private static void dex(Map<String, byte[]> classes, List<String> edits) throws IOException, ReflectiveOperationException {
        Prologues prologues = new Prologues(edits);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream jar = new ZipOutputStream(bytes)) {
            jar.setLevel(Deflater.NO_COMPRESSION);
            for (Map.Entry<String, byte[]> entry : classes.entrySet()) {
                jar.putNextEntry(new ZipEntry(entry.getKey().replace('.', '/') + ".class"));
                jar.write(prologues.addTo(entry.getKey(), entry.getValue()));
            }
        }
        Files.deleteIfExists(OUTPUT);
        Files.deleteIfExists(Paths.get(INPUT));
        Files.write(Paths.get(INPUT), bytes.toByteArray());
        // Neither tool optimises: that is the work of the compiler under test.
        if (Dexer.class.getResource("/com/android/tools/r8/D8.class") != null) {
            call("com.android.tools.r8.D8", "--debug", "--min-api", "24", "--lib", System.getProperty("java.home"), "--output", ".", INPUT);
        } else {
            call("com.android.dx.command.dexer.Main", "--no-optimize", "--no-locals", "--positions=none", "--min-sdk-version=24", "--output=" + OUTPUT, INPUT);
        }
    }

    private static void call(String tool, String... arguments) throws ReflectiveOperationException {
        Method main = Class.forName(tool).getMethod("main", String[].class);
        main.invoke(null, (Object) arguments);
    }
}
