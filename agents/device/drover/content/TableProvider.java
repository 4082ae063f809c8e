package drover.content;

import android.content.*;
import android.database.*;
import android.net.Uri;
import android.os.ParcelFileDescriptor;
import drover.process.Faked;
import drover.system.Permissions;
import java.io.*;
import java.util.*;

/** The phone's providers of media, contacts, messages, calls and events. */
public final class TableProvider extends ContentProvider {
    private final Tables tables;
    private final Permissions permissions;

    public TableProvider(Tables tables, Permissions permissions) {
        this.tables = tables;
        this.permissions = permissions;
    }

    /** The selection, narrowed to the rows that the URI names. */
    static String rowsOf(Uri uri, String selection) {
        List<String> terms = new ArrayList<>(List.of("1"));
        if (selection != null && !selection.isBlank()) terms.add(selection);
        if (isItem(uri)) terms.add(0, "_id = " + uri.getLastPathSegment());
        if (mediaType(uri) > 0) terms.add(0, "media_type = " + mediaType(uri));
        // Apps close the parenthesis themselves to add a GROUP BY, so theirs comes last.
        return "(" + String.join(") AND (", terms) + ")";
    }

    /** 1 for images, 2 for audio, 3 for video, and 0 for any other collection. */
    private static int mediaType(Uri uri) {
        List<String> path = uri.getPathSegments();
        boolean isMedia = Tables.tableOf(uri).equals("media") && path.size() > 1;
        return isMedia ? List.of("images", "audio", "video").indexOf(path.get(1)) + 1 : 0;
    }

    private static boolean isItem(Uri uri) {
        return Objects.toString(uri.getLastPathSegment(), "").matches("\\d{1,18}");
    }

    private String open(Uri uri) {
        String table = Tables.tableOf(uri);
        // A single row may have been granted by a picker.
        if (table.equals("contacts") && !uri.getPath().matches(".*/\\d+.*")) {
            permissions.enforce("READ_CONTACTS", "WRITE_CONTACTS", "opening provider " + uri);
        }
        if (table.equals("messages")) permissions.enforce("READ_SMS", "WRITE_SMS", "opening provider " + uri);
        if (table.startsWith("call_log")) {
            permissions.enforce("READ_CALL_LOG", "WRITE_CALL_LOG", "opening provider " + uri);
        }
        if (table.contains("calendar")) {
            permissions.enforce("READ_CALENDAR", "WRITE_CALENDAR", "opening provider " + uri);
        }
        Faked.note("system provider", uri.getAuthority());
        return table;
    }

    @Override
    public boolean onCreate() {
        return true;
    }

    @Override
    public Cursor query(Uri uri, String[] projection, String selection, String[] arguments, String order) {
        String table = open(uri);
        return tables.with(table, () -> tables.database()
                .query(table, projection, rowsOf(uri, selection), arguments, null, null, order));
    }

    @Override
    public Uri insert(Uri uri, ContentValues values) {
        String table = open(uri);
        ContentValues row = values == null ? new ContentValues() : new ContentValues(values);
        if (mediaType(uri) > 0) row.put("media_type", mediaType(uri));
        if (table.equals("media") && !row.containsKey("_data")) {
            row.put("_data", drover.kernel.Surroundings.SHARED + "/Pictures/" + UUID.randomUUID());
        }
        return ContentUris.withAppendedId(
                uri, tables.with(table, () -> tables.database().insertOrThrow(table, "_id", row)));
    }

    @Override
    public int delete(Uri uri, String selection, String[] arguments) {
        String table = open(uri);
        return tables.with(table, () -> tables.database().delete(table, rowsOf(uri, selection), arguments));
    }

    @Override
    public int update(Uri uri, ContentValues values, String selection, String[] arguments) {
        String table = open(uri);
        return tables.with(table, () -> tables.database().update(table, values, rowsOf(uri, selection), arguments));
    }

    @Override
    public String getType(Uri uri) {
        if (!Tables.tableOf(uri).equals("media")) {
            return isItem(uri) ? "vnd.android.cursor.item/contact" : "vnd.android.cursor.dir/contact";
        }
        return isItem(uri) ? column(uri, "mime_type") : "vnd.android.cursor.dir/image";
    }

    @Override
    public ParcelFileDescriptor openFile(Uri uri, String mode) throws FileNotFoundException {
        String path = column(uri, "_data");
        if (path == null) throw new FileNotFoundException("No entry for " + uri);
        return ParcelFileDescriptor.open(new File(path), ParcelFileDescriptor.parseMode(mode));
    }

    private String column(Uri uri, String name) {
        try (Cursor cursor = query(uri, new String[] {name}, null, null, null)) {
            return cursor.moveToFirst() ? cursor.getString(0) : null;
        }
    }
}
