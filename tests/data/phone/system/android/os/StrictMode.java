package android.os;

/** Android's own needs lambdas, which our ART lacks. Parcel asks only this of it. */
final class StrictMode {
    private StrictMode() { }

    static boolean hasGatheredViolations() {
        return false;
    }

    static void clearGatheredViolations() { }
}
