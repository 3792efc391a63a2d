#!/usr/bin/env bash
# Runs tests on a throwaway server: those of "make test", or the files named.
#
#   run.sh [FILE...]
#
# SERVER=DIR uses a server that server.sh has started, and leaves it running. V=1 shows each check.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || set -- test/tap/*.sql test/cli/*.t test/sql/*.sql
pgtap=() scripts=() examples=()
for file; do
	[ -f "$file" ] || { echo "no such test: $file" >&2 && exit 2; }
	case $file in
	*.t) scripts+=("$file") ;;
	*test/sql/*) examples+=("$(basename "$file" .sql)") ;;
	*) pgtap+=("$file") ;;
	esac
done

test/packages.sh test
if [ -n "${SERVER:-}" ]; then
	test/server.sh install "$SERVER"
else
	SERVER=$(mktemp -d -t fairshare.XXXXXX)
	trap 'test/server.sh stop "$SERVER"' EXIT
	test/server.sh start "$SERVER"
fi
# shellcheck source=/dev/null
. "$SERVER/env"
export SERVER
log_start=$(wc -c <"$SERVER/run/log")

run_pgtap() {
	psql -Xq -v ON_ERROR_STOP=1 -c 'SET client_min_messages = warning' \
		-c 'DROP DATABASE IF EXISTS pgtap' -c 'CREATE DATABASE pgtap' -c '\c pgtap' \
		-c 'CREATE EXTENSION pgtap' -c 'CREATE EXTENSION fairshare' &&
		pg_prove ${V:+--verbose} --dbname pgtap "$@"
}

run_examples() {
	make -s installcheck REGRESS="$*" bindir="$(dirname "$(command -v psql)")" ||
		{ cat regression.diffs && false; }
}

run_sql() {
	local status=0
	[ ${#pgtap[@]} = 0 ] || run_pgtap "${pgtap[@]}" || status=1
	[ ${#examples[@]} = 0 ] || run_examples "${examples[@]}" || status=1
	return $status
}

# The SQL tests use only one core, so they run beside the scripts and report after them.
status=0
: >"$SERVER/sql.log"
run_sql >>"$SERVER/sql.log" 2>&1 &
sql_tests=$!
[ ${#scripts[@]} = 0 ] || prove ${V:+--verbose} --timer --jobs "${TEST_JOBS:-2}" --exec bash "${scripts[@]}" || status=1
tail -n+1 --follow --sleep-interval=0.1 --pid=$sql_tests "$SERVER/sql.log"
wait $sql_tests || status=1

# A test that expects an error would take a crash for one.
if tail -c "+$((log_start + 1))" "$SERVER/run/log" |
	grep -E -A25 'terminated by signal|^TRAP:|runtime error:|ERROR: AddressSanitizer'; then
	status=1
fi
exit $status
