package bench;

import android.os.Bundle;
import android.util.JsonReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.Map;

/** Bundles and maps, and backups through Android's JSON reader. */
final class Settings extends ISettings.Stub {
    @Override
    public Bundle call(String method, String name, Bundle extras) {
        Bundle result = new Bundle();
        switch (method) {
            case "GET_secure":
                result.putString("value", name.equals("android_id") ? "9774d56d682e549c" : name.isEmpty() ? null : "0");
                break;
            case "PUT_global":
                put(name, extras);
                break;
            case "RESET":
                int mode = extras.getInt("_reset_mode");
                result.putInt("n", mode == 1 ? 10 : mode == 2 ? 20 : mode == 4 && extras.containsKey("_tag") ? 40 : 0);
                break;
            default:
                throw new IllegalArgumentException("no such method");
        }
        return result;
    }

    private static void put(String name, Bundle extras) {
        String value = extras.getString("value");
        if (value == null || extras.getInt("_user", 0) < 0) {
            throw new IllegalArgumentException("nothing to put");
        }
        if (name.equals("http_proxy") && value.contains(":")) {
            if (value.endsWith(":0") && extras.getBoolean("_make_default")) {
                throw new AssertionError("a proxy with no port"); // planted
            }
        } else if (name.startsWith("debug_") && value.length() > 90) {
            throw new IllegalArgumentException("too long");
        }
    }

    @Override
    public int restore(String json, int version) {
        try (JsonReader reader = new JsonReader(new StringReader(json))) {
            reader.setLenient(version < 3);
            return count(reader, version, 0);
        } catch (IOException malformed) {
            return -1;
        }
    }

    private static int count(JsonReader reader, int version, int depth) throws IOException {
        int count = 0;
        switch (reader.peek()) {
            case BEGIN_ARRAY:
                if (depth == 2 && version == 5) {
                    throw new AssertionError("nested too deeply"); // planted
                }
                for (reader.beginArray(); reader.hasNext(); ) {
                    count += count(reader, version, depth + 1);
                }
                reader.endArray();
                return count;
            case BEGIN_OBJECT:
                for (reader.beginObject(); reader.hasNext(); ) {
                    count += reader.nextName().equals("volume") ? reader.nextInt() : count(reader, version, depth + 1);
                }
                reader.endObject();
                return count;
            case BOOLEAN:
                return reader.nextBoolean() ? 1 : 0;
            case NUMBER:
                return reader.nextDouble() > 100 ? 2 : 1;
            default:
                reader.skipValue();
                return 0;
        }
    }

    @Override
    @SuppressWarnings("rawtypes")
    public void putAll(Map values) {
        Object brightness = values.get("screen_brightness");
        if (brightness instanceof Integer && (Integer) brightness > 255) {
            throw new IllegalArgumentException("too bright");
        } else if (brightness != null && values.containsKey("adaptive") && values.size() > 2) {
            throw new IllegalStateException("the two exclude each other");
        }
    }

    @Override
    public float setScale(float scale, boolean animate) {
        if (scale < 0.5f || scale > 2) {
            throw new IllegalArgumentException("out of range");
        }
        if (animate && Float.isNaN(scale)) {
            throw new AssertionError("cannot animate to NaN"); // planted
        }
        return scale == 1.15f ? 1.1f : scale;
    }
}
