#!/bin/bash
# Unpacks Debian 13's nats-server into nats/. Older releases have too old a one, and the package would start a service.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$(readlink -f "$0")")/../lib.sh"
[ ! -x "$tools/nats/nats-server" ] || exit 0

apt_install debian-archive-keyring
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
cd "$state"
mkdir -p lists/partial empty "$tools/nats"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian trixie main" > list
apt=(apt-get -qq -o Dir::Etc::SourceList="$state/list" -o Dir::Etc::SourceParts="$state/empty" -o Dir::State="$state"
    -o Dir::State::Status=/dev/null -o Dir::Cache="$state" -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
"${apt[@]}" download nats-server
dpkg-deb --extract nats-server_*.deb root
mv root/usr/*bin/nats-server "$tools/nats/"
