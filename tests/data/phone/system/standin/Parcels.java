package standin;

import android.os.IBinder;
import java.io.FileDescriptor;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The native half of Android's Parcel. As there, reading past the end gives zeroes. */
public final class Parcels {
    private static final int MAX_BYTES = 1 << 20;
    private static volatile Parcels[] all = new Parcels[64];

    private byte[] bytes = new byte[256];
    private int size;
    private int position;

    private Parcels() { }

    private static Parcels of(long handle) {
        return all[(int) handle];
    }

    public static synchronized long nativeCreate() {
        int free = 1;
        while (free < all.length && all[free] != null) {
            free++;
        }
        all = free < all.length ? all : Arrays.copyOf(all, 2 * free);
        all[free] = new Parcels();
        return free;
    }

    public static synchronized void nativeDestroy(long handle) {
        all[(int) handle] = null;
    }

    public static void nativeFreeBuffer(long handle) {
        of(handle).size = of(handle).position = 0;
    }

    public static int nativeDataSize(long handle) {
        return of(handle).size;
    }

    public static int nativeDataAvail(long handle) {
        return Math.max(0, of(handle).size - of(handle).position);
    }

    public static int nativeDataPosition(long handle) {
        return of(handle).position;
    }

    public static void nativeSetDataPosition(long handle, int position) {
        of(handle).position = position;
    }

    /** Returns where the bytes go. */
    private int reserve(int length) {
        int at = position;
        if (at + length > MAX_BYTES) {
            throw new IllegalArgumentException("too large for a transaction");
        }
        position += (length + 3) & ~3;
        size = Math.max(size, position);
        bytes = size <= bytes.length ? bytes : Arrays.copyOf(bytes, 2 * size);
        return at;
    }

    public static void nativeWriteInt(long handle, int value) {
        Parcels parcel = of(handle);
        for (int i = 0, at = parcel.reserve(4); i < 4; i++) {
            parcel.bytes[at + i] = (byte) (value >> 8 * i);
        }
    }

    public static int nativeReadInt(long handle) {
        Parcels parcel = of(handle);
        int value = 0;
        for (int i = 0, count = nativeDataAvail(handle) < 4 ? 0 : 4; i < count; i++) {
            value |= (parcel.bytes[parcel.position++] & 0xff) << 8 * i;
        }
        return value;
    }

    public static void nativeWriteLong(long handle, long value) {
        nativeWriteInt(handle, (int) value);
        nativeWriteInt(handle, (int) (value >> 32));
    }

    public static long nativeReadLong(long handle) {
        return nativeReadInt(handle) & 0xffffffffL | (long) nativeReadInt(handle) << 32;
    }

    public static void nativeWriteFloat(long handle, float value) {
        nativeWriteInt(handle, Float.floatToRawIntBits(value));
    }

    public static float nativeReadFloat(long handle) {
        return Float.intBitsToFloat(nativeReadInt(handle));
    }

    public static void nativeWriteDouble(long handle, double value) {
        nativeWriteLong(handle, Double.doubleToRawLongBits(value));
    }

    public static double nativeReadDouble(long handle) {
        return Double.longBitsToDouble(nativeReadLong(handle));
    }

    private static void append(long handle, byte[] bytes, int offset, int length) {
        int at = of(handle).reserve(length);
        System.arraycopy(bytes, offset, of(handle).bytes, at, length);
    }

    public static void nativeWriteByteArray(long handle, byte[] bytes, int offset, int length) {
        nativeWriteInt(handle, length);
        append(handle, bytes, offset, length);
    }

    public static byte[] nativeCreateByteArray(long handle) {
        int length = nativeReadInt(handle);
        if (length < 0 || length > nativeDataAvail(handle)) {
            return null;
        }
        int at = of(handle).reserve(length);
        return Arrays.copyOfRange(of(handle).bytes, at, at + length);
    }

    public static void nativeWriteString(long handle, String text) {
        byte[] bytes = text == null ? new byte[0] : text.getBytes(StandardCharsets.UTF_8);
        nativeWriteInt(handle, text == null ? -1 : bytes.length);
        append(handle, bytes, 0, bytes.length);
    }

    public static String nativeReadString(long handle) {
        byte[] bytes = nativeCreateByteArray(handle);
        return bytes == null ? null : new String(bytes, StandardCharsets.UTF_8);
    }

    public static void nativeWriteString8(long handle, String text) {
        nativeWriteString(handle, text);
    }

    public static String nativeReadString8(long handle) {
        return nativeReadString(handle);
    }

    public static void nativeWriteString16(long handle, String text) {
        nativeWriteString(handle, text);
    }

    public static String nativeReadString16(long handle) {
        return nativeReadString(handle);
    }

    public static void nativeWriteStrongBinder(long handle, IBinder binder) {
        nativeWriteLong(handle, Transport.addressOf(binder));
    }

    public static IBinder nativeReadStrongBinder(long handle) {
        return Transport.binderAt(nativeReadLong(handle));
    }

    /** Files do not cross to the other process. */
    public static FileDescriptor nativeReadFileDescriptor(long handle) {
        return new FileDescriptor();
    }

    public static byte[] nativeMarshall(long handle) {
        return Arrays.copyOf(of(handle).bytes, of(handle).size);
    }

    public static void nativeUnmarshall(long handle, byte[] bytes, int offset, int length) {
        nativeFreeBuffer(handle);
        append(handle, bytes, offset, length);
    }

    public static void nativeAppendFrom(long handle, long other, int offset, int length) {
        if (length < 0 || offset + length > of(other).size) {
            throw new IllegalArgumentException("past the parcel's end");
        }
        append(handle, of(other).bytes, offset, length);
    }
}
