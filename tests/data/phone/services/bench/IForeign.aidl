package bench;

interface IForeign {
    void poke(int where);
}
