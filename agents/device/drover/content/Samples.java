package drover.content;

import android.content.res.Resources;
import android.graphics.Bitmap;
import android.graphics.drawable.*;
import drover.kernel.Hook.Replaces;
import java.io.ByteArrayOutputStream;
import java.nio.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** The files that every fresh phone has. */
public final class Samples {
    private static final int WIDTH = 160;
    private static final int HEIGHT = 120;
    private static final int SAMPLES_A_SECOND = 8000;
    private static final Map<String, byte[]> FILES = new LinkedHashMap<>();

    private Samples() {}

    /** By path in shared storage. */
    static Map<String, byte[]> files() {
        if (FILES.isEmpty()) {
            for (int i = 1; i <= 3; i++) FILES.put("DCIM/Camera/IMG_000" + i + ".jpg", photo(i));
            FILES.put("Music/Morning.wav", song());
            FILES.put("Music/Evening.wav", song());
            FILES.put("Documents/notes.txt", "Buy milk\n".getBytes(StandardCharsets.UTF_8));
        }
        return FILES;
    }

    /** Noise, because readers of photos reject tiny files. */
    public static Bitmap picture(int seed) {
        int[] pixels = new int[WIDTH * HEIGHT];
        Random noise = new Random(seed);
        Arrays.setAll(pixels, i -> noise.nextInt() | 0xff000000);
        return Bitmap.createBitmap(pixels, WIDTH, HEIGHT, Bitmap.Config.ARGB_8888);
    }

    @Replaces({
        "android.provider.MediaStore$Images$Thumbnails.getThumbnail",
        "android.provider.MediaStore$Video$Thumbnails.getThumbnail"
    })
    public static Bitmap thumbnail() {
        return picture(0);
    }

    @Replaces({"android.app.WallpaperManager.getDrawable", "android.app.WallpaperManager.getFastDrawable"})
    public static Drawable wallpaper() {
        return new BitmapDrawable(Resources.getSystem(), picture(0));
    }

    public static byte[] photo(int seed) {
        ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
        picture(seed).compress(Bitmap.CompressFormat.JPEG, 80, jpeg);
        return jpeg.toByteArray();
    }

    /** A second of 8-bit mono WAV. */
    private static byte[] song() {
        ByteBuffer wav = ByteBuffer.allocate(44 + SAMPLES_A_SECOND).order(ByteOrder.LITTLE_ENDIAN);
        wav.put("RIFF".getBytes(StandardCharsets.US_ASCII)).putInt(36 + SAMPLES_A_SECOND);
        wav.put("WAVEfmt ".getBytes(StandardCharsets.US_ASCII)).putInt(16).putShort((short) 1).putShort((short) 1);
        wav.putInt(SAMPLES_A_SECOND).putInt(SAMPLES_A_SECOND).putShort((short) 1).putShort((short) 8);
        return wav.put("data".getBytes(StandardCharsets.US_ASCII)).putInt(SAMPLES_A_SECOND).array();
    }
}
