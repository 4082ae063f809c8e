#!/bin/bash
# Builds the /system of the stand-in phone in tests/data/phone, into phone/. It needs what apps.sh and art.sh install.
set -euo pipefail
root=$(readlink -f "$(dirname "$(readlink -f "$0")")/../..")
# shellcheck source=scripts/lib.sh
. "$root/scripts/lib.sh"
folder=$tools/phone sources=$root/tests/data/phone art=$tools/art/vm/art
android=$(echo "$tools"/apps/jars/android-all-9-*.jar)
export JAVA_TOOL_OPTIONS='-XX:+UseSerialGC -XX:TieredStopAtLevel=1'

# The part of Android that the services and their arguments need.
framework='android/os/(Parcel\w*|\w*Bundle|Binder|IBinder|IInterface|\w*Exception|ResultReceiver|ShellCallback|Process'
framework+='|UserHandle|SystemProperties|Build|Trace)|android/content/(Intent|Context|ComponentName|ContentValues|ClipData|ClipDescription)'
framework+='|android/net/Uri|android/graphics/Rect|android/accounts/(Account|IAccountManager)|android/text/(TextUtils|Spann\w*)'
framework+='|android/util/(Array\w*|\w*Collections|ContainerHelpers|Log|Slog|MathUtils|\w*Exception|Size\w?|Sparse\w*)'
framework+='|com/android/internal/util/(ArrayUtils|FastPrintWriter|Preconditions|GrowingArrayUtils|XmlUtils|LineBreak\w*)|libcore/net/UriCodec'
# Library code that is linked into the services, and so is traced.
libraries='com/android/okhttp/(HttpUrl|okio/\w*)|android/util/Json(Reader|Scope|Token)|com/android/internal/util/StringPool'

digest=$(find "$0" "$sources" "$tools/art/recipe.sha256" -type f | LC_ALL=C sort | xargs cat | sha256sum)
[ "$(cat "$folder/recipe.sha256" 2> /dev/null)" != "$digest" ] || exit 0
apt_install aidl libre2j-java
rm -rf "$folder"
mkdir -p "$folder"/{build/{aidl,services},system/{art,framework/oat/x86_64,jvm/agent}}
cd "$folder/build"
system=$folder/system
cp -r "$sources/bin" "$system"
cp "$tools"/apps/jars/asm-*.jar "$system/jvm"

lint=('-Xlint:all,-options,-classfile' -Werror)
javac "${lint[@]}" --release 8 -cp "$android" -d "$system/jvm/standin" "$sources"/system/{*,*/*}/*.java
javac "${lint[@]}" -cp "$system/jvm/*" -d "$system/jvm/tools" "$sources"/tools/*.java
for interface in "$sources"/services/bench/*.aidl; do
    aidl -p"$sources/services/framework.aidl" -I"$sources/services" -oaidl "$interface"
done
java -cp "$system/jvm/tools:$system/jvm/standin:$system/jvm/*" Extract "$android" framework "$framework" services "$libraries"
cp -r "$system"/jvm/standin/* framework
javac -nowarn --release 8 -cp "$android" -d framework aidl/bench/*.java
javac "${lint[@]}" --release 8 -cp "framework:$android:/usr/share/java/re2j.jar" -d services "$sources"/services/bench/*.java

"$art" dx --dex --core-library --min-sdk-version=28 --output="$system/framework/framework.jar" framework
"$art" dx --dex --min-sdk-version=28 --output="$system/framework/services.jar" services /usr/share/java/re2j.jar
"$art" dex2oat --dex-file="$system/framework/framework.jar" --dex-location=/system/framework/framework.jar \
    --oat-file="$system/framework/oat/x86_64/framework.odex" --compiler-filter=speed --class-loader-context='PCL[]'

cd "$folder"
rm -r build
echo "$digest" > recipe.sha256
