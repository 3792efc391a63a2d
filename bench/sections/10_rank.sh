# Ranking the loaded jobs.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

# beside_both NAME MS [AS_OF]
beside_both() {
	faster "$1" "$2" "${target:-3}" "$(duckdb_ms "${@:3}")" DuckDB
	faster '' "$2" 25 "$(baseline_ms "${@:3}")" baseline.sql
}

what_if() { beside_both "what-if on $1" "$(time_sql "SELECT * FROM fairshare_rank('$as_of', what_if => '$2')")"; }

progress "the jobs have $(sql 'SELECT count(*) FROM (SELECT DISTINCT cpus, mem_mb FROM site_job) l') different TRES lists"
beside_both 'now' "$(rank_ms)"
counted_in_server() {
	faster '  with the rows only made, not sent' \
		"$(time_sql "SELECT count(r.*) FROM fairshare_rank('${1:-$as_of}') r")" 3 "$(duckdb_ms "$@")" DuckDB
}
counted_in_server
for past in 2026-03-15T12:34:56Z 2024-10-01T00:00:00Z 2024-02-01T00:00:00Z; do
	beside_both "as of ${past%T*}" "$(rank_ms $past)" $past
done
counted_in_server "$past"
# A connection keeps the sums of a what-if that it is asked twice, so these differ each time.
target=4 what_if 'the half-life' 'PriorityDecayHalfLife=1@-0'
target=4 what_if 'the weights' 'PartitionName=cpu TRESBillingWeights="CPU=2.@,Mem=0.1G"'
what_if 'the half-life, asked again' 'PriorityDecayHalfLife=14-0'
what_if 'shares' 'Account=dept1 Fairshare=50@'
what_if 'the algorithm' 'PriorityFlags+=NO_FAIR_TREE'

query="SELECT * FROM fairshare_rank('$as_of')"
faster 'first call in a new connection' "$(for _ in {0..5}; do timed "$query" | psql_times; done | median)" \
	2 "$(duckdb_ms)" DuckDB

after_more_jobs() {
	local round
	for round in {0..5}; do
		more_jobs "$round"
		mv "$scratch/more.txt" "$scratch/more$round.txt"
		echo "\\! ${load[*]} $scratch/more$round.txt >/dev/null"
		timed "$query"
	done | psql_times | median
}
faster 'after 1,000 more jobs were loaded' "$(after_more_jobs)" 2 "$(duckdb_ms)" DuckDB
forget_more_jobs
