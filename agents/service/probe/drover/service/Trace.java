package drover.service;

import android.system.Os;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** The file that the agent and the traced process both map. It outlasts a process that a call brings down. */
final class Trace {
    /** SELinux lets system_server map files here. */
    static final String PATH = "/data/system/drover.trace";
    static final int BYTES = 1 << 19;

    /** The offset of the running call's number, which is 0 between calls. */
    static final int CALL = 0;
    /** The offsets of the two process ids. */
    static final int AGENT = 4;
    static final int HOST = 8;
    /** The offset of the offset at which the records end. */
    static final int END = 12;
    static final int RECORDS = 16;

    static final int BRANCH = 0;
    static final int NUMBERS = 1;
    static final int TEXTS = 2;

    private Trace() { }

    static ByteBuffer map() throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(PATH, "rw")) {
            return file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, BYTES);
        }
    }

    /** A process that cannot map the file must still start. The agent then misses its id. */
    static ByteBuffer announce() {
        try {
            return map().putInt(HOST, Os.getpid());
        } catch (IOException denied) {
            return ByteBuffer.allocate(RECORDS);
        }
    }
}
