/** Compilers trust a record's fields, so those of a constant are constants. */
record Pair(int first, long second) {
    static final Pair ORIGIN = new Pair(1, 2);

    Pair withFirst(int value) { return new Pair(value, second); }
}
