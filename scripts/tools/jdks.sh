#!/bin/bash
# Installs one JDK of each long-term release that Drover drives into jdks/VERSION. The known bugs all show on 17.0.3.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$(readlink -f "$0")")/../lib.sh"

for version in 11.0.1 17.0.3 21.0.10 25.0.2; do
    [ ! -e "$tools/jdks/$version" ] || continue
    conda_install "jdks/packages/$version" --no-deps "openjdk=$version"
    launcher=$(readlink -f "$tools/jdks/packages/$version/bin/java")
    ln -s "${launcher%/bin/java}" "$tools/jdks/$version"
done

# Runs the regression tests that findings come with.
apt_install jtreg7
