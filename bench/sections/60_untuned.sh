# Sites and policies that the code was not tuned for.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

# stored_policy NAME SQL: the big site under another policy, with the repack that a load ends with.
stored_policy() {
	faster "$1" "$(time_sql "SELECT * FROM fairshare_rank('$as_of')" \
		"DELETE FROM fairshare.setting WHERE name = 'PriorityDecayHalfLife';
		INSERT INTO fairshare.setting (cluster, name, value, valid_from, valid_until) $2;
		SELECT fairshare.repack()")" 3 "$(duckdb_ms)" DuckDB
}
stored_policy 'a 7-day half-life' "VALUES ('site', 'PriorityDecayHalfLife', '7-0', '-infinity', 'infinity')"
stored_policy 'a zero half-life' "VALUES ('site', 'PriorityDecayHalfLife', '0', '-infinity', 'infinity')"
stored_policy '20 eras' "
	SELECT 'site', 'PriorityDecayHalfLife', 10 + n || '-0', since, lead(since, 1, 'infinity') OVER (ORDER BY n)
	FROM generate_series(0, 19) n, LATERAL (SELECT timestamptz '2024-01-01Z' + n * interval '54 days') s(since)"

faster 'an association for each partition, on a what-if' \
	"$(time_sql "SELECT * FROM fairshare_rank('$as_of', what_if => 'PriorityDecayHalfLife=1@-0')" \
		"UPDATE fairshare.association SET partition = 'cpu' WHERE user_name IS NOT NULL")" '' "$(duckdb_ms)" DuckDB

# edit_jobs AWK_STATEMENTS
edit_jobs() { awk -F'|' -v OFS='|' "NR > 1 { $1 } 1" sacct.txt >edited && mv edited sacct.txt; }

# shellcheck disable=SC2016  # awk's fields
flatten() {
	edit_jobs '$4 = "all"'
	awk -F'|' -v OFS='|' 'NR <= 2; NR == 2 { print "site|all|||root|1" } NR > 2 && $3 != "" { $2 = "all"; print }' assoc.txt >edited
	mv edited assoc.txt
}

# shellcheck disable=SC2016
spread_over_partitions() {
	edit_jobs '$6 = "p" NR % 50'
	sed -n 's/^PartitionName=cpu//p' slurm.conf | awk '{ for (p = 0; p < 50; p++) print "PartitionName=p" p $0 }' >edited
	cat edited >>slurm.conf
}

# shellcheck disable=SC2016
many_tres_lists() { edit_jobs 'k = NR * 7919 % 130000; $16 = $17 = "cpu=" 1 + k % 10 ",mem=" 500 + int(k / 10) "M,node=1"'; }

newest_first() { { head -n1 sacct.txt && tail -n+2 sacct.txt | tac; } >edited && mv edited sacct.txt; }

# These need a load each, so by default they have a tenth of the jobs. The target is for all of them.
jobs=${UNTUNED_JOBS:-$((JOBS / 10))}
target=
if [ "$jobs" = "$JOBS" ]; then
	target=3
	usual=$(rank_ms)
else
	use_site fewer_jobs "$jobs" "$USERS" "$SEED"
	usual=$(rank_ms)
fi

# other_site NAME DESCRIPTION SEED [CHANGE]
other_site() {
	use_site "$1" "$jobs" "$USERS" "${@:3}"
	faster "$jobs jobs, $2" "$(rank_ms)" "$target" "$(duckdb_ms)" DuckDB
	within '' "$(rank_ms)" '' "$usual" 'the usual site'
}
other_site other_seed 'another seed' -0.73
other_site flat 'a flat tree' "$SEED" flatten
other_site partitions '50 partitions' "$SEED" spread_over_partitions
other_site newest_first 'loaded newest first' "$SEED" newest_first
other_site tres_lists '130,000 TRES lists at once' "$SEED" many_tres_lists
faster '  a what-if on the weights' \
	"$(time_sql "SELECT * FROM fairshare_rank('$as_of', what_if => 'TRESBillingWeights=\"CPU=2.@,Mem=0.1G\"')")" '' "$(duckdb_ms)" DuckDB
