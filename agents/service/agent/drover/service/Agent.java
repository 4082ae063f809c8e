package drover.service;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Builds values and makes calls under app_process. A request is a letter and its operands; it and its reply each have
 * their length in front. With arguments, it replays a file of calls: see {@link Replay}.
 */
public final class Agent {
    private static final byte[] GREETING = "drover-agent\n".getBytes(StandardCharsets.UTF_8);

    private final Target target = new Target();

    private Agent() { }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            System.exit(Replay.run(args[0], args[1], Long.parseLong(args[2])));
        }
        DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        out.write(GREETING);
        Agent agent = new Agent();
        for (ByteBuffer request; (request = receive(in)) != null; ) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream reply = new DataOutputStream(bytes);
            reply.writeInt(0);
            agent.serve(request, reply);
            out.write(ByteBuffer.wrap(bytes.toByteArray()).putInt(0, bytes.size() - 4).array());
        }
        System.exit(0);
    }

    private void serve(ByteBuffer request, DataOutputStream reply) throws Exception {
        switch (request.get()) {
            case 'N':
                write(reply, Discovery.names());
                break;
            case 'S':
                write(reply, Discovery.describe(text(request)));
                break;
            case 'T':
                write(reply, Types.describe(text(request)));
                break;
            case 'O':
                target.open(text(request), request.getInt());
                reply.writeInt(target.pid());
                reply.writeInt(request.get() == 0 ? 0 : target.trace());
                break;
            case 'V':
                write(reply, target.tryValue(request));
                break;
            case 'R':
                target.call(request, reply, false);
                break;
            case 'C':
                target.call(request, reply, true);
                break;
            case 'W':
                reply.writeBoolean(target.survives(request.getInt()));
                break;
            default:
                throw new IOException("an unknown request");
        }
    }

    /** Null at the end. */
    static ByteBuffer receive(DataInputStream in) throws IOException {
        try {
            byte[] request = new byte[in.readInt()];
            in.readFully(request);
            return ByteBuffer.wrap(request);
        } catch (EOFException end) {
            return null;
        }
    }

    static String text(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    static void write(DataOutputStream out, String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
    }
}
