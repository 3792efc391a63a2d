#!/usr/bin/env bash
# Shows the extension on a site that a real Slurm has recorded, in a throwaway server.
#
#   demo.sh          the tour of "make demo"
#   demo.sh psql     psql on the same data
set -euo pipefail
cd "$(dirname "$0")/.."
. test/recording.sh

recording=campus
as_of=$(recording_time $recording)

test/packages.sh server
echo "Building the extension and starting a throwaway server..." >&2
server=$(mktemp -d -t fairshare.XXXXXX)
trap 'test/server.sh stop "$server"' EXIT
test/server.sh start "$server"
# shellcheck source=/dev/null
. "$server/env"
psql -Xq -c 'CREATE EXTENSION fairshare'
load_recording $recording

if [ "${1:-}" = psql ]; then
	echo "The recording ends at :'as_of'. Try: SELECT * FROM fairshare_rank(:'as_of');"
	echo "The server is removed when you leave with \\q."
	psql -v as_of="$as_of"
	exit
fi

psql -Xq -P pager=off -v ON_ERROR_STOP=1 -v recording=$recording -f test/demo.sql

printf '\n%s\n%s\n\n' 'Why is the factor of u05 what it is?' "  fairshare explain u05 --as-of $as_of"
fairshare explain u05 --as-of "$as_of"

comparison="SELECT account, user_name, rank_before, rank_after, rank_change
  FROM fairshare_compare('PriorityDecayHalfLife=1-0', as_of => '$as_of')
  WHERE rank_change <> 0 ORDER BY abs(rank_change) DESC, user_name LIMIT 6;"
printf '\n%s\n  %s\n\n' 'What if the half-life were one day, not seven: who would win and lose most?' "$comparison"
psql -Xq -P pager=off -P footer=off -c "$comparison"

createdb busy
export PGDATABASE=busy
psql -Xq -c 'CREATE EXTENSION fairshare'
load_busy busy
period=(--since 2026-04-14T06:00Z --until 2026-04-15T06:00Z)
what_if='Account=arts Fairshare=90; Account=bio Fairshare=5'
mkdir -p build
fairshare report "${period[@]}" --what-if "$what_if" -o build/report.html

printf '%s\n%s\n\n' 'A busy day on another recorded cluster. What would other shares have done to the waits?' \
	"  fairshare try '$what_if'"
fairshare try "$what_if" "${period[@]}"
printf '\n%s\n' 'A report on that day is in build/report.html. For psql on the campus, run:  make psql'
