#!/bin/bash
# Installs what builds Drover: a C compiler and Rust.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
. scripts/lib.sh

apt_install ca-certificates curl g++ gcc libc6-dev make
wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
present=$(rustc --version 2> /dev/null | cut -d' ' -f2) || present=0
if dpkg --compare-versions "$present" lt "$wanted"; then
    command -v rustup > /dev/null ||
        curl --proto =https --silent --show-error --fail https://sh.rustup.rs |
        sh -s -- -y --no-modify-path --default-toolchain none
    rustup toolchain install "$wanted" --profile minimal
    rustup override set "$wanted"
fi
