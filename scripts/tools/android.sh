#!/bin/bash
# Installs adb and the APK tools, and unpacks adbd into android/. adbd gives a shell to anyone who connects,
# so its package, which starts a service, is never installed.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$(readlink -f "$0")")/../lib.sh"
folder=$tools/android

apt_install aapt adb android-framework-res apksigner debian-archive-keyring gcc iproute2 libc6-dev zipalign
[ ! -x "$folder/adbd" ] || exit 0

# An apt of its own, which knows nothing of what this system has installed.
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state"/{lists,archives}/partial "$state/empty" "$folder"
for suite in bookworm bookworm-backports; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $suite main"
done > "$state/sources.list"
apt=(apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/empty"
    -o Dir::State="$state" -o Dir::State::Status=/dev/null -o Dir::Cache="$state" -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
"${apt[@]}" install -y --download-only --no-install-recommends -t bookworm-backports adbd
for package in "$state"/archives/*.deb; do
    dpkg-deb --extract "$package" "$folder/root"
done

# adbd also listens on vsock, which reaches the host of a virtual machine from inside any network namespace.
gcc -shared -fPIC -x c -o "$folder/no-vsock.so" - << 'END'
#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

int socket(int family, int type, int protocol) {
    if (family != AF_VSOCK) return syscall(SYS_socket, family, type, protocol);
    errno = EAFNOSUPPORT;
    return -1;
}
END

# It runs on the libraries that came with it, the loader included, so the host's release does not matter.
cat > "$folder/adbd" << 'END'
#!/bin/sh
here=$(dirname "$0")
root=$here/root lib=lib/x86_64-linux-gnu
# The loader would only warn.
[ -f "$here/no-vsock.so" ] || { echo "$here/no-vsock.so is missing" >&2; exit 1; }
exec "$root/$lib/ld-linux-x86-64.so.2" --preload "$here/no-vsock.so" \
    --library-path "$root/$lib:$root/usr/$lib:$root/usr/$lib/android" \
    "$root/usr/lib/android-sdk/platform-tools/adbd" "$@"
END
chmod +x "$folder/adbd"
