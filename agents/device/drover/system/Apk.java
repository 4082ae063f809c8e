package drover.system;

import android.content.pm.*;
import drover.kernel.*;
import drover.process.*;
import java.io.*;
import java.net.URL;
import java.nio.file.Files;
import java.util.zip.ZipFile;

/** The app's files: its manifest, as Android's own parser reads it, and its converted classes. */
@SuppressWarnings("deprecation") // The parser's successor is part of the system server.
public final class Apk {
    final PackageParser.Package manifest;
    final AppLoader loader;

    /** `folder` has `base.apk` and any splits, and `converted` what {@link drover.convert.Adapt} made of them. */
    public Apk(File folder, File converted) throws IOException, PackageParser.PackageParserException {
        File[] files = folder.listFiles();
        URL[] urls = new URL[files.length];
        for (int i = 0; i < files.length; i++) urls[i] = files[i].toURI().toURL();
        loader = new AppLoader(new ZipFile(new File(converted, "app.jar")), urls);
        AppStatics.install(loader, Files.readAllLines(converted.toPath().resolve("classes.txt")));
        PackageParser parser = new PackageParser();
        parser.setCallback((PackageParser.Callback) java.lang.reflect.Proxy.newProxyInstance(
                Apk.class.getClassLoader(), new Class<?>[] {PackageParser.Callback.class},
                (proxy, method, arguments) -> Reflect.zero(method.getReturnType())));
        manifest = parser.parsePackage(files.length == 1 ? files[0] : folder, 0);

        ApplicationInfo info = manifest.applicationInfo;
        info.uid = Packages.UID;
        info.flags |= ApplicationInfo.FLAG_INSTALLED;
        info.sourceDir = info.publicSourceDir = manifest.baseCodePath;
        info.splitSourceDirs = info.splitPublicSourceDirs = manifest.splitCodePaths;
        info.splitNames = manifest.splitNames;
        info.nativeLibraryDir = Surroundings.DATA + "/" + name() + "/lib";
        if (info.processName == null) info.processName = name();
    }

    public String name() {
        return manifest.packageName;
    }

    /** Some styles need the app's resources, and a label in the manifest is read before there is an app. */
    @Hook.Before("android.content.res.StringBlock.applyStyles")
    public static int[] styles(int[] styles) {
        return android.app.ActivityThread.currentApplication() == null ? new int[0] : styles;
    }
}
