package drover.system;

import android.app.*;
import android.content.*;
import android.os.*;
import drover.system.Binders.Serves;
import java.util.*;

/** Keeps pending intents, and sends them. */
@Serves({"IActivityManager", "IActivityTaskManager"})
public final class PendingIntents {
    private record Key(int kind, int request, Intent.FilterComparison intent) {}

    private static final class Sender extends Binder implements IIntentSender {
        final Key key;
        Intent intent;

        Sender(Key key) {
            this.key = key;
            attachInterface(this, "android.content.IIntentSender");
        }

        @Override
        public IBinder asBinder() {
            return this;
        }

        @Override
        public void send(
                int code, Intent extra, String type, IBinder token, IIntentReceiver done, String permission,
                Bundle options) {
            Phone.current().pendingIntents.sendIntentSender(this, extra);
        }
    }

    private final Phone phone;
    private final Map<Key, Sender> senders = new HashMap<>();

    PendingIntents(Phone phone) {
        this.phone = phone;
    }

    public IIntentSender getIntentSender(int kind, int request, Intent[] intents, int flags) {
        Intent intent = intents == null ? new Intent() : Binders.copy(intents[intents.length - 1]);
        Key key = new Key(kind, request, new Intent.FilterComparison(intent));
        if ((flags & PendingIntent.FLAG_CANCEL_CURRENT) != 0) senders.remove(key);
        if ((flags & PendingIntent.FLAG_NO_CREATE) != 0) return senders.get(key);
        Sender sender = senders.computeIfAbsent(key, Sender::new);
        if (sender.intent == null || (flags & PendingIntent.FLAG_UPDATE_CURRENT) != 0) sender.intent = intent;
        return sender;
    }

    public void cancelIntentSender(IIntentSender sender) {
        senders.values().remove(sender);
    }

    public int sendIntentSender(IIntentSender target, Intent extra) {
        if (!(target instanceof Sender sender) || !senders.containsValue(sender)) return ActivityManager.START_CANCELED;
        Intent intent = new Intent(sender.intent);
        if (extra != null) intent.fillIn(extra, 0);
        switch (sender.key.kind) {
            case ActivityManager.INTENT_SENDER_BROADCAST -> phone.broadcasts.broadcastIntent(
                    intent, intent.getType(), null);
            case ActivityManager.INTENT_SENDER_ACTIVITY -> phone.tasks.startActivity(
                    intent, intent.getType(), null, null, -1);
            case ActivityManager.INTENT_SENDER_ACTIVITY_RESULT -> {}
            default -> phone.services.startService(intent, intent.getType());
        }
        return ActivityManager.START_SUCCESS;
    }

    public int startActivityIntentSender(IIntentSender target, Intent extra) {
        return sendIntentSender(target, extra);
    }

    public String getPackageForIntentSender() {
        return phone.packages.name();
    }
}
