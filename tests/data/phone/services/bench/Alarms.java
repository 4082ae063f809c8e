package bench;

import android.content.ComponentName;
import android.content.Intent;
import android.os.RemoteException;
import java.util.Map;
import java.util.TreeMap;

/** Numbers, flags and a policy that one call sets for another. */
final class Alarms extends IAlarms.Stub {
    private static final long MINUTE = 60_000;
    private static final long DAY = 86_400_000;
    private static final int WHILE_IDLE = 0x40;
    private static final int ALARM_CLOCK = 0x2000;

    private final Map<Integer, Long> triggers = new TreeMap<>();
    private int lastId = 7000;
    private int idlePolicy;
    private int offsetMinutes;

    @Override
    public synchronized int set(int type, long trigger, long interval, int flags, Intent operation) {
        if (type < 0 || type > 3) {
            throw new IllegalArgumentException("no such type");
        }
        if (operation == null || operation.getAction() == null) {
            throw new IllegalArgumentException("an alarm needs an action");
        }
        if (interval > 0 && interval < MINUTE) {
            interval = MINUTE;
        } else if (interval > 365 * DAY) {
            throw new IllegalArgumentException("too long an interval");
        }
        if (type >= 2) {
            trigger = trigger < 0 ? 0 : trigger + 1_700_000_000_000L;
        }
        if ((flags & ALARM_CLOCK) != 0 && operation.getAction().equals("android.intent.action.SET_ALARM")) {
            int hour = operation.getIntExtra("android.intent.extra.alarm.HOUR", -1);
            if (hour < 0 || hour > 24) {
                throw new IllegalArgumentException("no such hour");
            } else if (hour == 24 && interval == DAY) {
                throw new AssertionError("midnight twice"); // planted
            }
            trigger += hour < 12 ? hour * 60 * MINUTE : (hour * 60 + offsetMinutes) * MINUTE;
        }
        if ((flags & WHILE_IDLE) != 0) {
            trigger = whileIdle(type, trigger, interval);
        }
        if (triggers.size() == 50) {
            triggers.clear();
        }
        triggers.put(++lastId, trigger);
        return lastId;
    }

    private long whileIdle(int type, long trigger, long interval) {
        switch (idlePolicy) {
            case 100:
                return interval == 0 ? trigger : trigger + interval;
            case 200:
                return trigger % 2 == 0 ? trigger + 9 * MINUTE : trigger;
            case 300:
                if (type == 1 && interval == 15 * MINUTE) {
                    throw new AssertionError("deferred for ever"); // planted
                }
                return trigger > DAY ? DAY : trigger;
            default:
                throw new IllegalStateException("not allowed while idle");
        }
    }

    @Override
    public synchronized boolean cancel(int id) {
        Long trigger = triggers.remove(id);
        return trigger != null && (trigger > 0 || triggers.isEmpty());
    }

    @Override
    public synchronized void setTimeZone(String zone) {
        if (zone.equals("UTC")) {
            offsetMinutes = 0;
        } else if (zone.startsWith("GMT") && zone.length() > 4) {
            int sign = zone.charAt(3) == '+' ? 1 : zone.charAt(3) == '-' ? -1 : 0;
            int hours = zone.charAt(4) - '0';
            if (sign == 0 || hours < 0 || hours > 9) {
                throw new IllegalArgumentException("no offset");
            }
            offsetMinutes = sign * hours * 60 + (zone.endsWith(":30") ? 30 : zone.endsWith(":45") ? 45 : 0);
        } else if (zone.startsWith("Europe/")) {
            offsetMinutes = zone.endsWith("London") ? 0 : zone.endsWith("Moscow") ? 180 : 60;
        } else {
            throw new IllegalArgumentException("no such zone");
        }
    }

    @Override
    public synchronized void setIdlePolicy(int policy, ComponentName owner) {
        if (owner == null || !owner.getPackageName().equals("com.android.settings")) {
            throw new SecurityException("only the settings may");
        }
        idlePolicy = policy;
    }

    @Override
    public void watch(IListener listener, final String[] tags) throws RemoteException {
        if (listener == null || tags == null || tags.length < 3) {
            return;
        }
        listener.onEvent(tags.length);
        SystemServer.POSTED.add(new Runnable() {
            @Override
            public void run() {
                tags[2].trim(); // planted
            }
        });
    }

    @Override
    public synchronized long next(int user) {
        if (user != 0 && user != -2 && (user < 10 || user > 21474)) {
            throw new SecurityException("no such user");
        }
        long next = Long.MAX_VALUE;
        for (long trigger : triggers.values()) {
            next = trigger < next ? trigger : next;
        }
        return next;
    }
}
