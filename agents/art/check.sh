#!/bin/sh
# The part of run.sh that runs where ART is. Usage: check.sh BUILD|device
cd "$(dirname "$0")/.." || exit 2
# shellcheck source=agents/art/find-art.sh
. harness/find-art.sh
debug=''
! grep -q '^launch.*libartd' harness/check.sh || debug=debug
find_art "$1" $debug || exit 2
mkdir -p "data/dalvik-cache/$isa"
# With no addr2line under ANDROID_BUILD_TOP, a crash is reported at once.
export ANDROID_DATA="$PWD/data" ANDROID_BUILD_TOP="$PWD/data" ANDROID_LOG_TAGS='*:w'

# start FOLDER     Forgets what was compiled.
start() {
    rm -rf "$1/oat"
    mkdir -p "$1/oat/$isa"
    : > "$1/profile"
}

# launch SECONDS dalvikvm|dex2oat ARGUMENT...
launch() {
    art_prefix="timeout -s KILL $1" tool=$2
    shift 2
    if [ "$tool" = dex2oat ]; then art_dex2oat "$@"; else art_vm "$@"; fi < /dev/null > output.txt 2> errors.txt
    status=$?
    if [ $status -gt 128 ] && [ $status != 255 ] || grep -q 'Fatal signal' errors.txt; then
        head -n 20 errors.txt
        echo "FAILED: $tool crashed or hung."
        exit 1
    fi
    if [ $status != 0 ] && { [ "$tool" = dex2oat ] || grep -qE '{refusals}' errors.txt; }; then
        head -n 5 errors.txt >&2
        echo "Cannot tell: $tool does not start." >&2
        exit 2
    fi
    # The harness's own line has a time in it.
    grep -v "^#$(printf '\t')" output.txt > actual.txt
    [ $status = 0 ] || echo "exit status $status" >> actual.txt
}

compare() {
    if ! diff expected.txt actual.txt; then
        echo "FAILED: the result differs from the interpreter's."
        exit 1
    fi
}
