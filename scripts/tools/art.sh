#!/bin/bash
# Builds ART once, into art/vm. It is built again only when the recipe changes.
set -euo pipefail
recipe=$(dirname "$(readlink -f "$0")")/../art-host
tree=${DROVER_TOOLS:-$HOME/.cache/drover/tools}/art

digest=$(cd "$recipe" && find chroot -type f | LC_ALL=C sort | xargs sha256sum | sha256sum)
[ "$(cat "$tree/recipe.sha256" 2> /dev/null)" != "$digest" ] || exit 0

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

if ! [ -x /usr/sbin/debootstrap ] || ! [ -f /usr/share/keyrings/debian-archive-keyring.gpg ]; then
    as_root apt-get update -qq
    as_root apt-get install -y -qq --no-install-recommends debootstrap debian-archive-keyring
fi
as_root rm -rf --one-file-system "$tree"
mkdir -p "$tree"
as_root "$recipe/build" "$tree"
echo "$digest" > "$tree/recipe.sha256"
