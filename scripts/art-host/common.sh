# shellcheck shell=bash
# Shared by `build` and `build-fault`. A tree holds root/ (Debian 11), build/ (sources and objects) and vm/.

fail() {
    echo "error: $*" >&2
    exit 1
}

# in_chroot TREE COMMAND...: runs COMMAND in TREE/root, with TREE/build as /build. The mounts end with it.
in_chroot() {
    # shellcheck disable=SC2016 # The inner shell expands them.
    unshare --mount sh -ec '
        root=$1/root
        mkdir -p "$root/build"
        mount -t proc proc "$root/proc"
        mount --rbind /dev "$root/dev"
        mount --bind "$1/build" "$root/build"
        shift
        exec chroot "$root" env -i -C /build PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LANG=C.UTF-8 \
            DEBIAN_FRONTEND=noninteractive "$@"' in_chroot "$@"
}

[ "$(id -u)" = 0 ] || fail "the build runs in a chroot, which needs root"
