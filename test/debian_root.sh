#!/usr/bin/env bash
# Runs a command in a Debian release other than this machine's, for the Slurm that it has.
# The release is installed once, into the cache folder, from the mirror that apt uses here.
#
#   debian_root.sh CODENAME [COMMAND...]
#
# The command sees this machine's /tmp and TMPDIR, the project and the current folder. It needs root.
set -euo pipefail

release=${1:?usage: debian_root.sh CODENAME [COMMAND...]}
shift
project=$(cd "$(dirname "$0")/.." && pwd -P)
cache=${FAIRSHARE_CACHE:-/var/tmp/fairshare-$(id -u)}
root=$cache/debian-$release
packages=(python3 gcc libc6-dev iproute2 munge mariadb-server slurmctld slurmd slurmdbd slurm-client postgresql-client)

# inside COMMAND...: the mounts are in a namespace of their own, and end with the command.
inside() {
	# shellcheck disable=SC2016
	unshare --mount bash -euc '
		mount --bind "$1" "$1"
		for folder in /dev /proc /sys /tmp "${TMPDIR:-/}" "$2" "$PWD"; do
			[ "$folder" != / ] || continue
			mkdir -p "$1$folder"
			mount --rbind "$folder" "$1$folder"
		done
		exec chroot "$1" env --chdir="$PWD" "${@:3}"' inside "$root" "$project" "$@"
}

install_release() {
	local mirror
	"$project/test/packages.sh" debootstrap
	# shellcheck disable=SC2016
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[ -n "$mirror" ] || { echo "apt knows no Debian mirror here; try apt-get update." >&2 && exit 1; }
	echo "Installing Debian $release" >&2
	rm -rf --one-file-system "$root"
	unshare --mount debootstrap --variant=minbase "$release" "$root" "$mirror" >/dev/null
	# Left alone, Debian's packages start every service they bring.
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
	inside env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq -o Acquire::Retries=5 install --yes --no-install-recommends "${packages[@]}" >/dev/null
	inside apt-get clean
	touch "$root/complete"
}

[ "$(id -u)" = 0 ] || { echo "Only root can run Debian $release." >&2 && exit 1; }
umask 022
mkdir -p "$cache"
[ -O "$cache" ] || { echo "$cache belongs to someone else; set FAIRSHARE_CACHE." >&2 && exit 1; }
(
	flock 9
	[ -f "$root/complete" ] || install_release
) 9>"$root.lock"
[ $# = 0 ] || inside "$@"
