# Helpers for the tests that are bash scripts and print TAP. A script starts with
#
#   . test/lib.sh
#
# and ends with done_testing. It runs from the top of the checkout, with a database of its own that
# has the extension, and with an empty folder $scratch. A failing command outside of "run" and "ok"
# ends it. docs/testing.md lists the helpers.
# shellcheck shell=bash
set -Eeuo pipefail
trap 'echo "# ${BASH_SOURCE[0]}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR

. test/recording.sh

tests_run=0 tests_failed=0 databases_made=0 servers_made=0
cleanups=()
scratch=$(mktemp -d -t fairshare.XXXXXX)
# The servers in it may run as another user.
chmod 711 "$scratch"

# on_exit COMMAND...: runs when the script ends, the latest first.
on_exit() { cleanups=("${*@Q}" "${cleanups[@]}"); }

clean_up() {
	local cleanup
	for cleanup in "${cleanups[@]}"; do
		eval "$cleanup" >/dev/null 2>&1 || true
	done
	rm -rf "$scratch"
}
trap clean_up EXIT

diag() { printf '%s\n' "$@" | sed 's/^/# /' >&2; }

pass() { echo "ok $((++tests_run)) - ${1//#/\\#}"; }

# fail NAME [DETAIL...]
fail() {
	echo "not ok $((++tests_run)) - ${1//#/\\#}"
	tests_failed=$((tests_failed + 1))
	diag "Failed: $1" "${@:2}"
}

# ok NAME COMMAND...
ok() { if "${@:2}"; then pass "$1"; else fail "$1" "command: ${*:2}"; fi; }

# is GOT EXPECTED NAME
is() { if [ "$1" = "$2" ]; then pass "$3"; else fail "$3" "got:      $1" "expected: $2"; fi; }

isnt() { if [ "$1" != "$2" ]; then pass "$3"; else fail "$3" "both are: $1"; fi; }

# like GOT REGEX NAME
like() { if [[ $1 =~ $2 ]]; then pass "$3"; else fail "$3" "got:      $1" "expected: /$2/"; fi; }

unlike() { if [[ $1 =~ $2 ]]; then fail "$3" "got:      $1" "unwanted: /$2/"; else pass "$3"; fi; }

skip() { echo "ok $((++tests_run)) # SKIP $1"; }

skip_all() {
	echo "1..0 # SKIP $1"
	exit 0
}

done_testing() {
	echo "1..$tests_run"
	exit $((tests_failed > 0))
}

# run COMMAND...: sets $status, $out and $err.
# shellcheck disable=SC2034
run() {
	status=0
	"$@" >"$scratch/.out" 2>"$scratch/.err" || status=$?
	out=$(<"$scratch/.out") err=$(<"$scratch/.err")
}

# sql [QUERY [PSQL_OPTION...]]: prints bare rows as a|b. Without a query it reads standard input.
sql() { psql -XAtq -v ON_ERROR_STOP=1 "${@:2}" <<<"${1-$(cat)}"; }

# wait_for QUERY [SECONDS]: until the query gives true.
wait_for() {
	local deadline=$((SECONDS + ${2:-120}))
	until [ "$(sql "$1" 2>/dev/null || true)" = t ]; do
		[ $SECONDS -lt $deadline ] || { diag "timed out waiting for: $1" && return 1; }
		sleep 0.1
	done
}

has_extension() { [ "$(sql "SELECT count(*) FROM pg_available_extensions WHERE name = '$1'")" = 1 ]; }

# empty_database [CREATEDB_OPTION...]: makes a database and connects to it from now on.
empty_database() {
	local name=test_$$_$((++databases_made))
	createdb --maintenance-db=postgres "$@" "$name" || return
	export PGDATABASE=$name
	on_exit dropdb --force --host="${PGHOST:-}" --maintenance-db=postgres "$PGDATABASE"
}

# new_database [CREATEDB_OPTION...]: the same, with the extension.
new_database() {
	empty_database "$@" && sql 'CREATE EXTENSION fairshare'
}

# new_server [SETTING=VALUE...]: starts a server in $server and connects to its database "postgres"
# from now on. ". $server/env" returns to it later.
new_server() {
	server=$scratch/server$((++servers_made))
	on_exit test/server.sh stop "$server"
	test/server.sh start "$server" "$@"
	# shellcheck source=/dev/null
	. "$server/env"
}

# shellcheck disable=SC2034  # settings for new_server
with_pg_cron=(shared_preload_libraries=pg_cron cron.use_background_workers=on)

new_database
