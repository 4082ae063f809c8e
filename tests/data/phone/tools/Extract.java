import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Copies classes out of Android's jar: JAR, then pairs of a FOLDER and a PATTERN for the names of outer classes. */
final class Extract {
    private Extract() { }

    public static void main(String[] args) throws IOException {
        try (ZipFile jar = new ZipFile(args[0])) {
            for (int i = 1; i < args.length; i += 2) {
                var pattern = java.util.regex.Pattern.compile("(" + args[i + 1] + ")(\\$.*)?\\.class");
                for (ZipEntry entry : Collections.list(jar.entries())) {
                    Path file = Path.of(args[i], entry.getName());
                    if (pattern.matcher(entry.getName()).matches()) {
                        Files.createDirectories(file.getParent());
                        Files.write(file, Natives.replace(jar.getInputStream(entry).readAllBytes()));
                    }
                }
            }
        }
    }
}
