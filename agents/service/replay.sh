#!/bin/sh
# Makes this finding's calls on a rooted device: ./replay.sh SERIAL
# Exits 1 if the service fails, 0 if it does not, and 3 if that cannot be tried. It needs only adb.
service='' case='' limit='' fatal=''

[ $# = 1 ] || { echo "usage: $0 SERIAL (the calls may bring the device down)" >&2; exit 3; }
export ANDROID_SERIAL="$1"
cd "$(dirname "$0")" || exit 3
there=/data/local/tmp/drover-replay
boot() { adb shell cat /proc/sys/kernel/random/boot_id 2> /dev/null; }
logged() { [ -z "$fatal" ] || adb shell logcat -d -v threadtime | grep -c -e "$fatal"; }

for root in 'sh -c' 'su 0 sh -c' 'su -c' ''; do
    [ -n "$root" ] || { echo "error: $1 gives no root shell" >&2; exit 3; }
    [ "$(adb shell "$root 'id -u'" 2> /dev/null)" != 0 ] || break
done
adb shell "rm -rf $there && mkdir $there" && adb push .agent.dex "$case/.calls" $there > /dev/null || exit 3
booted=$(boot) lines=$(logged)

start="CLASSPATH=$there/.agent.dex app_process /system/bin drover.service.Agent"
said=$(adb shell "chmod 444 $there/.agent.dex; $root \"$start '$service' $there/.calls $limit\"" 2>&1)
adb shell rm -rf $there 2> /dev/null
if [ "$(boot)" != "$booted" ]; then
    said='FAILED: the device went down'
elif [ "$(logged)" != "$lines" ]; then
    said='FAILED: the service logged a fatal error'
fi
echo "$said"
case $said in
*FAILED*) exit 1 ;;
*'still up'*) exit 0 ;;
*) exit 3 ;;
esac
