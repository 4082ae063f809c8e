import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/**
 * Puts a few instructions in front of methods, to do two things for which ART has no flag.
 *
 * <p>The edit {@code interpret=CLASS.METHOD} adds an unlock that is never executed and has no lock. ART neither
 * compiles nor inlines a method whose locking it cannot verify. The edit {@code scheduled} does the same to each
 * program's {@code run}, which would otherwise inline the methods under test, and keep their own code from running.
 *
 * <p>The edit {@code osr} adds {@code while (drover.Jit.spins(id)) { }}, which holds a method's first call in the
 * interpreter until its code for on-stack replacement is ready.
 */
final class Prologues {
    private static final List<String> SCAFFOLDING = Arrays.asList("run", "main", "hash", "<init>", "<clinit>");
    /** A switch's padding needs a multiple of four. */
    private static final int PROLOGUE_BYTES = 12;
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    /** Of the other constants, by tag. */
    private static final int[] CONSTANT_BYTES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private final List<String> edits;
    private short spinningMethods;

    private ByteBuffer in;
    private DataOutputStream out;
    private String[] texts;

    Prologues(List<String> edits) {
        this.edits = edits;
    }

    byte[] addTo(String className, byte[] original) throws IOException {
        boolean spins = edits.contains("osr") && !className.equals("Bits");
        boolean hasRun = edits.contains("scheduled") && !className.contains("$");
        if (!spins && !hasRun && edits.stream().noneMatch(edit -> edit.startsWith("interpret=" + className + "."))) {
            return original;
        }
        ByteArrayOutputStream edited = new ByteArrayOutputStream();
        in = ByteBuffer.wrap(original);
        out = new DataOutputStream(edited);
        copy(8);
        short hook = copyConstantsAndAddHook();
        copy(6);
        copy(2 * copyShort());
        for (int fields = copyShort(); fields > 0; fields--) {
            copy(6);
            copyAttributes(null);
        }
        for (int methods = copyShort(); methods > 0; methods--) {
            copy(2);
            String name = texts[copyShort()];
            copy(2);
            if (hasRun && name.equals("run") || edits.contains("interpret=" + className + "." + name)) {
                copyAttributes(badUnlock(hook));
            } else {
                copyAttributes(spins && !SCAFFOLDING.contains(name) ? spin(hook) : null);
            }
        }
        copy(in.remaining());
        return edited.toByteArray();
    }

    /** iconst_m1, invokestatic hook, ifeq +7, ldc_w the hook's class, monitorexit, nop. No dexer can see that it is dead. */
    private static byte[] badUnlock(short hook) {
        ByteBuffer code = ByteBuffer.allocate(PROLOGUE_BYTES).put((byte) 0x02).put((byte) 0xb8).putShort(hook);
        code.put((byte) 0x99).putShort((short) 7).put((byte) 0x13).putShort((short) (hook - 2));
        return code.put((byte) 0xc3).array();
    }

    /** sipush id, invokestatic hook, ifne -6, and three nops. */
    private byte[] spin(short hook) {
        ByteBuffer code = ByteBuffer.allocate(PROLOGUE_BYTES).put((byte) 0x11).putShort(spinningMethods++);
        return code.put((byte) 0xb8).putShort(hook).put((byte) 0x9a).putShort((short) -6).array();
    }

    /** Returns the index of the hook's method reference. */
    private short copyConstantsAndAddHook() throws IOException {
        int count = in.getChar();
        out.writeShort(count + 6);
        texts = new String[count];
        for (int index = 1; index < count; index++) {
            int tag = in.get();
            out.write(tag);
            if (tag == UTF8) {
                texts[index] = new String(copy(copyShort()), StandardCharsets.UTF_8);
            } else {
                copy(CONSTANT_BYTES[tag]);
                index += tag == LONG || tag == DOUBLE ? 1 : 0;
            }
        }
        for (String text : new String[] {"drover/Jit", "spins", "(I)Z"}) {
            out.write(UTF8);
            out.writeUTF(text);
        }
        // The class, the name and type, and the method.
        ByteBuffer references = ByteBuffer.allocate(13).put((byte) 7).putChar((char) count);
        references.put((byte) 12).putChar((char) (count + 1)).putChar((char) (count + 2));
        out.write(references.put((byte) 10).putChar((char) (count + 3)).putChar((char) (count + 4)).array());
        return (short) (count + 5);
    }

    private void copyAttributes(byte[] prologue) throws IOException {
        for (int attributes = copyShort(); attributes > 0; attributes--) {
            String name = texts[copyShort()];
            byte[] attribute = new byte[in.getInt()];
            in.get(attribute);
            if (prologue != null && name.equals("Code")) {
                attribute = prefixed(ByteBuffer.wrap(attribute), prologue);
            }
            out.writeInt(attribute.length);
            out.write(attribute);
        }
    }

    /** Line numbers and stack maps are dropped, since a dexer needs neither. */
    private static byte[] prefixed(ByteBuffer code, byte[] prologue) {
        ByteBuffer edited = ByteBuffer.allocate(code.remaining() + prologue.length);
        edited.putChar((char) Math.max(1, code.getChar())).putChar(code.getChar());
        byte[] instructions = new byte[code.getInt()];
        code.get(instructions);
        edited.putInt(prologue.length + instructions.length).put(prologue).put(instructions);
        char handlers = code.getChar();
        edited.putChar(handlers);
        // Each handler is three offsets and a type.
        for (int field = 0; field < 4 * handlers; field++) {
            edited.putChar((char) (code.getChar() + (field % 4 == 3 ? 0 : prologue.length)));
        }
        edited.putChar((char) 0);
        return Arrays.copyOf(edited.array(), edited.position());
    }

    private int copyShort() throws IOException {
        int value = in.getChar();
        out.writeShort(value);
        return value;
    }

    private byte[] copy(int length) throws IOException {
        byte[] bytes = new byte[length];
        in.get(bytes);
        out.write(bytes);
        return bytes;
    }
}
