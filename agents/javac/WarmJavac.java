import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles in memory. A request is the options, then a path and a text for each source. The reply is javac's
 * errors, if it failed, then a name and bytes for each class.
 */
final class WarmJavac {
    private WarmJavac() { }

    public static void main(String[] args) throws IOException, URISyntaxException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager platform = javac.getStandardFileManager(null, null, null);
        platform.setLocation(StandardLocation.CLASS_PATH, List.of());
        Channel channel = new Channel();
        channel.send();
        for (List<byte[]> request; (request = channel.receive()) != null; channel.send()) {
            List<JavaFileObject> sources = new ArrayList<>();
            for (int i = 1; i < request.size(); i += 2) {
                sources.add(source(Channel.text(request.get(i)), Channel.text(request.get(i + 1))));
            }
            List<String> options = List.of(Channel.text(request.get(0)).split(" "));
            Map<String, ByteArrayOutputStream> classes = new LinkedHashMap<>();
            StringWriter errors = new StringWriter();
            boolean compiled = javac.getTask(errors, collecting(platform, classes), null, options, null, sources).call();
            channel.add(compiled ? "" : errors + "\n");
            for (Map.Entry<String, ByteArrayOutputStream> entry : classes.entrySet()) {
                channel.add(entry.getKey());
                channel.add(entry.getValue().toByteArray());
            }
        }
    }

    private static JavaFileObject source(String path, String text) throws URISyntaxException {
        return new SimpleJavaFileObject(new URI(null, null, path, null), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }
        };
    }

    private static JavaFileManager collecting(JavaFileManager platform, Map<String, ByteArrayOutputStream> classes) {
        return new ForwardingJavaFileManager<JavaFileManager>(platform) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind, FileObject source) {
                return new SimpleJavaFileObject(URI.create("class"), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                        classes.put(name, bytes);
                        return bytes;
                    }
                };
            }
        };
    }
}
