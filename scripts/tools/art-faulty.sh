#!/bin/bash
# Builds the ART with a seeded compiler crash that the tests triage, into art-faulty/.
set -euo pipefail
scripts=$(dirname "$(readlink -f "$0")")/..
# shellcheck source=scripts/lib.sh
. "$scripts/lib.sh"
faults=$scripts/../coordinator/tests/art/faults.tsv

"$scripts/tools/art.sh"
digest=$(cat "$faults" "$tools/art/recipe.sha256" | sha256sum)
[ "$(cat "$tools/art-faulty.sha256" 2> /dev/null)" != "$digest" ] || exit 0

as_root rm -rf "$tools/art-faulty"
as_root "$scripts/art-host/build-fault" "$tools/art" "$faults" select-aborts "$tools/art-faulty"
echo "$digest" > "$tools/art-faulty.sha256"
