package bench;

import android.content.Intent;

interface IPackages {
    int begin(String name, int mode, long bytes);
    int describe(int id, String manifest);
    void finish(int id, in Intent status);
    int check(String permission, int uid);
}
