package drover.service;

import android.os.Bundle;
import android.os.Parcelable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Picks the numbers and texts out of what a call has returned, for later calls to use. */
final class Results {
    private static final int MAX_PARTS = 32;
    private static final int MAX_CHARS = 256;

    private Results() { }

    static void write(Object result, DataOutputStream reply) throws IOException {
        List<Object> parts = new ArrayList<>();
        parts.add(result);
        for (int i = 0; i < parts.size() && i < MAX_PARTS; i++) {
            Object part = parts.get(i);
            if (part instanceof Number) {
                reply.write('J');
                reply.writeLong(((Number) part).longValue());
            } else if (part instanceof CharSequence && ((CharSequence) part).length() <= MAX_CHARS) {
                reply.write('T');
                Agent.write(reply, part.toString());
            } else if (part != null) {
                addParts(part, parts);
            }
        }
        reply.write('0');
    }

    @SuppressWarnings("deprecation")
    private static void addParts(Object whole, List<Object> parts) {
        try {
            if (whole instanceof Collection) {
                parts.addAll((Collection<?>) whole);
            } else if (whole instanceof Map) {
                parts.addAll(((Map<?, ?>) whole).keySet());
                parts.addAll(((Map<?, ?>) whole).values());
            } else if (whole instanceof Bundle) {
                for (String key : ((Bundle) whole).keySet()) {
                    parts.add(key);
                    parts.add(((Bundle) whole).get(key));
                }
            } else if (whole.getClass().isArray()) {
                for (int i = 0; i < Math.min(Array.getLength(whole), MAX_PARTS); i++) {
                    parts.add(Array.get(whole, i));
                }
            } else if (whole instanceof Parcelable) {
                for (Field field : whole.getClass().getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())) {
                        field.setAccessible(true);
                        parts.add(field.get(whole));
                    }
                }
            }
        } catch (IllegalAccessException | RuntimeException | LinkageError unreadable) {
            // A bundle may hold classes that only the service has.
            return;
        }
    }
}
