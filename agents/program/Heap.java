/** A program's threads, and what it keeps alive for the collector to trace and move. */
class Heap extends Thread {
    private static final java.util.List<Heap> FORKED = new java.util.ArrayList<>();
    private static final Object[] KEPT = new Object[4];

    long result;
    private Error error;

    void work() { }

    @Override
    public void run() {
        try {
            work();
        } catch (RuntimeException thrown) {
            result = 1;
        } catch (Error thrown) {
            error = thrown;
        }
    }

    void fork() {
        FORKED.add(this);
        start();
    }

    static void keep(int slot, Object value) { KEPT[slot & 3] = value; }

    /** Rewires a graph that no other thread sees, and sums what is still reachable, so that a lost or stale reference shows. */
    static void churn(int seed) {
        new Heap() {
            @Override
            void work() {
                Object[][] nodes = new Object[64][];
                for (int i = 0, r = seed; i < 300; i++, r = r * 1664525 + 1013904223) {
                    int[] payload = new int[1 + (r >>> 23)];
                    payload[payload.length - 1] = r;
                    nodes[r >>> 8 & 63] = new Object[] {nodes[r >>> 16 & 63], payload};
                }
                for (Object[] node : nodes) {
                    for (; node != null; node = (Object[]) node[0]) {
                        int[] payload = (int[]) node[1];
                        result = result * 31 + payload[payload.length - 1];
                    }
                }
            }
        }.fork();
    }

    /** Waits for every thread, lets go of what was kept, and sums the threads' results. */
    static long finish() {
        long total = 0;
        Error failure = null;
        while (!FORKED.isEmpty()) {
            Heap thread = FORKED.remove(0);
            try {
                thread.join();
            } catch (InterruptedException never) {
                throw new IllegalStateException(never);
            }
            total = total * 31 + thread.result;
            failure = thread.error == null ? failure : thread.error;
        }
        java.util.Arrays.fill(KEPT, null);
        if (failure != null) throw failure;
        return total;
    }
}
