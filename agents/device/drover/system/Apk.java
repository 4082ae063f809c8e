package drover.system;

import android.content.pm.*;
import drover.kernel.Surroundings;
import drover.process.*;
import java.io.*;
import java.net.URL;
import java.util.zip.ZipFile;

/** The app's files: its manifest, as Android's own parser reads it, and its converted classes. */
@SuppressWarnings("deprecation") // The parser's successor is part of the system server.
public final class Apk {
    final PackageParser.Package manifest;
    private final ZipFile classes;
    private final URL[] urls;

    /** `folder` has `base.apk` and any splits. */
    public Apk(File folder, File classes) throws IOException, PackageParser.PackageParserException {
        File[] files = folder.listFiles();
        urls = new URL[files.length];
        for (int i = 0; i < files.length; i++) urls[i] = files[i].toURI().toURL();
        this.classes = new ZipFile(classes);
        PackageParser parser = new PackageParser();
        parser.setCallback((PackageParser.Callback) java.lang.reflect.Proxy.newProxyInstance(Apk.class.getClassLoader(),
            new Class<?>[] {PackageParser.Callback.class}, (proxy, method, arguments) -> Reflect.zero(method.getReturnType())));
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

    AppLoader newLoader() {
        return new AppLoader(classes, urls);
    }
}
