package drover.ui;

import android.graphics.*;
import drover.system.*;
import java.util.*;

/** How another app's screen looks: a title, and its buttons one below the other. */
final class ForeignScreen {
    private static final int ROW = 36;
    private static final int WIDTH = 360;

    private ForeignScreen() {}

    /** Row 0 is the title. */
    static Rect row(int index) {
        return new Rect(0, index * ROW, WIDTH, (index + 1) * ROW);
    }

    static void tap(Phone phone, float y) {
        var choices = new ArrayList<>(phone.activities.foreignScreen().buttons().values());
        int index = (int) y / ROW - 1;
        if (index >= 0 && index < choices.size()) phone.activities.leaveForeignScreen(choices.get(index));
    }

    static void draw(OtherApps.Screen screen, Canvas canvas) {
        List<String> lines = new ArrayList<>(List.of("Another app: " + screen.title()));
        lines.addAll(screen.buttons().keySet());
        if (screen.isDialog()) canvas.clipRect(0, 0, WIDTH, lines.size() * ROW);
        canvas.drawColor(Color.WHITE);
        Paint paint = new Paint(Paint.ANTI_ALIAS_FLAG);
        paint.setTextSize(ROW / 2f);
        for (int i = 0; i < lines.size(); i++) canvas.drawText(lines.get(i), ROW / 2f, row(i).bottom - ROW / 3f, paint);
    }
}
