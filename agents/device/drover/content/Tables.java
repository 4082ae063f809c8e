package drover.content;

import android.content.*;
import android.database.Cursor;
import android.database.sqlite.*;
import android.net.Uri;
import android.provider.*;
import drover.kernel.Clock;
import java.io.File;
import java.util.*;
import java.util.function.Supplier;
import java.util.regex.*;

/** The rows behind the phone's own providers: a few contacts and messages, and the media in shared storage. */
public final class Tables {
    public static final Set<String> AUTHORITIES = Set.of(
            "media", "sms", "mms", "mms-sms", "com.android.contacts", "contacts", "call_log", "com.android.calendar",
            "downloads");

    private static final Pattern NO_COLUMN =
            Pattern.compile("(?:no such column:|has no column named) (?:\\w+\\.)?(\\w+)");
    private static final List<String> PEOPLE = List.of("Ada Example", "Ben Sample", "Cleo Test");

    private final Set<String> created = new HashSet<>();
    private SQLiteDatabase database;

    /** One table serves all the views that a provider has of the same things. */
    static String tableOf(Uri uri) {
        String path = Objects.toString(uri.getPath(), "");
        return switch (uri.getAuthority()) {
            case "media" -> path.matches(".*(thumbnails|playlists|genres|albumart).*") ? "unused" : "media";
            case "sms", "mms-sms" -> "messages";
            case "contacts", "com.android.contacts" -> path.matches("/(groups|profile|directories).*")
                    ? "unused"
                    : "contacts";
            default -> uri.getAuthority().replaceAll("\\W", "_") + path.replaceAll("/\\d+|\\W", "");
        };
    }

    /** Runs `work` on a table. A real provider has far more columns than ours, so any that is asked for is added. */
    synchronized <T> T with(String table, Supplier<T> work) {
        if (database == null) database = SQLiteDatabase.create(null);
        if (created.add(table)) {
            database.execSQL("CREATE TABLE " + table + " (_id INTEGER PRIMARY KEY)");
            rows(table).forEach(row -> with(table, () -> database.insertOrThrow(table, null, row)));
        }
        for (Set<String> added = new HashSet<>(); ; ) {
            try {
                return work.get();
            } catch (SQLiteException e) {
                Matcher missing = NO_COLUMN.matcher(e.getMessage());
                if (!missing.find() || !added.add(missing.group(1))) {
                    throw new IllegalStateException("the stand-in provider cannot answer", e);
                }
                database.execSQL("ALTER TABLE " + table + " ADD COLUMN " + missing.group(1) + " NUMERIC");
            }
        }
    }

    SQLiteDatabase database() {
        return database;
    }

    private static List<ContentValues> rows(String table) {
        List<ContentValues> rows = new ArrayList<>();
        long now = Clock.currentTimeMillis();
        for (int i = 0; i < PEOPLE.size(); i++) {
            String name = PEOPLE.get(i), number = "(202) 555-010" + i;
            if (table.equals("contacts")) {
                rows.add(row(
                        "display_name", name, "name", name, "sort_key", name, "contact_id", i + 1,
                        "raw_contact_id", i + 1, "lookup", "k" + i, "has_phone_number", 1, "in_visible_group", 1,
                        "starred", 0, "data1", number, "number", number, "data2", 2,
                        "mimetype", ContactsContract.CommonDataKinds.Phone.CONTENT_ITEM_TYPE));
            } else if (table.equals("messages")) {
                rows.add(row(
                        "thread_id", i + 1, "address", number, "body", "See you at " + (i + 6), "snippet", "See you",
                        "date", now - i * 3_600_000L, "type", 1, "read", 1, "message_count", 1, "msg_count", 1,
                        "recipient_ids", i + 1));
            }
        }
        for (File file : table.equals("media") ? Documents.sharedFiles() : List.<File>of()) {
            String type = Documents.typeOf(file);
            int kind = List.of("image", "audio", "video").indexOf(type.split("/")[0]) + 1;
            rows.add(row(
                    "_data", file.getPath(), "_display_name", file.getName(),
                    "title", file.getName().replaceAll("\\..*", ""), "_size", file.length(), "mime_type", type,
                    "media_type", kind, "date_added", now / 1000, "date_modified", now / 1000, "datetaken", now,
                    "bucket_id", file.getParent().hashCode(), "bucket_display_name", file.getParentFile().getName(),
                    "width", 160, "height", 120, "orientation", 0, "is_music", kind == 2 ? 1 : 0, "duration", 1000,
                    "track", 1, "artist", "The Examples", "artist_id", 1, "album", "Samples", "album_id", 1));
        }
        return rows;
    }

    private static ContentValues row(Object... columns) {
        ContentValues row = new ContentValues();
        for (int i = 0; i < columns.length; i += 2) row.put((String) columns[i], columns[i + 1].toString());
        return row;
    }

    /** What a picker of contacts or media offers, by label. */
    public Map<String, Uri> choices(Uri collection, String type) {
        if (collection == null) {
            collection = type.contains("phone")
                    ? ContactsContract.CommonDataKinds.Phone.CONTENT_URI
                    : type.contains("image")
                            ? MediaStore.Images.Media.EXTERNAL_CONTENT_URI
                            : ContactsContract.Contacts.CONTENT_URI;
        }
        Map<String, Uri> choices = new LinkedHashMap<>();
        if (!AUTHORITIES.contains(Objects.toString(collection.getAuthority(), ""))) return choices;
        String table = tableOf(collection), rows = TableProvider.rowsOf(collection, null);
        String[] columns = {"_id", table.equals("media") ? "_display_name" : "display_name"};
        try (Cursor cursor = with(table, () -> database.query(table, columns, rows, null, null, null, null, "8"))) {
            while (cursor.moveToNext()) {
                choices.put(cursor.getString(1), ContentUris.withAppendedId(collection, cursor.getLong(0)));
            }
        }
        return choices;
    }
}
