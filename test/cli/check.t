#!/usr/bin/env bash
# fairshare check and adopt, on recordings that are whole and on ones with a planted fault.
. test/lib.sh

# An older sshare would not replace a newer one.
load_sshare() {
	sql 'DELETE FROM fairshare.report'
	fairshare load --as-of "$(snapshot_time "$1")" "$1/sshare.txt" >/dev/null
}

# start NAME: a recording with its last sshare, in an empty database.
start() {
	new_database
	load_recording "$1"
	snapshots=("test/recordings/$1/at/"*)
	load_sshare "${snapshots[-1]}"
}

# Prints the report on each snapshot of the recording that does not agree.
disagreements() {
	local snapshot
	for snapshot in "${snapshots[@]}"; do
		load_sshare "$snapshot"
		fairshare check >"$scratch/check" || cat "$scratch/check" - <<<"$snapshot"
	done
}

# causes_after SQL: the causes that the change leads to. It is undone afterwards.
causes_after() {
	sql "BEGIN; $1;
	     SELECT string_agg(DISTINCT cause, ', ') FROM fairshare.audit_reconcile
	     WHERE NOT agrees AND cause NOT IN ('rows below', 'other rows'); ROLLBACK"
}

run fairshare check
like "$status|$err" '^2.*no sshare.*fairshare sync' 'without an sshare nothing is proved'

for name in classic depth-oblivious; do
	start $name
	is "$(disagreements)" '' "$name agrees, though its factors lag"
done
is "$(causes_after "UPDATE fairshare.reported_share SET fairshare = fairshare / 2")" unexplained '... but not any factor will do'
is "$(causes_after "UPDATE fairshare.setting SET value = '' WHERE name = 'PriorityFlags'")" 'other algorithm' 'another algorithm is named'
like "$(causes_after 'DELETE FROM fairshare.setting')" 'no settings' 'missing settings are named'

start lifecycle
is "$(disagreements)" '' 'lifecycle agrees'
is "$(causes_after 'DELETE FROM fairshare.balance')" 'manual reset' 'a reset that nobody recorded is named'

start campus
is "$(disagreements)" '' 'campus agrees'
run fairshare check
like "$status|$out" '^0.*lab: all [0-9]+ associations agree.*Tolerance' '... and check says within what'
is "$(sql 'SELECT count(cause) FROM fairshare.audit_reconcile')" 0 '... with nothing to tolerate'
is "$(causes_after "UPDATE fairshare.reported_share SET partition = NULL")" '' '... also when sshare shows no partitions'
is "$(causes_after "UPDATE fairshare.reported_share SET as_of = as_of - interval '2 s'")" '' '... or its time is a little off'

busiest="(SELECT user_name FROM fairshare.job GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1)"
is "$(causes_after "UPDATE fairshare.partition SET billing_weights = 'CPU=100'")" 'other weights' 'other weights are named'
is "$(causes_after 'UPDATE fairshare.qos SET usage_factor = 3 * usage_factor')" 'other weights' '... and other usage factors'
is "$(causes_after "UPDATE fairshare.job SET end_time = NULL, last_seen = NULL, lost = true, time_limit = '5 days'
                    WHERE user_name = $busiest")" 'runaway job' 'a runaway job is named'
is "$(causes_after "UPDATE fairshare.association SET shares = 77 WHERE user_name = $busiest")" 'other tree' 'other shares are named'
is "$(causes_after "DELETE FROM fairshare.job WHERE end_time > '2026-10-27'; UPDATE fairshare.cluster SET data_through = '2026-10-27'")" \
	'jobs out of date' 'jobs that end too early are named'
is "$(causes_after "UPDATE fairshare.reported_share SET fairshare = 0.123 WHERE user_name = $busiest")" unexplained \
	'a factor that differs alone is a difference'
is "$(causes_after "UPDATE fairshare.reported_share SET fairshare = 0.123 WHERE user_name = $busiest;
                    INSERT INTO fairshare.setting (cluster, name, value, valid_from, valid_until)
                    SELECT cluster, name, '5', valid_from - interval '1 day', valid_from
                    FROM fairshare.setting WHERE name = 'PriorityWeightAge'")" unexplained '... also just after a change that cannot explain it'

sql "DELETE FROM fairshare.job WHERE end_time < '$(snapshot_time "${snapshots[0]}")'"
run fairshare check
like "$status|$out" '^1.*associations differ.*Likely cause: history too short.*fairshare adopt' 'a short history is named'
ok '... in 80 columns' test "$(wc -L <<<"$out")" -le 80
load_sshare "${snapshots[0]}"
run fairshare adopt
like "$status|$out" '^0.*opening balance' 'adopt takes an sshare'
is "$(disagreements)" '' '... after which they agree, and go on agreeing'

start near-ties
sql "UPDATE fairshare.job SET start_time = start_time + interval '1 s' WHERE raw_job_id ~ '[13579]$'"
run fairshare check
like "$status|$out" '^0.*Tolerated: near tie' 'usage within the tolerance may turn a near tie'

# sshare_alone ROWS: checks a database that has nothing but this sshare.
sshare_alone() {
	new_database
	printf 'Account|User|RawShares|NormShares|RawUsage|EffectvUsage|FairShare\nroot|||0.000000|1000|1.000000|\n%b' "$1" |
		fairshare load - >/dev/null 2>&1
	run fairshare check
}

sshare_alone ' root|ana|1|0.250000|400|0.400000|0.250000\n'
like "$status|$out" '^1.*no tree.*sshare -a' 'part of an sshare does not pass'
for command in show 'show ana' 'explain ana'; do
	read -ra words <<<"$command"
	run fairshare "${words[@]}"
	like "$status|$out|$err" '^2.*ana +25.0 +40.0 +400 +0.250000.*nothing is ranked.*sshare -a' "... and $command gives Slurm's own figures"
done
sshare_alone ' root|ana|1|0.500000|510|0.490000|1.000000\n root|bo|1|0.500000|490|0.510000|0.500000\n'
like "$status|$out" '^0.*not yet recalculated' 'factors may be those of the usage at the last calculation'
sshare_alone ' root|ana|1|0.500000|510|0.510000|1.000000\n root|bo|1|0.500000|490|0.490000|0.500000\n'
like "$status|$out" '^1.*unexplained' '... but only if that usage was another'
sshare_alone ' root|ana|1|0.500000|510|0.490000|1.000000\n root|bo|1|0.500000|490|0.510000|0.300000\n'
like "$status|$out" '^1.*unexplained' '... and only if they are ranks among these users'

done_testing
