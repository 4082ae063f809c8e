# shellcheck shell=sh
# shellcheck disable=SC2016,SC2034,SC2089,SC2090 # Commands are kept unexpanded, for eval.
# Works out how to start an ART. Drover and each finding's run.sh both use this, on hosts and on devices.
#
#   find_art LOCATION [debug]
#
# LOCATION is an AOSP tree, its out/host/linux-x86, a launcher there such as bin/dalvikvm32, or "device" for
# the ART of the system that runs this. It sets isa and cpu_option, and readies art_vm and art_dex2oat,
# which need ANDROID_DATA to name a folder. They put $art_prefix in front of their command.

art_vm() {
    eval "${art_prefix:-} env $art_environment $art_vm_command \"\$@\""
}

art_dex2oat() {
    eval "${art_prefix:-} env $art_environment $art_dex2oat_command --instruction-set=$isa \"\$@\""
}

find_art() {
    art_environment='' art_vm_command='"$art_launcher"' art_dex2oat_command='"$art_compiler"'
    art_debug=${2:+d}
    if [ "$1" = device ]; then find_device_art; else find_host_art "$1"; fi || return
    [ -n "$art_compiler" ] || art_problem "it has no dex2oat$art_debug" || return
    find_cpu_option
}

art_problem() {
    echo "$1" >&2
    return 1
}

first_of() {
    for candidate; do
        [ ! -e "$candidate" ] || { echo "$candidate"; return; }
    done
    return 1
}

# Asks the launcher, which prints such as "ART version 2.1.0 x86_64".
find_isa() {
    [ -z "$art_debug" ] || art_vm_command="$art_vm_command -XXlib:libartd.so"
    said=$(art_prefix='' art_vm -showversion 2>&1)
    isa=$(echo "$said" | sed -n 's/^ART version [^ ]* \([a-z0-9_]*\).*/\1/p')
    [ -n "$isa" ] || art_problem "$art_launcher does not start: $said" || return
    case $isa in *64) bits=64 ;; *) bits=32 ;; esac
}

find_device_art() {
    art_launcher=$(command -v dalvikvm64 || command -v dalvikvm) || art_problem "it has no dalvikvm" || return
    find_isa || return
    art_compiler=$(first_of /apex/com.android.art/bin/dex2oat"$art_debug$bits" \
        /apex/com.android.art/bin/dex2oat"$art_debug" /apex/com.android.runtime/bin/dex2oat"$art_debug" ||
        command -v "dex2oat$art_debug")
    art_build=$(getprop ro.build.fingerprint 2> /dev/null || cksum < "$art_compiler" | cut -d ' ' -f 1)
}

