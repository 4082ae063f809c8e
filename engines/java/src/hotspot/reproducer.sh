#!/bin/sh
# Usage: run.sh [JDK]     The default is $JAVA_HOME, or else the JDK on PATH.
# Exits 1 while the bug is there, 0 when it is gone, and 2 if it cannot tell.
set -u
home=${1:-${JAVA_HOME:-}}
if [ -n "$home" ]; then
    home=$(cd "$home" && pwd) || exit 2
fi
java=${home:+$home/bin/}java
javac=${home:+$home/bin/}javac
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 2
unset JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS

give_up() {
    cat errors.txt >&2
    echo "Cannot tell: $1." >&2
    exit 2
}

# compile FOLDER JAVAC_OPTION...
compile() {
    folder=$1
    shift
    mkdir -p "$folder"
    find "$here/$folder" -name schedule -exec cp {} "$folder" ';'
    find "$here/$folder" -name '*.java' -exec "$javac" -encoding UTF-8 "$@" -d "$folder" {} + 2>errors.txt ||
        give_up "$folder does not compile"
}

# launch SECONDS JAVA_ARGUMENT...
launch() {
    seconds=$1
    shift
    timeout -s KILL "$seconds" "$java" "$@" </dev/null 2>errors.txt
    status=$?
    [ "$status" = 0 ] || echo "exit status $status"
}

refused() {
    grep -qE 'Could not create the Java Virtual Machine|Error occurred during initialization of' "$1" errors.txt
}

fail_on_crash() {
    if [ "$status" -gt 128 ] || ls hs_err_pid*.log >/dev/null 2>&1; then
        head -n 20 "$1"
        echo "FAILED: the VM crashed or hung."
        exit 1
    fi
}

# expect SECONDS JAVA_ARGUMENT...     Runs the reference.
expect() {
    launch "$@" >expected.txt
    ! refused expected.txt || give_up "the VM rejects a flag"
    [ "$status" != 137 ] || give_up "the reference took too long"
    fail_on_crash expected.txt
}

# check SECONDS JAVA_ARGUMENT...     Runs the VM under test.
check() {
    launch "$@" >actual.txt
    ! refused actual.txt || give_up "the VM rejects a flag"
    fail_on_crash actual.txt
    if ! diff expected.txt actual.txt; then
        echo "FAILED: the result differs from the interpreter's."
        exit 1
    fi
}

