package drover.service;

import java.io.File;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.RandomAccessFile;

/** Makers for the worker's recipes, where Android has none that is safe with random arguments. */
public final class Samples {
    /** Kept open until their call is long over. */
    private static final RandomAccessFile[] FILES = new RandomAccessFile[64];
    private static int next;

    private Samples() { }

    /** A file that has no name. */
    public static FileDescriptor file(byte[] content) throws IOException {
        next = (next + 1) % FILES.length;
        if (FILES[next] != null) {
            FILES[next].close();
        }
        File path = File.createTempFile("drover", null, new File("/data/local/tmp"));
        FILES[next] = new RandomAccessFile(path, "rw");
        path.delete();
        FILES[next].write(content == null ? new byte[0] : content);
        FILES[next].seek(0);
        return FILES[next].getFD();
    }
}
