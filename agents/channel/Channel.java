import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The line to the worker: standard input is a socket. A message and each of its fields is a length and bytes. */
final class Channel {
    private final DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
    private final FileOutputStream out = new FileOutputStream(FileDescriptor.in);
    private final ByteArrayOutputStream reply = new ByteArrayOutputStream();

    /** The next request's fields, or null once the worker has gone. */
    List<byte[]> receive() throws IOException {
        List<byte[]> fields = new ArrayList<>();
        try {
            for (int left = in.readInt(); left > 0; ) {
                byte[] field = new byte[in.readInt()];
                in.readFully(field);
                fields.add(field);
                left -= 4 + field.length;
            }
        } catch (EOFException gone) {
            return null;
        }
        return fields;
    }

    void add(byte[] field) throws IOException {
        new DataOutputStream(reply).writeInt(field.length);
        reply.write(field);
    }

    void add(String field) throws IOException {
        add(field.getBytes(StandardCharsets.UTF_8));
    }

    /** Sends the fields added since the last message. */
    void send() throws IOException {
        out.write(ByteBuffer.allocate(4 + reply.size()).putInt(reply.size()).put(reply.toByteArray()).array());
        reply.reset();
    }

    static String text(byte[] field) {
        return new String(field, StandardCharsets.UTF_8);
    }
}
