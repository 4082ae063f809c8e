#!/bin/bash
# Installs the linters, the JDK for PATH, and a linker that halves the time to build the tests.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$(readlink -f "$0")")/../lib.sh"

apt_install git mold shellcheck
javac --release 25 --version > /dev/null 2>&1 || apt_install openjdk-25-jdk-headless
{ cargo clippy --version && cargo fmt --version; } > /dev/null 2>&1 || rustup component add clippy rustfmt
