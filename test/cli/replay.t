#!/usr/bin/env bash
# Replays against what a real Slurm did with the same jobs, their warnings, and cancelling.
. test/lib.sh
. test/recording.sh

# keep_truth NAME: loads that recording alone, and saves its waits.
keep_truth() {
	new_database
	load_busy "$1"
	sql "\\copy (SELECT job_id, start_time - eligible_time FROM fairshare.job) TO '$scratch/$1'"
}

# error_against NAME WHAT_IF
error_against() {
	printf '%s\n' 'CREATE TEMP TABLE truth (job_id text, wait interval);' "\\copy truth FROM '$scratch/$1'" "
		SELECT round(sum(abs(difference)) / sum(wait), 3) FROM (
			SELECT sum(extract(epoch FROM start_time - eligible_time - wait)), sum(extract(epoch FROM wait))
			FROM fairshare_replay('$2') JOIN truth USING (job_id) GROUP BY account) account (difference, wait)" | psql -XAtq
}

at_most() { is "$(sql "SELECT $1 <= $2")" t "$3: $1 is at most $2"; }

for name in busy-by-age busy-shares busy-limit busy; do
	keep_truth "$name"
done
sum=0
while IFS='|' read -r name what_if; do
	error=$(error_against "$name" "$what_if")
	at_most "$error" 0.12 "the error in predicting $name"
	sum+=" + $error"
done <<'END'
busy|
busy-by-age|PriorityWeightFairshare=0
busy-shares|Account=arts Fairshare=90; Account=bio Fairshare=5
busy-limit|QOS=normal MaxJobsPerUser=3
END
at_most "($sum) / 4" 0.07 'the mean error'

impact="fairshare_impact('PriorityWeightFairshare=0')"
is "$(sql "SELECT round(replay_error::numeric, 3) FROM $impact WHERE depth = 0")" "$(error_against busy '')" 'replay_error is that error'
is "$(sql "SELECT noise > '0' AND mean_wait_after - mean_wait_before > 5 * noise FROM $impact WHERE association_key = 'lab/bio'")" t \
	'losing fair-share costs bio far more than the noise'
is "$(sql "SELECT md5(string_agg(i::text, '')) FROM $impact i")" "$(sql "SELECT md5(string_agg(i::text, '')) FROM $impact i")" \
	'a replay gives the same result every time'

# shellcheck disable=SC2016  # the backticks are Markdown's
example=$(sed -n '/^```sql/,/^```$/{/^```/!p}' docs/replay.md)
# shellcheck disable=SC2016
is "$(psql -Xq -P footer=off -c "$example" | sed 's/ *$//')" "$(sed -n '/^```text/,/^```$/{/^```/!p}' docs/replay.md)" "the manual's example"

# warnings QUERY
warnings() { psql -XAtq -o /dev/null -c "$1" 2>&1 || true; }

is "$(warnings "SELECT * FROM $impact")" '' 'a close replay gives no warning'
like "$(warnings "SELECT * FROM fairshare_replay('NodeName=c[1-3] State=DOWN')")" \
	'jobs never start, as their partitions have no nodes.*The first is job 106' 'jobs that never start are named'
like "$(warnings "SELECT * FROM fairshare_replay('NodeName=g3 CPUs=32')")" 'node "g3" has no effect' 'so is a new node in no partition'
like "$(warnings "SELECT * FROM fairshare_replay('SchedulerParameters=bf_windw=60')")" 'has no effect.*bf_window' 'and a misspelt parameter'

sql 'DELETE FROM fairshare.node'
at_most "$(error_against busy '')" 0.12 "the error with only the partitions' totals"
sql "DELETE FROM fairshare.setting WHERE name ILIKE 'PriorityWeight%'"
for query in "SELECT * FROM fairshare_replay()" "SELECT * FROM fairshare_replay('PriorityWeightAge=5')" "SELECT * FROM $impact"; do
	like "$(warnings "$query")" 'far from the record.*lacks the nodes, outages, the priority weights' "$query says what the data lacks"
done

for name in unequal reserved tiers arrays everything; do
	new_database
	load_busy "$name"
	at_most "$(sql 'SELECT round(replay_error::numeric, 3) FROM fairshare_impact() WHERE depth = 0')" 0.12 "the error on $name"
done

# Backfill is to plan 20,000 jobs at each turn, which would take hours.
sql "INSERT INTO fairshare.job (job_id, account, user_name, partition, submit_time, start_time, end_time, time_limit, alloc_tres)
	SELECT 1000 + i, 'bio', 'bio0', 'cpu', t, t, t + '1 min', (1 + i % 900) * interval '1 min', format('cpu=%s,node=1', 3 + i % 13)
	FROM generate_series(1, 20000) i, (VALUES (timestamptz '2026-04-15')) v (t)"
start=$SECONDS
like "$(warnings "SET statement_timeout = '1s'; SELECT * FROM fairshare_replay('SchedulerParameters=bf_max_job_test=1000000,bf_window=43200')")" \
	'statement timeout' 'a long replay can be cancelled'
at_most $((SECONDS - start)) 20 'the seconds until it stopped'

done_testing
