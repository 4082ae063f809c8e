package bench;

import android.net.Uri;
import android.os.RemoteException;
import com.android.okhttp.HttpUrl;

/** A clipboard, whose HTML and links are looked into. */
final class Clips extends IClips.Stub {
    private String text = "";
    private boolean isSensitive;
    private IListener watcher;

    @Override
    public synchronized void copy(String mime, String content, boolean sensitive) throws RemoteException {
        if (mime.equals("text/html")) {
            if (content.contains("<a ") && !content.contains(">")) {
                throw new AssertionError("a tag with no end"); // planted
            }
        } else if (mime.equals("text/uri-list")) {
            HttpUrl link = HttpUrl.parse(content);
            content = link == null ? "" : link.port() == 80 ? link.host() : link.toString();
        } else if (!mime.startsWith("text/")) {
            throw new IllegalArgumentException("no text");
        }
        text = content;
        isSensitive = sensitive;
        if (watcher != null) {
            watcher.onEvent(sensitive ? 0 : content.length());
        }
    }

    @Override
    public synchronized String paste(String caller, int user) {
        if (user != 0 && user != 10) {
            throw new SecurityException("no such user");
        } else if (isSensitive && user == 10 && caller.endsWith(".ime")) {
            throw new AssertionError("a secret crossed profiles"); // planted
        }
        return isSensitive ? null : text;
    }

    @Override
    public synchronized void watch(IListener listener) {
        watcher = listener;
    }

    @Override
    public boolean grant(Uri uri, int modes) {
        if (!"content".equals(uri.getScheme()) || (modes & 3) == 0) {
            return false;
        } else if ("media".equals(uri.getAuthority()) && uri.getPathSegments().isEmpty() && (modes & 0x80) != 0) {
            throw new AssertionError("a prefix of everything"); // planted
        }
        return (modes & 0x40) == 0 || uri.getQueryParameter("persist") != null;
    }
}
