package drover.probe;

/** Is in a split APK. */
public class Extra {}
