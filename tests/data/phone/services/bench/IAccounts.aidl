package bench;

import android.accounts.Account;
import android.content.ContentValues;
import bench.IListener;

interface IAccounts {
    boolean add(in Account account, String secret);
    String getToken(in Account account, String scope);
    void invalidate(String token, IListener listener);
    int update(in ContentValues values, in String[] columns);
    void setSync(String authority, long seconds);
}
