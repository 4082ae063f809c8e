package bench;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;

/** Frames from a card, and patterns on RE2/J that choose who gets them. */
final class Tags extends ITags.Stub {
    private Pattern route;
    private boolean isSelected;

    @Override
    public synchronized int transceive(byte[] frame) {
        if (frame.length < 5 || frame[0] != 0 && frame[0] != (byte) 0x80) {
            return 0x6e00;
        }
        switch (frame[1]) {
            case (byte) 0xa4:
                if (frame[2] == 4 && frame[4] > frame.length - 5) {
                    throw new AssertionError("a name past the frame's end"); // planted
                }
                isSelected = frame[2] == 0;
                return 0x9000;
            case (byte) 0xb0:
                if (isSelected && frame[4] == 0) {
                    throw new AssertionError("zero means 256"); // planted
                }
                return isSelected ? 0x9000 : 0x6986;
            case (byte) 0xd6:
                return isSelected && frame.length > 5 ? 0x9000 : 0x6700;
            default:
                return 0x6d00;
        }
    }

    @Override
    public synchronized boolean setRoute(String pattern, String[] technologies) {
        for (String technology : technologies) {
            if (technology.equals("MifareClassic") && technologies.length == 1) {
                throw new AssertionError("a technology with no base"); // planted
            }
        }
        try {
            route = pattern.length() > 30 ? route : Pattern.compile(pattern);
            return true;
        } catch (PatternSyntaxException malformed) {
            return false;
        }
    }

    @Override
    public synchronized boolean dispatch(String payload) {
        return route != null && route.matcher(payload).find();
    }
}
