#!/usr/bin/env bash
# fairshare why, on recordings of a real queue.
. test/lib.sh

load_with_queue() {
	load_recording "../queue-recordings/$1"
	fairshare load --cluster lab --as-of "$(snapshot_time "$2")" "test/queue-recordings/$1/at/$2/"{squeue,sprio}.txt >/dev/null
}

load_with_queue association-limits 20260907T084000Z

run fairshare why 17 --as-of '2026-09-07 08:40'
is "$status" 0 'a limit: success'
like "$out" '^Job 17 of di in imaging waits: AssocGrpGRES' 'the heading has the reason'
like "$out" 'Account dept holds 3 of 4 GPUs and this job needs 2' 'and the numbers follow'
is "$(awk 'length > 80' <<<"$out")" '' 'within 80 columns'

run fairshare why 17
like "$out" 'The loaded data ends at 2026-09-07' 'old data is said to be old'

run fairshare why 17 --as-of 2026-09-07T08:40Z --what-if 'Account=dept GrpTRES=gres/gpu=5'
like "$out" 'under the what-if' 'a what-if lifts it'

run fairshare why 16 --json
like "$out" '"limit_clears_at": *"infinity"' 'JSON'
run fairshare why 24_5 --csv
like "$out" $'^reason,explanation,limit_clears_at,.*\nJobArrayTaskLimit,' 'CSV, for a task of an array'

role=why_$$
sql "CREATE ROLE $role LOGIN; SELECT fairshare_grant('$role', 'own');
	UPDATE fairshare.queue SET user_name = '$role' WHERE job_id = '17'" >/dev/null
on_exit sql "DROP OWNED BY $role; DROP ROLE $role" -d "$PGDATABASE"
run fairshare why 17 -U "$role" --as-of 2026-09-07T08:40Z
like "$out" 'holds 3 of 4 GPUs.*enough of the running' 'a user asks about their own job'

run fairshare why 404
is "$status" 2 'an unknown job fails'
like "$err" 'job "404" is not known' 'and is named'
run fairshare why -U "$role" --as-of 2026-09-07T08:40Z
like "$status $out" "^0 Job 17 of $role" "without a job, it takes all of the caller's"
run fairshare why --user nobody
like "$out" '^nobody has no pending job' 'of which there may be none'

new_database
load_with_queue priority 20260907T090000Z

run fairshare why 7 --as-of 2026-09-07T09:00Z
like "$out" '7 jobs are' 'the jobs ahead'
like "$out" 'Fair-share +4000.*Nice .subtracted. +300.*Priority +21170' 'and its own terms'
run fairshare why 7 --versus 6 --as-of 2026-09-07T09:00Z
like "$out" 'PriorityTier' '--versus'

done_testing
