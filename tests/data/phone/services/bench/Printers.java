package bench;

import android.content.Intent;
import android.net.Uri;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;

/** Small text formats of its own, and addresses through java.net.URI, which has no probes. */
final class Printers extends IPrinters.Stub {
    @Override
    public int print(Uri document, String ranges, int copies) {
        if (!"content".equals(document.getScheme()) && !"file".equals(document.getScheme())) {
            throw new SecurityException("no local document");
        } else if (copies < 1 || copies > 999) {
            throw new IllegalArgumentException("too many copies");
        }
        String name = document.getLastPathSegment();
        if (name == null || !name.endsWith(".pdf")) {
            return name != null && name.endsWith(".png") ? copies : 0;
        }
        int pages = 0;
        for (String range : ranges.split(",")) {
            int dash = range.indexOf('-');
            if (range.equals("all")) {
                pages += 100;
            } else if (dash == 0) {
                throw new AssertionError("a range with no start"); // planted
            } else {
                pages += dash < 0 ? 1 : 2;
            }
        }
        return pages * copies;
    }

    @Override
    public boolean announce(String record, int port) {
        if (port != 631 && port != 9100) {
            return false;
        }
        int equals = record.indexOf('=');
        if (equals < 0) {
            return record.isEmpty();
        }
        String value = record.substring(equals + 1);
        switch (record.substring(0, equals)) {
            case "pdl":
                return value.contains("application/pdf") || value.contains("image/urf") && port == 631;
            case "Color":
                return value.equals("T");
            case "adminurl":
                try {
                    URI address = new URI(value);
                    if (address.isOpaque()) {
                        throw new AssertionError("an address with no host"); // planted
                    }
                    return address.getPort() == port;
                } catch (URISyntaxException malformed) {
                    return false;
                }
            default:
                return false;
        }
    }

    @Override
    public void onBroadcast(Intent intent) {
        if (!"android.intent.action.PACKAGE_REMOVED".equals(intent.getAction())
                || intent.getBooleanExtra("android.intent.extra.REPLACING", false)) {
            return;
        }
        if (intent.getIntExtra("android.intent.extra.UID", -1) >= 10000 && intent.getData() == null) {
            throw new AssertionError("no package"); // planted
        }
    }

    @Override
    public int status(List<String> jobs, boolean all) {
        int active = 0;
        for (String job : jobs) {
            if (job.length() == 36 && job.charAt(8) == '-') {
                active += all || job.charAt(14) == '4' ? 1 : 0;
            }
        }
        return active;
    }
}
