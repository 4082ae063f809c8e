package drover.process;

import drover.kernel.Hook.*;
import java.io.*;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import javax.xml.parsers.*;
import org.robolectric.nativeruntime.NativeAllocationRegistryNatives;
import org.xml.sax.*;

/** What Android's class library has and the JDK lacks, or does otherwise. */
public final class Library {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final Pattern REGEX_COMMENT = Pattern.compile("(?<!\\\\)\\(\\?#[^)]*\\)");
    private static final Pattern POSIX_CLASS = Pattern.compile("\\[:([a-z])([a-z]+):]");
    private static final long NATIVE_BYTES_PER_COLLECTION = 128 << 20;

    private static long nativeBytes;

    private Library() {}

    @Redirects("java.util.regex.Pattern.compile")
    public static Pattern compile(String regex) {
        return compile(regex, 0);
    }

    /** Android's regular expressions are ICU's, which have comments and POSIX classes. */
    @Redirects("java.util.regex.Pattern.compile")
    public static Pattern compile(String regex, int flags) {
        if (regex.contains("(?#")) regex = REGEX_COMMENT.matcher(regex).replaceAll("");
        if (regex.contains("[:")) {
            regex = POSIX_CLASS
                    .matcher(regex)
                    .replaceAll(name -> "\\\\p{" + name.group(1).toUpperCase(Locale.ROOT) + "$2}");
        }
        return Pattern.compile(regex, flags);
    }

    @Redirects("java.lang.String.format")
    public static String format(String format, Object[] values) {
        return format(Locale.getDefault(), format, values);
    }

    /** Android reads argument 0 as the next one. */
    @Redirects("java.lang.String.format")
    public static String format(Locale locale, String format, Object[] values) {
        return String.format(locale, format.replace("%0$", "%"), values);
    }

    @Redirects("java.util.Collections.sort")
    public static <T> void sort(List<T> list) {
        sort(list, null);
    }

    /** For apps that target Android 7 or older, sorting is no change that an iterator would mind. */
    @Redirects("java.util.Collections.sort")
    public static <T> void sort(List<T> list, Comparator<? super T> order) {
        if (list instanceof CopyOnWriteArrayList || AppProcess.current() == null || Art.targetSdk() > 25) {
            list.sort(order);
            return;
        }
        List<T> sorted = new ArrayList<>(list);
        sorted.sort(order);
        ListIterator<T> places = list.listIterator();
        for (T element : sorted) {
            places.next();
            places.set(element);
        }
    }

    /** The framework calls overloads for each type of array. */
    @Redirects("java.lang.System.arraycopy")
    public static void copy(Object from, int fromIndex, Object to, int toIndex, int length) {
        System.arraycopy(from, fromIndex, to, toIndex, length);
    }

    @Redirects("java.util.LinkedHashMap.eldest")
    public static Object eldest(LinkedHashMap<?, ?> map) {
        return map.isEmpty() ? null : map.entrySet().iterator().next();
    }

    @Redirects("java.util.Locale.adjustLanguageCode")
    public static String languageCode(String code) {
        return code.toLowerCase(Locale.ROOT);
    }

    @Redirects("java.io.FileDescriptor.getInt$")
    public static int number(FileDescriptor descriptor) {
        return Reflect.get(descriptor, "fd");
    }

    @Redirects("java.io.FileDescriptor.setInt$")
    public static void setNumber(FileDescriptor descriptor, int number) {
        Reflect.set(descriptor, "fd", number);
    }

    @Redirects("java.io.FileDescriptor.release$")
    public static FileDescriptor release(FileDescriptor descriptor) {
        FileDescriptor moved = Reflect.set(new FileDescriptor(), "fd", number(descriptor));
        setNumber(descriptor, -1);
        return moved;
    }

    @Redirects("java.nio.NioUtils.unsafeArray")
    public static byte[] array(ByteBuffer buffer) {
        return buffer.array();
    }

    @Replaces("libcore.util.NativeAllocationRegistry.registerNativeAllocation")
    public static Runnable freeWith(libcore.util.NativeAllocationRegistry registry, Object owner, long pointer) {
        long free = Reflect.get(registry, "freeFunction");
        if (free == 0 || pointer == 0) return () -> {};
        // As on ART, native memory counts towards a collection: bitmaps are most of it.
        nativeBytes += Reflect.<Long>get(registry, "size");
        if (nativeBytes > NATIVE_BYTES_PER_COLLECTION) {
            nativeBytes = 0;
            System.gc();
        }
        return CLEANER.register(owner, () -> NativeAllocationRegistryNatives.applyFreeFunction(free, pointer))::clean;
    }

    /** Expat is native code. */
    @Replaces("org.apache.harmony.xml.ExpatReader.parse")
    public static void parse(org.apache.harmony.xml.ExpatReader expat, InputSource source)
            throws IOException, SAXException {
        try {
            XMLReader reader =
                    SAXParserFactory.newDefaultNSInstance().newSAXParser().getXMLReader();
            reader.setContentHandler(expat.getContentHandler());
            reader.setEntityResolver((publicId, systemId) -> new InputSource(new StringReader("")));
            reader.parse(source);
        } catch (ParserConfigurationException e) {
            throw new SAXException(e);
        }
    }

    @Replaces("libcore.content.type.MimeMap.getDefault")
    public static Object mimeTypes() {
        return MimeTypes.MAP;
    }

    private static final class MimeTypes {
        static final Object MAP = Reflect.call(Reflect.type("android.content.type.DefaultMimeMapFactory"), "create");
    }
}