find_host_art() {
    if [ -f "$1" ]; then
        art_launcher=$1
    else
        for root in "$1" "$1/linux-x86" "$1/host/linux-x86" "$1/out/host/linux-x86"; do
            art_launcher=$(first_of "$root/bin/dalvikvm64" "$root/bin/dalvikvm" "$root/bin/dalvikvm32") && break
        done
    fi
    [ -n "$art_launcher" ] || art_problem "it has no bin/dalvikvm" || return
    art_root=$(cd "$(dirname "$art_launcher")/.." && pwd -P)
    art_launcher=$art_root/bin/${art_launcher##*/}

    # The fifth byte of an ELF file says how many bits it has.
    art_libraries=$art_root/lib
    [ "$(od -An -j4 -N1 -tu1 "$art_launcher")" -eq 1 ] || art_libraries=$art_root/lib64
    [ -e "$art_libraries/libart.so" ] || art_debug=d
    [ -e "$art_libraries/libart$art_debug.so" ] || art_problem "it has no libart$art_debug.so" || return
    art_environment='ANDROID_ROOT="$art_root" LD_LIBRARY_PATH="$art_libraries" LD_USE_LOAD_BIAS=1'
    # Each release wants some of these, and starts with any folder where the module's own is missing.
    for module in ART:art I18N:i18n RUNTIME:runtime TZDATA:tzdata; do
        folder=/com.android.${module#*:}
        [ -d "$art_root$folder" ] || folder=''
        art_environment="$art_environment ANDROID_${module%:*}_ROOT=\"\$art_root$folder\""
    done
    find_isa || return

    art_compiler=$(first_of "$art_root/bin/dex2oat$art_debug$bits" "$art_root/bin/dex2oat$art_debug")
    art_build=$(cat "$art_libraries/libart$art_debug.so" "$art_libraries/libart$art_debug-compiler.so" \
        "$art_compiler" 2> /dev/null | cksum | cut -d ' ' -f 1)
    find_boot_image
}

find_boot_image() {
    for art_image in framework/core framework/boot apex/art_boot_images/javalib/boot \
        apex/com.android.art/javalib/boot ''; do
        oat=$art_root/${art_image%/*}/$isa/${art_image##*/}.oat
        [ ! -f "$oat" ] || break
    done
    [ -n "$art_image" ] || art_problem "it has no boot image for $isa: build the target build-art-host" || return
    art_image=$art_root/$art_image.art
    art_vm_command="$art_vm_command"' -Xnorelocate -Ximage:"$art_image"'
    art_dex2oat_command="$art_dex2oat_command"' --host --boot-image="$art_image" --runtime-arg -Xnorelocate'

    # An image works only with the names that its jars had when it was built, which its header keeps.
    # Before Android 10 the header lists images instead, and ART finds the jars by itself.
    art_jar_names=$(tr '\0' '\n' < "$oat" | LC_ALL=C sed -n '/^bootclasspath$/ { n; p; q; }')
    case $art_jar_names in *.jar) ;; *) return 0 ;; esac
    for jar in apex/com.android.i18n/javalib/core-icu4j.jar apex/com.android.conscrypt/javalib/conscrypt.jar; do
        case $art_jar_names in *"${jar##*/}"*) continue ;; esac
        [ ! -f "$art_root/$jar" ] || art_jar_names=$art_jar_names:${art_jar_names%%apex/*}$jar
    done
    art_jars='' rest=$art_jar_names:
    while [ -n "$rest" ]; do
        name=${rest%%:*} rest=${rest#*:}
        jar=$(first_of "$art_root/apex/${name##*apex/}" "$art_root/framework/${name##*/}") ||
            art_problem "its boot image needs $name, which is missing" || return
        art_jars=${art_jars:+$art_jars:}$jar
    done
    for option in '-Xbootclasspath:"$art_jars"' '-Xbootclasspath-locations:"$art_jar_names"'; do
        art_vm_command="$art_vm_command $option"
        art_dex2oat_command="$art_dex2oat_command --runtime-arg $option"
    done
}

# Without this option ART compiles for the oldest CPU of its kind, and does not vectorise on x86.
find_cpu_option() {
    cpu_features=$(grep -E -m 1 '^(flags|Features)' /proc/cpuinfo | sed 's/.*: *//')
    case $isa in
    x86*)
        usable=''
        for feature in ssse3 sse4_1 sse4_2 avx avx2 popcnt; do
            case " $cpu_features " in *" $feature "*) usable=${usable:+$usable,}$feature ;; esac
        done
        cpu_option=--instruction-set-features=$(echo "${usable:-default}" | tr _ .)
        ;;
    *)
        variant=$(getprop "dalvik.vm.isa.$isa.variant" 2> /dev/null)
        cpu_option=--instruction-set-variant=${variant:-default}
        ;;
    esac
}

# What find_art found, as lines of a name and a value.
describe_art() {
    printf '%s\n' "isa $isa" "bits $bits" "build ${art_debug:+debug-}$art_build" "cpu-option $cpu_option" \
        "cpu-features $cpu_features" "root ${art_root:-}"
    art_prefix="printf 'vm %s\n'" art_vm
    art_prefix="printf 'dex2oat %s\n'" art_dex2oat
}
