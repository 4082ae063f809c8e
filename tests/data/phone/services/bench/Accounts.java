package bench;

import android.accounts.Account;
import android.content.ContentValues;
import android.os.RemoteException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** State that takes several calls to build. */
final class Accounts extends IAccounts.Stub {
    private final Set<Account> accounts = new HashSet<>();
    private final Map<String, String> scopes = new HashMap<>();

    @Override
    public synchronized boolean add(Account account, String secret) {
        if (!account.type.equals("com.example.mail") && !account.type.equals("com.example.chat")) {
            throw new SecurityException("no authenticator");
        }
        if (account.type.endsWith("mail") && account.name.indexOf('@') < 0) {
            throw new IllegalArgumentException("no address");
        }
        return secret != null && secret.length() >= 8 && accounts.add(account);
    }

    @Override
    public synchronized String getToken(Account account, String scope) {
        if (!accounts.contains(account)) {
            throw new IllegalArgumentException("no such account");
        } else if (!scope.startsWith("oauth2:") && !scope.equals("weblogin")) {
            throw new IllegalArgumentException("no such scope");
        }
        String token = "t" + Integer.toHexString((account.name + scope).hashCode());
        scopes.put(token, scope);
        return token;
    }

    @Override
    public synchronized void invalidate(String token, IListener listener) throws RemoteException {
        String scope = scopes.get(token);
        if (scope == null) {
            return;
        } else if (listener == null) {
            throw new AssertionError("nobody to tell"); // planted
        }
        listener.onEvent(scope.equals("weblogin") ? 1 : 2);
    }

    @Override
    public int update(ContentValues values, String[] columns) {
        int count = 0;
        for (String column : columns) {
            if (column.equals("display_name")) {
                String name = values.getAsString("display_name");
                count += name == null ? 0 : name.trim().isEmpty() ? 1 : 2;
            } else if (column.equals("visibility")) {
                Integer visibility = values.getAsInteger("visibility");
                count += visibility == null || visibility < 0 || visibility > 4 ? 0 : 1;
            } else if (column.contains("'")) {
                throw new AssertionError("unrecognized token"); // planted
            }
        }
        return count;
    }

    @Override
    public void setSync(final String authority, final long seconds) {
        if (!authority.startsWith("com.android.") || seconds < 900) {
            throw new IllegalArgumentException("no such sync");
        }
        if (authority.endsWith("calendar") && seconds > Integer.MAX_VALUE) {
            SystemServer.POSTED.add(new Runnable() {
                @Override
                public void run() {
                    Math.toIntExact(seconds); // planted
                }
            });
        }
    }
}
