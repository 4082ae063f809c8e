#!/bin/bash
# Builds the analysis's test app, which has resources and two DEX files, into maze/. Installs dexdump to check it with.
set -euo pipefail
root=$(readlink -f "$(dirname "$(readlink -f "$0")")/../..")
# shellcheck source=scripts/lib.sh
. "$root/scripts/lib.sh"
folder=$tools/maze sources=$root/tests/data/maze
quick=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1)

apt_install dexdump
digest=$(find "$0" "$sources" -type f | sort | xargs cat | sha256sum)
[ "$(cat "$folder/recipe.sha256" 2> /dev/null)" != "$digest" ] || exit 0
[ -d "$tools/apps/jars" ] || "$root/scripts/tools/apps.sh"
rm -rf "$folder"
mkdir -p "$folder"/build/second/test/maze
cd "$folder/build"

aapt2 compile --dir "$sources/res" -o res.zip
aapt2 link --manifest "$sources/AndroidManifest.xml" -I /usr/share/android-framework-res/framework-res.apk \
    --java . -o ../maze.apk res.zip
javac "${quick[@]/#/-J}" -Xlint:all,-options,-classfile -Werror --release 8 -cp "$tools"/apps/jars/android-all-9-*.jar \
    -d first "$sources"/src/*.java test/maze/R.java
mv first/test/maze/Garden* second/test/maze
dx() { java "${quick[@]}" -cp "$tools"/apps/jars/d2j-external-*.jar com.android.dx.command.Main --dex "$@"; }
dx --output=classes.dex first
dx --output=classes2.dex second
aapt add ../maze.apk classes.dex classes2.dex > /dev/null

cd "$folder"
rm -r build
echo "$digest" > recipe.sha256
