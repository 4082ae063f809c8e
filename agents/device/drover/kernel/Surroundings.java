package drover.kernel;

import drover.kernel.Hook.*;
import java.net.*;
import java.util.Random;

/** What the JDK would take from the host: paths, the network and chance. */
public final class Surroundings {
    /** The sandbox's folder, under a name that is the same in every run, since apps show paths. */
    public static final String ROOT = "/proc/self/cwd";
    public static final String SHARED = ROOT + "/sdcard";
    public static final String DATA = ROOT + "/data";

    private static final String[][] PHONE_PATHS = {
        {"/sdcard", SHARED},
        {"/mnt/sdcard", SHARED},
        {"/storage/emulated/0", SHARED},
        {"/data/data", DATA},
        {"/data/user/0", DATA},
    };
    private static final Random CHANCE = new Random(0);

    private Surroundings() {}

    public static void reseed() {
        CHANCE.setSeed(0);
    }

    /** Apps spell out the paths that every phone has. */
    @Before({"java.io.UnixFileSystem.normalize", "android.database.sqlite.SQLiteDatabaseConfiguration.<init>"})
    public static String onPhone(String path) {
        if (path == null || path.startsWith(ROOT)) return path;
        for (String[] pair : PHONE_PATHS) {
            int length = pair[0].length();
            boolean isBelow = path.startsWith(pair[0]) && (path.length() == length || path.charAt(length) == '/');
            if (isBelow) return pair[1].concat(path.substring(length));
        }
        return path;
    }

    @Replaces("java.net.InetAddress.getAddressesFromNameService")
    public static InetAddress[] resolve(String host) throws UnknownHostException {
        if (host.equals("localhost")) return new InetAddress[] {InetAddress.getLoopbackAddress()};
        throw unknown(host);
    }

    /** The sandbox refuses even the socket, where a phone fails only here. */
    @Replaces("java.net.Socket.connect")
    public static void connect(SocketAddress to) throws java.io.IOException {
        if (to instanceof InetSocketAddress address && address.isUnresolved()) throw unknown(address.getHostString());
        throw new ConnectException("failed to connect to " + to + ": ENETUNREACH (Network is unreachable)");
    }

    /** A server can listen, and nobody calls. */
    @Replaces({"java.net.ServerSocket.bind", "java.net.ServerSocket.setReuseAddress"})
    public static void listen() {}

    @Replaces("java.net.ServerSocket.getLocalPort")
    public static int port() {
        return 40_000;
    }

    @Replaces("java.net.ServerSocket.accept")
    public static Socket accept() throws SocketException {
        try {
            Waiting.sleep(Long.MAX_VALUE);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
        throw new SocketException("Socket closed");
    }

    private static UnknownHostException unknown(String host) {
        return new UnknownHostException("Unable to resolve host \"" + host + "\": No address associated with hostname");
    }

    @Replaces("java.util.Random.seedUniquifier")
    public static long seed() {
        // `Random` mixes the uptime in, which differs from one install to the next.
        return CHANCE.nextLong() ^ Clock.now;
    }

    @Redirects("java.lang.Math.random")
    public static double random() {
        return CHANCE.nextDouble();
    }

    @Redirects("java.util.UUID.randomUUID")
    public static java.util.UUID randomUuid() {
        return new java.util.UUID(CHANCE.nextLong() & ~0xf000L | 0x4000L, CHANCE.nextLong() >>> 2 | Long.MIN_VALUE);
    }
}
