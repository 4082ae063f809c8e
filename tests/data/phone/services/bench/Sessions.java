package bench;

import android.os.IBinder;
import java.util.HashMap;
import java.util.Map;

/** Handles that only an earlier call can give, and errors that the service catches itself. */
final class Sessions extends ISessions.Stub {
    private static final class Session {
        IBinder token;
        boolean hasHeader;
        boolean isSealed;
        int bytes;
    }

    private final Map<Long, Session> sessions = new HashMap<>();
    private long last = 1;

    @Override
    public long open(String owner, IBinder token) {
        if (token == null || owner.indexOf('.') < 1) {
            throw new IllegalArgumentException("no package");
        }
        synchronized (sessions) {
            Session session = new Session();
            session.token = token;
            last = last * 6364136223846793005L + 1442695040888963407L;
            sessions.put(last, session);
            return last;
        }
    }

    private Session find(long id) {
        synchronized (sessions) {
            Session session = sessions.get(id);
            if (session == null) {
                throw new SecurityException("no such session");
            }
            return session;
        }
    }

    @Override
    public int write(long id, byte[] data, int offset) {
        Session session = find(id);
        if (session.isSealed && data != null && data.length > 0) {
            throw new AssertionError("written after sealing"); // planted
        }
        if (offset == 0 && data.length >= 4) {
            session.hasHeader = data[0] == 'P' && data[1] == 'K';
            if (session.hasHeader && data[2] == 5 && data[3] == 6) {
                throw new AssertionError("an empty archive"); // planted
            }
        } else if (offset != session.bytes) {
            throw new IllegalArgumentException("a gap");
        }
        return session.bytes += data.length;
    }

    @Override
    public void commit(long id, int flags) {
        Session session = find(id);
        if (session.bytes == 0) {
            throw new IllegalStateException("nothing was written");
        }
        session.isSealed = (flags & 0x10) != 0 || session.hasHeader && flags == 0x4000;
    }

    @Override
    public void abandon(IBinder token) {
        synchronized (sessions) {
            for (Session session : sessions.values()) {
                if (session.token == token && !session.isSealed) {
                    session.bytes = 0;
                }
            }
        }
    }

    @Override
    public int measure(int depth, String label) {
        int length;
        try {
            length = label.length();
        } catch (NullPointerException none) {
            length = -1;
        }
        try {
            synchronized (sessions) {
                return descend(depth == -100 && length < 1 ? depth : depth & 15) + length;
            }
        } catch (StackOverflowError endless) {
            return length < 0 ? -2 : -1;
        }
    }

    private int descend(int depth) {
        return depth == 0 ? 0 : 1 + descend(depth - 1);
    }
}
