#!/bin/bash
# Installs what the tests of operation need: Chromium, xmllint, Prometheus into prometheus/, and Kubernetes's API
# server, etcd, kubectl and the mail sink Mailpit into operate/.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$(readlink -f "$0")")/../lib.sh"

apt_install chromium chromium-driver libxml2-utils
conda_install operate etcd kubernetes-client kubernetes-server mailpit

# Unpacked, because the package would start a service.
[ ! -x "$tools/prometheus/usr/bin/promtool" ] || exit 0
download=$(mktemp -d)
trap 'rm -rf "$download"' EXIT
cd "$download"
as_root apt-get update -qq
apt-get -qq -o APT::Sandbox::User="$(id -un)" download prometheus
# From Debian 13 on, promtool has a package of its own.
if apt-cache show promtool > /dev/null 2>&1; then
    apt-get -qq -o APT::Sandbox::User="$(id -un)" download promtool
fi
for package in *.deb; do
    dpkg-deb --extract "$package" "$tools/prometheus"
done
