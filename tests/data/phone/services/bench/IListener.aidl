package bench;

oneway interface IListener {
    void onEvent(int what);
}
