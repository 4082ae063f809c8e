package bench;

interface ILocations {
    void addMock(String provider, int accuracy);
    void report(String provider, double latitude, double longitude, float speed);
    int addFence(double latitude, float radius, long expiry);
    int inject(String sentence);
}
