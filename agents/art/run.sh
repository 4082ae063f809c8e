#!/bin/sh
# Usage: run.sh [BUILD]             A host build of ART. The default is $ANDROID_BUILD_TOP.
#        run.sh --device [SERIAL]   A device's ART, through adb.
# It needs a JDK on PATH, and d8 or dx: from $DROVER_DEXER, the build or $ANDROID_HOME.
# Exits 1 while the bug is there, 0 when it is gone, and 2 if it cannot tell.
set -u
here=$(cd "$(dirname "$0")" && pwd)
art=${1:-${ANDROID_BUILD_TOP:-}}

give_up() {
    echo "Cannot tell: $1." >&2
    exit 2
}

if [ "$art" = --device ]; then
    [ $# -lt 2 ] || export ANDROID_SERIAL="$2"
else
    [ -e "$art" ] || give_up "name a build of ART, or --device"
    art=$(readlink -f "$art")
fi

dexer=${DROVER_DEXER:-}
for name in d8.jar r8.jar dx.jar; do
    for jar in "$art"/framework/$name "$art"/out/host/linux-x86/framework/$name "${art%/bin/*}"/framework/$name \
        "${ANDROID_HOME:-${ANDROID_SDK_ROOT:-}}"/build-tools/*/lib/"$name" /usr/share/java/com.android.$name; do
        [ -n "$dexer" ] || [ ! -f "$jar" ] || dexer=$jar
    done
done
[ -f "$dexer" ] || give_up "there is no d8 or dx: set DROVER_DEXER to a d8.jar or dx.jar"
dexer=$(readlink -f "$dexer")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 2
mkdir -p dexer target/harness
cp "$here"/harness/*.sh target/harness
javac -d dexer "$here"/harness/dexer/*.java || give_up "there is no javac"

# add_earlier FOLDER EARLIER MAIN_CLASS BITS_CLASS     Renames a program that has to run before FOLDER's.
add_earlier() {
    mkdir -p "classes/$1" "target/$1"
    cp "$here/$2/schedule" "target/$1/$3.schedule"
    sed -E "s/class Test /class $3 /; s/(^|[^A-Za-z])Bits([ .(])/\\1$4\\2/g" "$here/$2/Test.java" > "$3.java"
    javac -nowarn --release 8 -d "classes/$1" "$3.java" || give_up "$2 does not compile"
}

# build FOLDER EDIT...
build() {
    folder=$1
    shift
    mkdir -p "classes/$folder" "target/$folder"
    [ ! -f "$here/$folder/schedule" ] || cp "$here/$folder/schedule" "target/$folder/Test.schedule"
    find "$here/$folder" -name '*.java' -exec javac -encoding UTF-8 -nowarn --release 8 -d "classes/$folder" {} + ||
        give_up "$folder does not compile"
    java -cp "dexer:$dexer" Dexer "classes/$folder" "$@" || give_up "$folder cannot be dexed"
    mv classes.dex "target/$folder"
}

check_on_target() {
    if [ "$art" != --device ]; then
        sh target/harness/check.sh "$art"
        exit
    fi
    remote=$(adb shell mktemp -d) || give_up "the device does not answer"
    adb push target "$remote" > /dev/null || give_up "the device takes no files"
    adb shell "sh $remote/target/harness/check.sh device; rm -rf $remote" | tee verdict.txt
    # adb's own failures have exit statuses too, so the verdict is read from the output.
    ! grep -q '^FAILED' verdict.txt || exit 1
    grep -q '^PASSED' verdict.txt || give_up "the check did not finish"
}

build harness/drover
