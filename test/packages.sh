#!/usr/bin/env bash
# Installs the Debian packages that a task needs and the machine lacks, or names them where it may
# not install.
#
#   packages.sh server|test|lint|PACKAGE...
#
# In a package's name, "@" stands for PostgreSQL's major version, as in postgresql-@-cron.
set -euo pipefail

pg_config=${PG_CONFIG:-pg_config}
missing=() temporary=()

have() { command -v "$1" >/dev/null; }

# have_in OPTION FILE: whether FILE is in the folder that "pg_config OPTION" names.
have_in() { [ -e "$("$pg_config" "$1" 2>/dev/null)/$2" ]; }

major_version() {
	if have "$pg_config" && "$pg_config" --version >/dev/null 2>&1; then
		"$pg_config" --version | sed 's/^PostgreSQL \([0-9]*\).*/\1/'
	elif have apt-cache; then
		apt-cache depends postgresql 2>/dev/null | sed -n 's/.* postgresql-\([0-9]*\)$/\1/p'
	fi
}

# The tools are looked for, not their packages, so that any PostgreSQL on any system will do.
find_missing() {
	local version
	case $1 in
	server)
		have "${CC:-gcc}" || missing+=(gcc libc6-dev)
		have_in --bindir postgres || missing+=(postgresql-@)
		have_in --includedir-server postgres.h || missing+=(postgresql-server-dev-@)
		have_in --includedir libpq-fe.h || missing+=(libpq-dev)
		;;
	test)
		find_missing server
		have_in --sharedir extension/pgtap.control || missing+=(postgresql-@-pgtap)
		have pg_prove || missing+=(libtap-parser-sourcehandler-pgtap-perl)
		have python3 || missing+=(python3)
		# The test of the update builds the released version from the history.
		have git || missing+=(git)
		# Another build of PostgreSQL cannot load Debian's modules; the tests then skip them.
		case $("$pg_config" --bindir 2>/dev/null) in
		'' | /usr/lib/postgresql/*) find_missing postgresql-@-cron ;;
		esac
		;;
	lint)
		find_missing server
		for tool in git clang-format clang-tidy shellcheck mypy; do
			have "$tool" || missing+=("$tool")
		done
		;;
	*)
		version=$(major_version || true)
		[ "$(dpkg-query -W -f '${db:Status-Status}' "${1/@/$version}" 2>/dev/null)" = installed ] ||
			missing+=("$1")
		;;
	esac
}

give_up() {
	local version
	version=$(major_version || true)
	echo "$1 Please install these Debian packages, or their like:" >&2
	echo "  ${missing[*]/@/${version:-VERSION}}" >&2
	exit 1
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_get() {
	as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get -qq -o DPkg::Lock::Timeout=600 -o Acquire::Retries=5 "$@" >/dev/null
}

# while_installing FILE LINE...: unless the machine has its own.
while_installing() {
	[ ! -e "$1" ] || return 0
	temporary+=("$1")
	printf '%s\n' "${@:2}" | as_root install -D /dev/stdin "$1"
}

install_missing() {
	local version headers release install=(install --yes --no-upgrade --no-remove --no-install-recommends)

	have apt-get || give_up "Some tools are missing."
	if [ "$(id -u)" != 0 ] && ! { have sudo && sudo true; }; then
		give_up "Some tools are missing, and only root may install them."
	fi
	apt_get update || echo "Going on with the package lists at hand." >&2
	version=$(major_version)
	missing=("${missing[@]/@/$version}")
	# An installed server is not upgraded, so it gets the headers of its own release if they can be had.
	headers=postgresql-server-dev-$version
	release=$(dpkg-query -W -f '${Version}' "postgresql-$version" 2>/dev/null || true)
	if [ -n "$release" ] && [[ $(apt-cache madison "$headers") = *" $release "* ]]; then
		missing=("${missing[@]/%$headers/$headers=$release}")
	elif [ -n "$release" ] && [[ " ${missing[*]} " = *" $headers "* ]]; then
		echo "There are no headers for $release. If the extension does not load, upgrade postgresql-$version." >&2
		[ -z "${CI:-}" ] || missing+=("postgresql-$version") install=(install --yes --no-install-recommends)
	fi
	echo "Installing ${missing[*]}" >&2

	if [ -z "${CI:-}" ] && apt-get --simulate "${install[@]}" "${missing[@]}" 2>/dev/null |
		grep -E '^Inst postgresql-[0-9]+ \[' >&2; then
		give_up "That would upgrade and restart this machine's own PostgreSQL server."
	fi
	# Left alone, Debian's packages create a PostgreSQL server, and start every service they bring.
	trap 'as_root rm -f "${temporary[@]}"' EXIT
	while_installing /etc/postgresql-common/createcluster.d/fairshare.conf 'create_main_cluster = false'
	while_installing /usr/sbin/policy-rc.d '#!/bin/sh' 'exit 101'
	apt_get "${install[@]}" "${missing[@]}" || give_up "The installation failed."
}

for need; do
	find_missing "$need"
done
if [ ${#missing[@]} -gt 0 ]; then
	# Tests that run side by side take turns.
	exec 9<"$0"
	flock 9
	install_missing 9<&-
fi
