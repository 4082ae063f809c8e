import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Runs a class on a JVM with all of Android, where each of Android's AIDL interfaces is a service that does nothing.
 * The arguments are Android's jar, the class path that comes before it, the main class and its arguments.
 */
final class WholeAndroid extends URLClassLoader {
    private static final String PROXY = "$Stub$Proxy.class";

    private WholeAndroid() {
        super(new URL[0], getPlatformClassLoader());
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        WholeAndroid loader = new WholeAndroid();
        for (String path : (args[1] + ":" + args[0]).split(":")) {
            loader.addURL(new File(path).toURI().toURL());
        }
        try (ZipFile jar = new ZipFile(args[0])) {
            var add = loader.loadClass("android.os.ServiceManager").getMethod("addIdle", String.class);
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().endsWith(PROXY)) {
                    add.invoke(null, entry.getName().replace(PROXY, "").replace('/', '.'));
                }
            }
        }
        Object rest = Arrays.copyOfRange(args, 3, args.length);
        loader.loadClass(args[2]).getMethod("main", String[].class).invoke(null, rest);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        URL file = findResource(name.replace('.', '/') + ".class");
        if (file == null) {
            throw new ClassNotFoundException(name);
        }
        try (InputStream in = file.openStream()) {
            byte[] bytes = Natives.replace(in.readAllBytes());
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException error) {
            throw new ClassNotFoundException(name, error);
        }
    }
}
