package drover.process;

import java.io.*;
import java.net.*;
import java.util.*;
import java.util.regex.Pattern;
import java.util.zip.*;

/** Loads the app's classes, and shows it only what a phone has. The APKs give its Java resources. */
public final class AppLoader extends URLClassLoader {
    /** Stack frames carry it. */
    public static final String NAME = "apk";

    private static final Pattern PLATFORM =
            Pattern.compile("(android|com\\.android|dalvik|libcore|drover|jdk\\.internal\\.reflect"
                    + "|java(?!\\.(awt(?!\\.font)|lang\\.(management|Module|instrument)|rmi|net\\.http|applet))"
                    + "|javax\\.(crypto|microedition|net|security|sql|xml(?!\\.stream))|sun\\.misc"
                    + "|org\\.(apache\\.(http|commons\\.(logging|codec))|json|w3c|xml|xmlpull|kxml2|ccil))\\..*");

    static {
        registerAsParallelCapable();
    }

    private final ZipFile classes;

    public AppLoader(ZipFile classes, URL[] apks) {
        super(NAME, apks, ClassLoader.getSystemClassLoader());
        this.classes = classes;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) return loaded;
            ZipEntry entry = classes.getEntry(name.replace('.', '/').concat(".class"));
            if (entry == null) return ofPlatform(name);
            try (InputStream in = classes.getInputStream(entry)) {
                byte[] code = in.readNBytes((int) entry.getSize());
                return defineClass(name, code, 0, code.length);
            } catch (IOException e) {
                throw new LinkageError(name, e);
            }
        }
    }

    private Class<?> ofPlatform(String name) throws ClassNotFoundException {
        if (PLATFORM.matcher(name).matches()) {
            try {
                Class<?> type = getParent().loadClass(name);
                // The linker's stand-ins for classes of other Android versions are synthetic.
                if (!type.isSynthetic()) return type;
            } catch (ClassNotFoundException absent) {
                // Reported below, in Android's words.
            }
        }
        throw Art.asOnPhone(new ClassNotFoundException("Didn't find class \"" + name + "\" on path: DexPathList"));
    }

    @Override
    public URL getResource(String name) {
        return findResource(name);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        return findResources(name);
    }
}
