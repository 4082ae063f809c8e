use crate::{fuzz, site};

#[test]
fn a_tree_of_host_archives_becomes_named_builds() {
    let site = site();
    let pack = "mkdir -p out/host share/main/WW10/aosp_x86_64-userdebug; cp -a art/. out/host/linux-x86
        tar -c out | gzip -1 > share/main/WW10/aosp_x86_64-userdebug/WW10_host.tgz; rm -r out";
    site.shell(pack).exits(0);
    site.run("builds add share").exits(0).says("main-WW10");
    fuzz(&site, 4, "--vm main-WW10 --mode aot");
}

/// Our build, with its jars and a new boot image where today's AOSP has them.
#[test]
fn a_tree_in_the_apex_layout_runs() {
    let site = site();
    let arrange = r#"
        root=$PWD/aosp/out/host/linux-x86 jars=apex/com.android.art/javalib
        image=$root/apex/art_boot_images/javalib/x86_64/boot
        mkdir -p $root/bin $root/framework $root/$jars ${image%/*}
        ln -s $PWD/art/bin/dalvikvm $root/bin/dalvikvm64; ln -s $PWD/art/bin/dex2oat $root/bin/dex2oat64
        ln -s $PWD/art/lib64 $root; ln -s $PWD/art/framework/dx.jar $root/framework
        for jar in core-libart.jar core-icu4j.jar; do
            cp art/framework/$jar $root/$jars
            set -- "$@" --dex-file=$root/$jars/$jar --dex-location=/$jars/$jar
        done
        ANDROID_ROOT=$root ANDROID_RUNTIME_ROOT=$root ANDROID_TZDATA_ROOT=$root ANDROID_DATA=$PWD LD_LIBRARY_PATH=$root/lib64 \
            $root/bin/dex2oat64 --runtime-arg -Xmx256m "$@" --image=$image.art --oat-file=$image.oat --base=0x60000000 \
            --instruction-set=x86_64 --host --android-root=$root --compiler-filter=quicken"#;
    site.shell(arrange).exits(0);
    let summary = fuzz(&site, 4, "--vm aosp --mode aot");
    assert!(summary["compiled_methods"].as_u64() > Some(0), "{summary}");
}
