# shellcheck shell=bash
# What the installers and the scripts that call them share.

tools=${DROVER_TOOLS:-$HOME/.cache/drover/tools}
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

fail() {
    echo "error: $*" >&2
    exit 3
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# apt_install PACKAGE...: installs those that are missing.
apt_install() {
    local state
    state=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>&1 | sort -u) || true
    [ "$state" != installed ] || return 0
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" > /dev/null
}

# conda_install FOLDER PACKAGE...: installs packages of conda-forge into $tools/FOLDER, once.
conda_install() {
    local folder=$tools/$1
    shift
    [ "$(cat "$folder/.packages" 2> /dev/null)" != "$*" ] || return 0
    command -v micromamba > /dev/null ||
        fail "the tests take $* from conda-forge: install micromamba (https://mamba.readthedocs.io), and try again"
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" > /dev/null
    echo "$*" > "$folder/.packages"
}

# build_release PROGRAM: builds `coord` or `drill`, and prints its path.
build_release() {
    local root
    root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/..")
    "$root/scripts/tools/rust.sh" >&2 && (cd "$root" && cargo build --locked --release --workspace --bin "$1") &&
        echo "${CARGO_TARGET_DIR:-$root/target}/release/$1"
}

# cpu_of PID: the seconds of a process and all below it, living or dead.
cpu_of() {
    { cat /proc/[0-9]*/stat 2> /dev/null || true; } | awk -v top="$1" -v ticks="$(getconf CLK_TCK)" '
        { id = $1; sub(/.*\) /, ""); parent[id] = $2; time[id] = $12 + $13 + $14 + $15 }
        END { for (id in time) { for (up = id; up != top && up in parent; up = parent[up]); if (up == top) sum += time[id] }
            print sum / ticks }'
}
