package drover.content;

import android.os.*;
import android.os.storage.StorageVolume;
import drover.kernel.*;
import drover.process.Reflect;
import drover.system.Binders.Serves;
import java.io.*;
import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.*;

/** The phone's files: the app's own, and shared storage with a few photos and songs. */
@Serves("IStorageManager")
public final class Storage {
    private static final List<String> FOLDERS = List.of(
            "Alarms", "Android/data", "DCIM/Camera", "Documents", "Download", "Movies", "Music", "Notifications",
            "Pictures", "Ringtones");

    public static void format(String packageName) throws IOException {
        for (String folder : List.of(Surroundings.SHARED, Surroundings.DATA)) delete(new File(folder));
        for (String folder : FOLDERS) Files.createDirectories(Path.of(Surroundings.SHARED, folder));
        Files.createDirectories(Path.of(Surroundings.DATA, packageName, "device"));
        for (Map.Entry<String, byte[]> sample : Samples.files().entrySet()) put(sample.getKey(), sample.getValue());
    }

    private static void delete(File file) {
        for (File child : Objects.requireNonNullElse(file.listFiles(), new File[0])) delete(child);
        file.delete();
    }

    /** `path` is relative to shared storage. */
    public static void put(String path, byte[] content) throws IOException {
        Path file = Path.of(Surroundings.SHARED, path);
        Files.createDirectories(file.getParent());
        Files.write(file, content);
    }

    /** A folder that the app may not list, such as `.android_secure` on a memory card. */
    public static void putLockedFolder(String path) throws IOException {
        Path folder = Path.of(Surroundings.SHARED, path);
        Files.createDirectories(folder.getParent());
        if (!Files.exists(folder)) Files.createDirectory(folder, PosixFilePermissions.asFileAttribute(Set.of()));
    }

    public StorageVolume[] getVolumeList() {
        File shared = new File(Surroundings.SHARED);
        return new StorageVolume[] {
            Reflect.make(
                    StorageVolume.class, "mId", "emulated", "mPath", shared, "mInternalPath", shared,
                    "mDescription", "Internal shared storage", "mPrimary", true, "mEmulated", true,
                    "mState", Environment.MEDIA_MOUNTED, "mOwner", android.os.Process.myUserHandle())
        };
    }

    public boolean isUserKeyUnlocked() {
        return true;
    }
}
