#!/usr/bin/env bash
# Installs a program from conda-forge, once, into a folder of its own, and prints its path.
#
#   conda.sh MAJOR_VERSION   that PostgreSQL's pg_config, ready to build and test with
#   conda.sh duckdb          DuckDB's shell
set -euo pipefail

# Not under $HOME, where a server that runs as another user could not read it.
cache=${FAIRSHARE_CACHE:-/var/tmp/fairshare-$(id -u)}

# create PREFIX PACKAGE
create() {
	local conda attempt
	conda=$(command -v micromamba || command -v mamba || command -v conda) ||
		{ echo "$2 comes from conda-forge; please install micromamba." >&2 && exit 1; }
	for attempt in 1 2 3; do
		echo "Installing $2 from conda-forge (attempt $attempt)" >&2
		rm -rf "$1"
		"$conda" create --quiet --yes --prefix "$1" --channel conda-forge "$2" >&2 && return
	done
	exit 1
}

adapt_postgresql() {
	# These builds name conda's own compiler, and 18's headers include one that glibc has dropped.
	sed -i 's/^CC = .*/CC = gcc/; s/ -Wmissing-variable-declarations//' "$1/lib/pgxs/src/Makefile.global"
	echo '#include <locale.h>' >"$1/include/server/xlocale.h"
	# conda-forge has no pgTAP; it is plain SQL, so Debian's will do.
	PG_CONFIG=pg_config "$(dirname "$0")/packages.sh" test
	cp "$(pg_config --sharedir)"/extension/pgtap* "$1/share/extension"
}

case ${1:-} in
duckdb) prefix=$cache/duckdb package=duckdb-cli program=duckdb ;;
[0-9]*) prefix=$cache/postgresql-$1 package=postgresql=$1 program=pg_config ;;
*) echo "usage: conda.sh MAJOR_VERSION|duckdb" >&2 && exit 2 ;;
esac

umask 022
mkdir -p "$cache"
[ -O "$cache" ] || { echo "$cache belongs to someone else; set FAIRSHARE_CACHE." >&2 && exit 1; }
exec 9>"$cache/lock"
flock 9
if [ ! -f "$prefix/complete" ]; then
	create "$prefix" "$package"
	[ "$program" != pg_config ] || adapt_postgresql "$prefix"
	touch "$prefix/complete"
fi
echo "$prefix/bin/$program"
