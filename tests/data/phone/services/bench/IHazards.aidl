package bench;

interface IHazards {
    void stall(int code);
    void complain(int code);
    void reset(int code);
    void wipeData();
}
