#!/bin/bash
# Builds ART once, into art/vm. It is built again only when the recipe changes.
set -euo pipefail
scripts=$(dirname "$(readlink -f "$0")")/..
# shellcheck source=scripts/lib.sh
. "$scripts/lib.sh"
recipe=$scripts/art-host tree=$tools/art

digest=$(cd "$recipe" && find chroot -type f | LC_ALL=C sort | xargs sha256sum | sha256sum)
[ "$(cat "$tree/recipe.sha256" 2> /dev/null)" != "$digest" ] || exit 0

apt_install debootstrap debian-archive-keyring
as_root rm -rf --one-file-system "$tree"
mkdir -p "$tree"
as_root "$recipe/build" "$tree"
echo "$digest" > "$tree/recipe.sha256"
