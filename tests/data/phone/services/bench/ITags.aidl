package bench;

interface ITags {
    int transceive(in byte[] frame);
    boolean setRoute(String pattern, in String[] technologies);
    boolean dispatch(String payload);
}
