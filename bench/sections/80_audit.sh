# Every audit view, and a routine refresh.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

sql "SELECT fairshare_refresh('$as_of')" >/dev/null
for view in $(sql "SELECT viewname FROM pg_views WHERE schemaname = 'fairshare' AND viewname LIKE 'audit%' ORDER BY 1"); do
	within "$view" "$(time_sql "SELECT * FROM fairshare.$view")" 2 "$(duckdb_ms)" DuckDB
done

# As every five minutes: new jobs have come, and all usage has decayed a little.
for round in {0..5}; do
	more_jobs "$round"
	"${load[@]}" "$scratch/more.txt" >/dev/null
	timed "SELECT fairshare_refresh(timestamptz '$as_of' + interval '$((5 + round * 5)) min')" | psql_times
done >"$scratch/refresh.ms"
within 'a routine refresh' "$(median <"$scratch/refresh.ms")" 3 "$(duckdb_ms)" DuckDB
forget_more_jobs
