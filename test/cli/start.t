#!/usr/bin/env bash
# fairshare_start() against the real starts of the busy recordings, and how it reaches a researcher.
. test/lib.sh

load_queue() { fairshare load --cluster lab --as-of "$(snapshot_time "$1")" "$1/squeue.txt" >/dev/null; }

for recording in busy-limit busy-shares busy-by-age busy; do
	new_database
	load_busy $recording
	sql 'CREATE TABLE estimate AS SELECT *, now() AS start_time FROM fairshare_start() LIMIT 0'
	for snapshot in "test/busy-recordings/$recording/at/"*; do
		load_queue "$snapshot"
		sql "INSERT INTO estimate SELECT s.*, j.start_time
			FROM fairshare_start(as_of => '$(snapshot_time "$snapshot")') s JOIN fairshare.job j USING (job_id)"
	done
	read -r ratio held < <(sql "SELECT round(100 * percentile_cont(0.5) WITHIN GROUP (ORDER BY abs(date_part('epoch', expected_start - start_time)))
			FILTER (WHERE slurm_start IS NOT NULL) / percentile_cont(0.5) WITHIN GROUP (ORDER BY abs(date_part('epoch', slurm_start - start_time)))),
		round(100 * avg((start_time BETWEEN earliest AND latest)::int)) FROM estimate" -F' ')
	ok "$recording: the median error is $ratio% of Slurm's" test "$ratio" -le 50
	all_held=$((${all_held:-0} + held))
done
ok "the range holds $((all_held / 4))% of the starts" test $((all_held / 4)) -ge 70 -a $((all_held / 4)) -le 90
is "$(sql 'SELECT bool_and(known_at <= earliest AND earliest <= expected_start AND expected_start <= latest) FROM estimate')" t \
	'every job has its three times, in order'

snapshots=(test/busy-recordings/busy/at/*)
now=$(snapshot_time "${snapshots[1]}")
new_database
load_busy busy
estimates() { sql "SELECT job_id, expected_start, earliest, latest FROM fairshare_start(as_of => '$now'${1:+, $1})"; }
from_accounting=$(estimates)
is "$(cut -d'|' -f1 <<<"$from_accounting")" "$(awk -F'|' '$6 == "PENDING" { print $1 }' "${snapshots[1]}/squeue.txt" | sort -n)" \
	'without a squeue, accounting tells which jobs waited'
isnt "$(estimates "what_if => 'PriorityWeightFairshare=0'")" "$from_accounting" 'a what-if changes the estimates'

sql "DELETE FROM fairshare.job WHERE submit_time > '$now';
	UPDATE fairshare.job SET start_time = NULL, end_time = NULL, alloc_tres = NULL, node_list = NULL WHERE start_time > '$now';
	UPDATE fairshare.job SET end_time = NULL WHERE end_time > '$now'"
is "$(estimates)" "$from_accounting" 'nothing after as_of is used'
sql "UPDATE fairshare.setting SET valid_from = '-infinity'"
from_accounting=$(estimates)
sql "UPDATE fairshare.setting SET valid_until = '$now'::timestamptz + '1 min' WHERE name = 'PriorityWeightFairshare';
	INSERT INTO fairshare.setting VALUES ('lab', 'PriorityWeightFairshare', '0', '$now'::timestamptz + '1 min')"
is "$(estimates)" "$from_accounting" 'nor is a later policy'

load_queue "${snapshots[1]}"
sql "UPDATE fairshare.queue SET reason = 'PartitionDown' WHERE job_id = '101'"
is "$(sql "SELECT count(*), count(expected_start) FROM fairshare_start(101, '$now')")" '1|0' 'no start is promised in a partition that is down'
sql "UPDATE fairshare.queue SET reason = 'JobHeldUser' WHERE job_id = '145'; UPDATE fairshare.queue SET tres = 'cpu=9999' WHERE job_id = '146'"
is "$(sql "SELECT count(*), count(expected_start) FROM fairshare_start(as_of => '$now') WHERE job_id IN ('145', '146')")" '2|0' \
	'a job that is held, or too large, has no estimate'
run sql "SELECT * FROM fairshare_start(99999, '$now')"
like "$err" 'job "99999" is not known' 'an unknown job is an error'

live=$(estimates)
sql "SELECT fairshare_refresh('$now')" >/dev/null
is "$(estimates)" "$live" 'a refresh stores the same estimates'
IFS='|' read -r job user < <(sql "UPDATE fairshare.stored_start SET earliest = '2026-04-14 19:00Z', expected_start = '2026-04-14 20:00Z',
	latest = '2026-04-15 01:00Z' WHERE line = (SELECT max(line) FROM fairshare.stored_start) RETURNING job_id, user_name")
run fairshare why "$job" --as-of "$now"
like "$out" $'waits: [A-Za-z]+\n  Likely to start about 20:00, between 19:00 and 2026-04-15 01:00\\.' 'why leads with the stored one, and makes no replay'
run fairshare why --user "$user" --as-of "$now"
like "$out" "Likely.*20:00" 'also without a job'
run fairshare why 145 --as-of "$now"
like "$out" 'Slurm expects 20:22' "Slurm's own estimate is shown"
sql "UPDATE fairshare.job SET start_time = '$now', alloc_tres = req_tres WHERE job_id = '$job'; DELETE FROM fairshare.stored_start_basis"
unlike "$(fairshare why --user "$user" --as-of "$now" --csv)" ",$job,[a-z]+,$user," 'a job that accounting has seen start is not listed'
sql "UPDATE fairshare.job SET start_time = NULL, alloc_tres = NULL WHERE job_id = '$job'; SELECT fairshare_refresh('$now');
	UPDATE fairshare.stored_start SET earliest = NULL" >/dev/null
sql "INSERT INTO fairshare.override (cluster, change) VALUES ('lab', 'PriorityWeightQOS=1')"
is "$(estimates)" "$live" 'after a change, the stored ones are not used'

run fairshare explain phys0 --as-of 2027-01-04
like "$out" 'None: you have no usage' 'months later, explain names no job that has decayed to nothing'

done_testing
