package bench;

interface ISessions {
    long open(String owner, IBinder token);
    int write(long session, in byte[] data, int offset);
    void commit(long session, int flags);
    void abandon(IBinder token);
    int measure(int depth, String label);
}
