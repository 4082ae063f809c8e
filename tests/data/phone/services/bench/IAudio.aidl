package bench;

interface IAudio {
    void setVolume(int stream, int index, int flags);
    void setMode(int wanted, IBinder owner, String caller);
    int requestFocus(String client, int gain);
    String setParameters(String pairs);
}
