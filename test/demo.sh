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

printf '%s\n' 'For psql on this data, run:  make psql'
