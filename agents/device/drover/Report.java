package drover;

import android.util.JsonWriter;
import drover.process.*;
import java.io.IOException;
import java.util.*;

/** Writes down how a process died, for the worker to judge. */
final class Report {
    private static final int MAX_CAUSES = 16;
    private static final int MAX_FRAMES = 200;

    private Report() {}

    static void write(JsonWriter json, AppProcess process) throws IOException {
        AppProcess.Death death = process.death();
        json.beginObject()
                .name("kind")
                .value(death.kind())
                .name("thread")
                .value(death.thread())
                .name("causes")
                .beginArray();
        Throwable error = death.error();
        for (int i = 0; error != null && i < MAX_CAUSES; i++, error = error.getCause()) {
            json.beginObject().name("exception").value(error.getClass().getName());
            json.name("message")
                    .value(Objects.toString(error.getMessage(), ""))
                    .name("frames")
                    .beginArray();
            for (StackTraceElement frame :
                    Arrays.stream(error.getStackTrace()).limit(MAX_FRAMES).toList()) write(json, frame);
            json.endArray().endObject();
        }
        json.endArray().name("faked").beginArray();
        for (Map.Entry<Faked.Answer, Boolean> entry : process.faked.all().entrySet()) {
            json.beginObject()
                    .name("cause")
                    .value(entry.getKey().cause())
                    .name("what")
                    .value(entry.getKey().what());
            boolean isRecent = entry.getValue() && entry.getKey().thread().equals(death.thread());
            json.name("caller")
                    .value(entry.getKey().caller())
                    .name("is_recent")
                    .value(isRecent)
                    .endObject();
        }
        json.endArray().endObject();
    }

    private static void write(JsonWriter json, StackTraceElement frame) throws IOException {
        json.beginObject().name("class").value(frame.getClassName());
        json.name("method")
                .value(frame.getMethodName()
                        .replace(drover.kernel.AppStatics.INITIALISER, "<clinit>")
                        .replaceFirst("^\\$\\$robo\\$\\$\\w+\\$", ""));
        json.name("file")
                .value(frame.getFileName())
                .name("line")
                .value(frame.getLineNumber() < 0 ? null : frame.getLineNumber());
        json.name("in_apk")
                .value(AppLoader.NAME.equals(frame.getClassLoaderName()))
                .endObject();
    }
}
