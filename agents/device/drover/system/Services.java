package drover.system;

import android.app.*;
import android.content.*;
import android.content.pm.*;
import android.content.res.CompatibilityInfo;
import android.os.*;
import drover.process.*;
import drover.system.Binders.Serves;
import java.util.*;

/** Starts, binds and stops the app's services. */
@Serves("IActivityManager")
public final class Services {
    /** A service, and the token by which the app names it. */
    private static final class Running extends Binder {
        final ServiceInfo info;
        /** What `onBind` gave for each intent; empty until it has answered. */
        final Map<Intent.FilterComparison, Optional<IBinder>> bindings = new HashMap<>();

        final Map<IServiceConnection, Intent.FilterComparison> clients = new LinkedHashMap<>();
        final Set<IServiceConnection> keepers = new HashSet<>();
        boolean isCreated;
        boolean isStarted;
        int lastStart;

        Running(ServiceInfo info) {
            this.info = info;
        }

        ComponentName name() {
            return new ComponentName(info.packageName, info.name);
        }
    }

    private final Phone phone;
    private final Map<String, Running> running = new LinkedHashMap<>();

    Services(Phone phone) {
        this.phone = phone;
    }

    private Running find(Intent intent, String type) {
        ResolveInfo found = phone.packages.resolveService(intent, type);
        if (found != null) {
            return running.computeIfAbsent(found.serviceInfo.name, name -> new Running(found.serviceInfo));
        }
        Faked.note(
                "other app",
                "service "
                        + (intent.getComponent() != null ? intent.getComponent().getClassName() : intent.getAction()));
        return null;
    }

    public ComponentName startService(Intent original, String type) {
        Intent intent = Binders.copy(original);
        Running service = find(intent, type);
        if (service == null) return null;
        create(service);
        service.isStarted = true;
        send(
                "scheduleServiceArgs", service,
                Binders.slice(List.of(new ServiceStartArgs(false, ++service.lastStart, 0, intent))));
        return service.name();
    }

    public int stopService(Intent intent, String type) {
        Running service = find(intent, type);
        return service != null && stopServiceToken(service, -1) ? 1 : 0;
    }

    public boolean stopServiceToken(IBinder token, int start) {
        if (!(token instanceof Running service) || !service.isCreated || start >= 0 && start != service.lastStart) {
            return false;
        }
        service.isStarted = false;
        destroyIfUnused(service);
        return true;
    }

    public int bindService(Intent intent, String type, IServiceConnection client, long flags) {
        Running service = find(intent, type);
        if (service == null) return 0;
        service.clients.put(client, new Intent.FilterComparison(Binders.copy(intent)));
        if ((flags & Context.BIND_AUTO_CREATE) != 0) service.keepers.add(client);
        if (service.isCreated) connect(service, client);
        else if (service.keepers.contains(client)) create(service);
        return 1;
    }

    private void create(Running service) {
        if (service.isCreated) return;
        service.isCreated = true;
        send("scheduleCreateService", service, service.info, CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO);
        service.clients.keySet().forEach(client -> connect(service, client));
    }

    private void connect(Running service, IServiceConnection client) {
        Intent.FilterComparison intent = service.clients.get(client);
        if (service.bindings.putIfAbsent(intent, Optional.empty()) == null) {
            send("scheduleBindService", service, intent.getIntent());
        }
        service.bindings.get(intent).ifPresent(binder -> tell(client, service, binder));
    }

    public void publishService(IBinder token, Intent bound, IBinder binder) {
        if (!(token instanceof Running service) || !service.isCreated || binder == null) return;
        Intent.FilterComparison intent = new Intent.FilterComparison(bound);
        service.bindings.put(intent, Optional.of(binder));
        service.clients.forEach((client, wanted) -> {
            if (wanted.equals(intent)) tell(client, service, binder);
        });
    }

    private void tell(IServiceConnection client, Running service, IBinder binder) {
        phone.after(0, () -> Reflect.call(client, "connected", service.name(), binder));
    }

    public boolean unbindService(IServiceConnection client) {
        for (Running service : List.copyOf(running.values())) {
            Intent.FilterComparison intent = service.clients.remove(client);
            if (intent == null) continue;
            service.keepers.remove(client);
            if (service.isCreated && !service.clients.containsValue(intent)) {
                send("scheduleUnbindService", service, intent.getIntent());
            }
            destroyIfUnused(service);
        }
        return true;
    }

    private void destroyIfUnused(Running service) {
        if (!service.isCreated || service.isStarted || !service.keepers.isEmpty()) return;
        send("scheduleStopService", service);
        service.clients.keySet().forEach(client -> tell(client, service, null));
        service.isCreated = false;
        running.remove(service.info.name);
    }

    /** A running app gets the message at once, so that it keeps its place among the others on the main thread. */
    private void send(String method, Object... arguments) {
        if (phone.client() != null) phone.send(method, arguments);
        else phone.after(0, () -> phone.send(method, arguments));
    }

    public List<ActivityManager.RunningServiceInfo> getServices() {
        List<ActivityManager.RunningServiceInfo> infos = new ArrayList<>();
        for (Running service : running.values()) {
            if (!service.isCreated) continue;
            infos.add(Reflect.set(
                    new ActivityManager.RunningServiceInfo(), "service", service.name(), "started", service.isStarted,
                    "pid", Art.pid(), "uid", Packages.UID, "process", phone.packages.name()));
        }
        return infos;
    }

    void processDied() {
        running.clear();
    }
}
