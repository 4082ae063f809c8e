package drover.service;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Makes a finding's calls with no worker. */
final class Replay extends Thread {
    private static final int START_MILLIS = 60_000;
    /** For a failure on one of the service's own threads. */
    private static final int SETTLE_MILLIS = 2000;

    private final Target target = new Target();
    private final String file;
    private volatile int calls;
    private volatile boolean isDone;

    private Replay(String file) {
        this.file = file;
    }

    /** Returns the exit status: 1 if the service dies or a call outlasts the limit, and 3 if it cannot be tried. */
    static int run(String service, String file, long limitMillis) throws Exception {
        Replay replay = new Replay(file);
        if (!replay.target.open(service, START_MILLIS)) {
            return say("error: the service " + service + " does not answer", 3);
        }
        replay.start();
        for (int before = -1; replay.isAlive(); replay.join(limitMillis)) {
            if (before == replay.calls) {
                return say("FAILED: call " + before + " does not return", 1);
            }
            before = replay.calls;
        }
        if (!replay.target.survives(SETTLE_MILLIS)) {
            return say("FAILED: the service died", 1);
        }
        return replay.isDone ? say("The service is still up.", 0) : say("error: cannot read " + file, 3);
    }

    private static int say(String text, int status) {
        System.out.println(text);
        return status;
    }

    @Override
    public void run() {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(file)))) {
            for (ByteBuffer request; (request = Agent.receive(in)) != null; ) {
                calls++;
                request.get();
                target.call(request, new DataOutputStream(new ByteArrayOutputStream()), true);
            }
            isDone = true;
        } catch (IOException unreadable) {
            System.out.println(unreadable);
        }
    }
}
