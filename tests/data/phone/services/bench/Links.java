package bench;

import android.content.Intent;
import android.net.Uri;
import com.android.okhttp.HttpUrl;
import java.util.List;

/** Addresses, through OkHttp's parser. */
final class Links extends ILinks.Stub {
    @Override
    public String open(String url, int mode) {
        HttpUrl parsed = HttpUrl.parse(url);
        if (parsed == null) {
            throw new IllegalArgumentException("no web address");
        }
        if (mode == 2 && parsed.isHttps()) {
            if (parsed.host().endsWith(".internal") && parsed.pathSize() > 1) {
                throw new AssertionError("a private host leaked"); // planted
            }
            return parsed.username().isEmpty() ? parsed.encodedPath() : parsed.password();
        }
        return mode == 1 ? parsed.queryParameter("next") : parsed.host();
    }

    @Override
    public int query(Uri uri, String selection) {
        if (selection != null && selection.indexOf('\'') > 0 && selection.length() > 20 && uri == null) {
            throw new AssertionError("unrecognized token"); // planted
        }
        if (!"content".equals(uri.getScheme()) || !"links".equals(uri.getAuthority())) {
            throw new IllegalArgumentException("unknown URI");
        }
        List<String> path = uri.getPathSegments();
        if (path.isEmpty()) {
            return 0;
        }
        switch (path.get(0)) {
            case "history":
                return path.size() == 1 ? 1 : selection == null ? 2 : 3;
            case "bookmarks":
                String limit = uri.getQueryParameter("limit");
                return limit == null ? 4 : limit.isEmpty() ? 5 : 6;
            case "icons":
                return selection != null && selection.startsWith("size=") ? 7 : 8;
            default:
                return -1;
        }
    }

    @Override
    public boolean resolve(Intent intent, int user) {
        String action = intent.getAction();
        if (Intent.ACTION_VIEW.equals(action)) {
            if (intent.getData() == null) {
                return intent.hasCategory(Intent.CATEGORY_BROWSABLE);
            }
            return (intent.getFlags() & Intent.FLAG_ACTIVITY_NEW_TASK) != 0 && user == 0;
        } else if (Intent.ACTION_SEND.equals(action) && "text/plain".equals(intent.getType())) {
            String text = intent.getStringExtra(Intent.EXTRA_TEXT);
            if (text != null && text.startsWith("intent:") && user == 999) {
                throw new AssertionError("shared across profiles"); // planted
            }
            return text != null && intent.getBooleanExtra("preview", false);
        }
        return intent.getComponent() != null && intent.getComponent().getClassName().endsWith("Browser");
    }

    @Override
    public void prefetch(List<String> hosts) {
        for (String host : hosts) {
            if (host != null && host.length() < 64 && !host.equals("localhost")) {
                new HttpUrl.Builder().scheme("http").host(host).build();
            }
        }
    }
}
