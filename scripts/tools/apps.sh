#!/bin/bash
# Fetches the JVM device's jars and ApiDemos, and builds the apps of tests/data/apps, all into apps/.
set -euo pipefail
root=$(readlink -f "$(dirname "$(readlink -f "$0")")/../..")
# shellcheck source=scripts/lib.sh
. "$root/scripts/lib.sh"
folder=$tools/apps sources=$root/tests/data/apps pinned=$root/agents/device/jars.txt
api_demos=android-apidemos@5.0.0
quick=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1)

digest=$(cat "$0" "$pinned" "$sources"/*/*.* "$sources"/*/*/*.* | sha256sum)
[ "$(cat "$folder/recipe.sha256" 2> /dev/null)" != "$digest" ] || exit 0
apt_install aapt android-framework-res
command -v mvn > /dev/null || apt_install maven
command -v npm > /dev/null || apt_install npm
rm -rf "$folder"
mkdir -p "$folder/build"
cd "$folder/build"

# This also fills Maven's own repository, so that the tests do not wait for the network.
{
    echo '<project><modelVersion>4.0.0</modelVersion><groupId>drover</groupId><artifactId>tools</artifactId><version>1</version>'
    echo '<build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><version>3.11.0</version>'
    echo '<configuration><outputDirectory>../jars</outputDirectory><artifactItems>'
    sed -nE 's|^[a-z].* (.+):(.+):(.+)|<item><groupId>\1</groupId><artifactId>\2</artifactId><version>\3</version></item>|p' "$pinned" | sort -u
    echo '</artifactItems></configuration></plugin></plugins></build></project>'
} > pom.xml
MAVEN_OPTS=${MAVEN_OPTS:-${quick[*]}} mvn --quiet --batch-mode dependency:copy
rm ../jars/nativeruntime-dist-compat-*

tar -xzf "$(npm pack --silent "$api_demos")"
mv package/apks/ApiDemos-debug.apk ../api-demos.apk

# apk SOURCES OUT
apk() {
    rm -rf classes
    javac "${quick[@]/#/-J}" -Xlint:all,-options,-classfile -Werror --release 8 -cp ../jars/android-all-9-*.jar -d classes "$1"/*.java
    java "${quick[@]}" -cp ../jars/d2j-external-*.jar com.android.dx.command.Main --dex --output=classes.dex classes
    aapt2 link --manifest "$1/AndroidManifest.xml" -I /usr/share/android-framework-res/framework-res.apk -o "$2"
    aapt add "$2" classes.dex > /dev/null
}
mkdir ../probe
apk "$sources/sample" ../sample.apk
apk "$sources/club" ../club.apk
apk "$sources/escape" ../escape.apk
apk "$sources/probe" ../probe/base.apk
apk "$sources/probe/extra" ../probe/extra.apk

cd "$folder"
rm -r build
echo "$digest" > recipe.sha256
