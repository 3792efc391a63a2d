#!/usr/bin/env bash
# Prints the script of this name. docs/architecture.md explains the parts.
#
#   build.sh fairshare--VERSION.sql        installs
#   build.sh fairshare--OLD--VERSION.sql   updates
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")"

# Prints a file, with each line "\ir FILE" replaced by that file, as psql would run it.
print_with_includes() {
	local line folder=${1%/*}
	while IFS= read -r line; do
		case $line in
		'\ir '*) cat "$folder/${line#* }" ;;
		*) printf '%s\n' "$line" ;;
		esac
	done <"$1"
}

if [[ $1 =~ ^fairshare--(.+)--.+\.sql$ ]]; then
	printf '%s\n' '\echo Use "ALTER EXTENSION fairshare UPDATE" to load this file. \quit'
	# Each old version goes straight to this one. A chain would create functions whose C code is gone.
	for version in $(printf '%s\n' updates/* | sort -V | sed -n "\\|^updates/${BASH_REMATCH[1]}\$|,\$p"); do
		for file in "$version"/*.sql; do print_with_includes "$file"; done
	done
	awk '/^COMMENT ON/, /;$/' tables/*.sql types/*.sql
	cat functions/*.sql drop_obsolete.sql
else
	printf '%s\n' '\echo Use "CREATE EXTENSION fairshare" to load this file. \quit'
	for file in tables/*.sql types/*.sql; do print_with_includes "$file"; done
	cat functions/*.sql
fi
cat finish/*.sql
