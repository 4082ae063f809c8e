#!/bin/bash
# Installs PyPI's uiautomator2 into u2/: its client checks the stand-in phone, and it has u2.jar.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$(readlink -f "$0")")/../lib.sh"
folder=$tools/u2 version=3.7.1

[ ! -d "$folder/uiautomator2-$version.dist-info" ] || exit 0
python3 -m pip --version > /dev/null 2>&1 || apt_install python3-pip
rm -rf "$folder"
python3 -m pip install --quiet --no-compile --target "$folder" "uiautomator2==$version"
