package drover.kernel;

/**
 * Marks a public static method that the linker weaves into Android, the JDK or the app. Targets are named
 * `package.Class.method`. A target that an Android version lacks is passed over.
 */
public final class Hook {
    private Hook() {}

    /**
     * Becomes the body of the targets. Its parameters are those of (this, arguments...) that it cares for, in
     * order, so that one hook fits a method whose signature grows from version to version.
     */
    public @interface Replaces {
        String[] value();
    }

    /** Runs first in the targets, with parameters as above. What it returns takes its last parameter's place. */
    public @interface Before {
        String[] value();
    }

    /** Is called wherever the targets were. It takes the receiver, if there is one, and all arguments. */
    public @interface Redirects {
        String[] value();
    }

    /** The static fields of these classes belong to a process: the linker gives each a way to start afresh. */
    public @interface Restarts {
        String[] value();
    }
}
