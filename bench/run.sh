#!/usr/bin/env bash
# Times fairshare beside hand-written SQL and DuckDB, and judges each figure by its target.
#
#   run.sh [SECTION...]      the files of bench/sections; all by default
#
#   JOBS, USERS, SEED        the synthetic site: 10000000, 20000 and 0.1
#   BENCH_DIR                a folder in which to keep the data for the next run
#   RELOAD=1                 load the kept sites again; they also are when the SQL has changed
#   DUCKDB                   DuckDB's shell; by default it is installed from conda-forge
#   SETTINGS                 more server settings, as in "jit=off work_mem=4MB"
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/.."

: "${JOBS:=10000000}" "${USERS:=20000}" "${SEED:=0.1}"
if [ $# = 0 ]; then
	mapfile -t sections < <(basename -s .sh bench/sections/*.sh | sed 's/^[0-9]*_//')
	set -- "${sections[@]}"
fi
for section; do
	compgen -G "bench/sections/*_$section.sh" >/dev/null ||
		{ echo "bench/sections has no section \"$section\"" >&2 && exit 2; }
done

test/packages.sh server
DUCKDB=${DUCKDB:-$(test/conda.sh duckdb)}
scratch=$(mktemp -d -t fairshare.XXXXXX)
chmod 711 "$scratch"
mkdir -p "${BENCH_DIR:=$scratch/data}"
BENCH_DIR=$(realpath "$BENCH_DIR")

clean_up() {
	local server
	for server in "$scratch"/server*; do
		test/server.sh stop "$server"
	done
	test/server.sh halt "$BENCH_DIR/server" || true
	rm -rf "$scratch"
}
trap clean_up EXIT

read -ra settings <<<"shared_buffers=4GB work_mem=64MB max_wal_size=16GB checkpoint_timeout=1h ${SETTINGS:-}"
test/server.sh start "$BENCH_DIR/server" "${settings[@]}"
# shellcheck source=/dev/null
. "$BENCH_DIR/server/env"
. bench/lib.sh
. bench/site.sh

echo "$JOBS jobs, $USERS users, seed $SEED; medians of five, warm, every row sent to the client as text"
echo "PostgreSQL $(sql 'SHOW server_version') with fsync=off ${settings[*]}"
echo "DuckDB $("$DUCKDB" --version); $(nproc) cores of$(sed -n '/^model name/{s/.*://p;q}' /proc/cpuinfo)"
use_site main "$JOBS" "$USERS" "$SEED"
cross_check

# The heaviest user, so that no answer is timed on an easy case.
# shellcheck disable=SC2034  # for the sections
IFS='|' read -r user account < <(sql "SELECT user_name, account FROM fairshare_rank('$as_of')
	WHERE user_name IS NOT NULL ORDER BY raw_usage DESC LIMIT 1")

for section; do
	printf '\n%s\n' "${section^^}"
	# A shared machine changes speed within minutes, so each section times its own references.
	rm -rf "$scratch/remembered"
	set +e
	(
		set -e
		# shellcheck source=/dev/null
		. bench/sections/*_"$section.sh"
	)
	# shellcheck disable=SC2181  # in a condition, the section would go on after an error
	[ $? = 0 ] || verdict FAILED "the rest of section $section" '' ''
	set -e
done

echo
echo "$(count_verdicts met) targets met, $(count_verdicts MISSED) missed, $(count_verdicts FAILED) failed, in $SECONDS s"
[ "$(count_verdicts FAILED)" = 0 ]
