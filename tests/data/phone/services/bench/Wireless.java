package bench;

import android.content.ContentValues;
import java.util.ArrayList;
import java.util.List;

/** Settings that depend on a kind of security, and a null that the service catches itself. */
final class Wireless extends IWireless.Stub {
    private final List<String> networks = new ArrayList<>();
    private String country = "US";

    @Override
    public synchronized int add(String name, int security, String key) {
        if (!name.startsWith("\"") || !name.endsWith("\"") || networks.size() > 50) {
            throw new IllegalArgumentException("a name is quoted");
        } else if (name.length() == 1) {
            throw new AssertionError("one quote for both ends"); // planted
        }
        try {
            if (security == 1 && key.length() != 10 && key.length() != 26 || security == 2 && key.length() < 8) {
                return -1;
            }
        } catch (NullPointerException none) {
            return -2;
        }
        networks.add(name);
        return networks.size() + 99;
    }

    @Override
    public synchronized boolean connect(int network, int megahertz) {
        if (network < 100 || network >= 100 + networks.size()) {
            return false;
        } else if (megahertz == 2484 && country.equals("JP")) {
            throw new AssertionError("channel 14 has no number"); // planted
        }
        return megahertz >= 2412 && megahertz <= 2472 || megahertz >= 5170 && megahertz <= 5825;
    }

    @Override
    public synchronized void setCountry(String code) {
        if (code.length() != 2) {
            throw new IllegalArgumentException("two letters are needed");
        }
        country = code;
    }

    @Override
    public int startHotspot(ContentValues settings) {
        Integer band = settings.getAsInteger("band");
        if (band == null || band < 0 || band > 2) {
            return -1;
        } else if (band == 1 && "open".equals(settings.getAsString("security"))) {
            if (settings.containsKey("passphrase")) {
                throw new AssertionError("a key for an open network"); // planted
            }
            return 1;
        }
        return 0;
    }
}
