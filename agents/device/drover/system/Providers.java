package drover.system;

import android.app.*;
import android.content.*;
import android.content.pm.*;
import android.database.IContentObserver;
import android.net.Uri;
import android.os.*;
import drover.content.*;
import drover.process.*;
import drover.system.Binders.Serves;
import java.util.*;

/** Finds the phone's own content providers for the app, and tells observers of changes. */
@Serves({"IActivityManager", "IContentService"})
public final class Providers {
    private record Observer(Uri uri, boolean withDescendants, IContentObserver client) {}

    private final Phone phone;
    private final List<Observer> observers = new ArrayList<>();
    private final Tables tables = new Tables();

    Providers(Phone phone) {
        this.phone = phone;
    }

    public Tables tables() {
        return tables;
    }

    static ProviderInfo systemInfo(String authority) {
        if (!Tables.AUTHORITIES.contains(authority) && !Documents.AUTHORITY.equals(authority)) return null;
        return Reflect.set(
                new ProviderInfo(), "authority", authority, "name", authority, "packageName", "android",
                "exported", true, "applicationInfo", OtherApps.packageInfo("android").applicationInfo);
    }

    /** Versions differ in whether the caller's package comes before the authority. */
    public ContentProviderHolder getContentProvider(String caller, String authority) {
        return getContentProvider(authority);
    }

    public ContentProviderHolder getContentProvider(String authority) {
        ProviderInfo info = phone.packages.resolveContentProvider(authority);
        if (info == null) {
            Faked.note("other app", "provider " + authority);
            return null;
        }
        ContentProviderHolder holder = new ContentProviderHolder(info);
        holder.noReleaseNeeded = true;
        if (info.packageName.equals(phone.packages.name())) return holder;
        ContentProvider provider =
                Documents.AUTHORITY.equals(authority) ? new Documents() : new TableProvider(tables, phone.permissions);
        provider.attachInfoForTesting(ActivityThread.currentActivityThread().getSystemContext(), info);
        holder.provider = provider.getIContentProvider();
        return holder;
    }

    /** What a picker offers, by label. */
    Map<String, Uri> choices(Intent intent, String type) {
        return type != null && type.startsWith("vnd.android.cursor") || intent.getData() != null
                ? tables.choices(intent.getData(), type)
                : Documents.choices(type == null ? "*/*" : type);
    }

    public void registerContentObserver(Uri uri, boolean withDescendants, IContentObserver client) {
        observers.add(new Observer(uri, withDescendants, client));
    }

    public void unregisterContentObserver(IContentObserver client) {
        observers.removeIf(observer -> observer.client == client);
    }

    public void notifyChange(Uri[] uris, IContentObserver source, boolean tellsSource) {
        for (Uri uri : uris) notifyChange(uri, source, tellsSource);
    }

    public void notifyChange(Uri changed, IContentObserver source, boolean tellsSource) {
        for (Observer observer : observers) {
            boolean isConcerned =
                    contains(changed, observer.uri) || observer.withDescendants && contains(observer.uri, changed);
            if (!isConcerned || observer.client == source && !tellsSource) continue;
            Runnable tell = () -> Reflect.call(observer.client, "onChange", observer.client == source, changed);
            phone.after(0, () -> {
                // An observer without a handler runs the app's code on the calling thread.
                if (observers.contains(observer)) AppProcess.current().onBinderThread(tell);
            });
        }
    }

    private static boolean contains(Uri outer, Uri inner) {
        return Objects.equals(outer.getAuthority(), inner.getAuthority())
                && Collections.indexOfSubList(inner.getPathSegments(), outer.getPathSegments()) == 0;
    }

    public String getProviderMimeType() {
        return null;
    }

    public void getMimeTypeFilterAsync(RemoteCallback answer) {
        answer.sendResult(Bundle.EMPTY);
    }

    void processDied() {
        observers.clear();
    }
}
