package drover;

import android.content.pm.PackageParser;
import android.util.JsonWriter;
import drover.kernel.Scheduler;
import drover.process.*;
import drover.system.Apk;
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.Security;
import org.json.JSONObject;

/**
 * The JVM device. Standard input is a socket that carries JSON both ways, each message after its length.
 * Usage: Main SDK ANDROID_JAR NATIVE_RUNTIME APK_FOLDER CONVERTED_FOLDER
 */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        PrintStream log = System.err;
        int status = 0;
        try {
            serve(arguments);
        } catch (Throwable problem) {
            problem.printStackTrace(log);
            status = 1;
        }
        // The app's threads must not keep the JVM alive.
        Runtime.getRuntime().halt(status);
    }

    @SuppressWarnings("deprecation") // The parser's successor is part of the system server.
    private static void serve(String[] arguments) throws Exception {
        DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        OutputStream out = new FileOutputStream(FileDescriptor.in);
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(System.out);
        addAndroidsCiphers();
        Robolectric.start(Integer.parseInt(arguments[0]), Path.of(arguments[1]), Path.of(arguments[2]));
        Scheduler.boot();
        Device device = null;
        String refusal = null;
        try {
            device = new Device(new Apk(new File(arguments[3]), new File(arguments[4])));
        } catch (PackageParser.PackageParserException e) {
            refusal = e.getCause() == null ? e.getMessage() : e.getMessage() + ": " + e.getCause().getMessage();
        }
        while (true) {
            byte[] request;
            try {
                request = in.readNBytes(in.readInt());
            } catch (EOFException workerHasGone) {
                return;
            }
            StringWriter text = new StringWriter();
            JsonWriter reply = new JsonWriter(text).beginObject();
            if (device == null) reply.name("refusal").value(refusal);
            else device.perform(new JSONObject(new String(request, StandardCharsets.UTF_8)), reply);
            reply.endObject().close();
            byte[] message = text.toString().getBytes(StandardCharsets.UTF_8);
            out.write(ByteBuffer.allocate(Integer.BYTES + message.length).putInt(message.length).put(message).array());
        }
    }

    /** Named rather than added, so that it is loaded only if the JDK's providers lack something. */
    private static void addAndroidsCiphers() {
        int next = 1;
        while (Security.getProperty("security.provider." + next) != null) next++;
        Security.setProperty("security.provider." + next, "org.bouncycastle.jce.provider.BouncyCastleProvider");
    }
}
