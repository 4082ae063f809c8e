package drover.content;

import android.content.*;
import android.database.*;
import android.net.Uri;
import android.os.ParcelFileDescriptor;
import android.provider.DocumentsContract;
import android.provider.DocumentsContract.Document;
import android.webkit.MimeTypeMap;
import drover.kernel.Surroundings;
import java.io.*;
import java.util.*;

/** Shared storage as the file picker hands it out. */
public final class Documents extends ContentProvider {
    public static final String AUTHORITY = "com.android.externalstorage.documents";

    private static final String VOLUME = "primary:";
    private static final int MAX_CHOICES = 8;

    /** The files of a MIME type, by name. */
    public static Map<String, Uri> choices(String type) {
        Map<String, Uri> choices = new LinkedHashMap<>();
        for (File file : sharedFiles()) {
            if (choices.size() < MAX_CHOICES && ClipDescription.compareMimeTypes(typeOf(file), type)) {
                choices.put(file.getName(), uriOf(file));
            }
        }
        return choices;
    }

    static List<File> sharedFiles() {
        List<File> files = new ArrayList<>();
        for (Deque<File> open = new ArrayDeque<>(List.of(new File(Surroundings.SHARED))); !open.isEmpty(); ) {
            File next = open.remove();
            File[] children = next.getName().equals("Android") ? null : next.listFiles();
            if (children != null) open.addAll(new TreeSet<>(List.of(children)));
            else if (next.isFile()) files.add(next);
        }
        return files;
    }

    public static Uri create(String title) {
        String path =
                "Download/" + Objects.requireNonNullElse(title, "untitled").replaceAll("[^\\w .-]", "_");
        try {
            Storage.put(path, new byte[0]);
        } catch (IOException unwritable) {
            // The app finds out when it opens the document.
        }
        return uriOf(new File(Surroundings.SHARED, path));
    }

    static String typeOf(File file) {
        String extension = file.getName().replaceAll(".*\\.", "").toLowerCase(Locale.ROOT);
        return Objects.requireNonNullElse(
                MimeTypeMap.getSingleton().getMimeTypeFromExtension(extension), "application/octet-stream");
    }

    private static Uri uriOf(File file) {
        return DocumentsContract.buildDocumentUri(
                AUTHORITY, VOLUME + file.getPath().substring(Surroundings.SHARED.length() + 1));
    }

    private static File fileOf(Uri uri) {
        return new File(Surroundings.SHARED, uri.getLastPathSegment().replace(VOLUME, ""));
    }

    @Override
    public boolean onCreate() {
        return true;
    }

    @Override
    public Cursor query(Uri uri, String[] projection, String selection, String[] arguments, String order) {
        File file = fileOf(uri);
        Map<String, Object> row = new TreeMap<>(Map.of(
                Document.COLUMN_DOCUMENT_ID, uri.getLastPathSegment(), Document.COLUMN_DISPLAY_NAME, file.getName(),
                Document.COLUMN_MIME_TYPE, typeOf(file), Document.COLUMN_SIZE, file.length(),
                Document.COLUMN_LAST_MODIFIED, file.lastModified(),
                Document.COLUMN_FLAGS, Document.FLAG_SUPPORTS_WRITE));
        MatrixCursor cursor =
                new MatrixCursor(projection != null ? projection : row.keySet().toArray(new String[0]));
        if (file.exists()) {
            cursor.addRow(Arrays.stream(cursor.getColumnNames()).map(row::get).toArray());
        }
        return cursor;
    }

    @Override
    public String getType(Uri uri) {
        return typeOf(fileOf(uri));
    }

    @Override
    public ParcelFileDescriptor openFile(Uri uri, String mode) throws FileNotFoundException {
        return ParcelFileDescriptor.open(fileOf(uri), ParcelFileDescriptor.parseMode(mode));
    }

    @Override
    public Uri insert(Uri uri, ContentValues values) {
        throw new UnsupportedOperationException("Insert not supported");
    }

    @Override
    public int delete(Uri uri, String selection, String[] arguments) {
        throw new UnsupportedOperationException("Delete not supported");
    }

    @Override
    public int update(Uri uri, ContentValues values, String selection, String[] arguments) {
        throw new UnsupportedOperationException("Update not supported");
    }
}
