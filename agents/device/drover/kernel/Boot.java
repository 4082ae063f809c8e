package drover.kernel;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.*;
import java.nio.file.Files;
import java.util.*;
import jdk.internal.module.Modules;

/** Puts the linker's versions of a few JDK classes in place. `--patch-module` would rule out class data sharing. */
public final class Boot {
    private Boot() {}

    public static void premain(String folder, Instrumentation jvm)
            throws IOException, ClassNotFoundException, UnmodifiableClassException {
        List<ClassDefinition> patched = new ArrayList<>();
        for (File file : new File(folder).listFiles()) {
            patched.add(
                    new ClassDefinition(Class.forName(file.getName(), false, null), Files.readAllBytes(file.toPath())));
        }
        Module base = Object.class.getModule();
        // Android has no modules, and libraries such as Gson reach into `java.*`.
        for (String name : base.getPackages()) Modules.addOpensToAllUnnamed(base, name);
        Modules.addReadsAllUnnamed(base);
        // Loaded now, because loading them later would run the very hooks that they hold.
        for (String hooks : "AppStatics Clock ListWalk Scheduler Strand Surroundings Waiting".split(" ")) {
            Class.forName("drover.kernel.".concat(hooks));
        }
        jvm.redefineClasses(patched.toArray(new ClassDefinition[0]));
    }
}
