#!/usr/bin/env bash
# Calls do not make a connection's memory grow, whether each is a transaction or all share one.
# CALLS sets the number for the slower functions too.
. test/lib.sh

load_recording equal-share
as_of=$(recording_time equal-share)
snapshots=(test/recordings/equal-share/at/*)
fairshare load --cluster lab --time-zone "$(recording_zone equal-share)" --as-of "$as_of" "${snapshots[-1]}/squeue.txt" >/dev/null
IFS='|' read -r job user < <(sql 'SELECT job_id, user_name FROM fairshare.queue ORDER BY 1 LIMIT 1')
sql "CREATE TABLE own_jobs AS SELECT account, user_name, start_time, end_time, alloc_tres FROM fairshare.job LIMIT 20;
	CREATE TABLE export AS SELECT \$\$$(head -n5 test/recordings/equal-share/sacct-epoch.txt)
\$\$::bytea AS data"

# growth CALLS QUERY [BEGIN]: in bytes. Caches fill now and then, but a leak shows in each quarter
# of the calls, so the quarter that grew least stands for all.
growth() {
	local quarter
	{
		echo "${3:-};"
		for quarter in 0 1 2 3 4; do
			echo '\o /dev/null'
			echo "SELECT :'query' FROM generate_series(1, least($quarter, 1) * $1 / 4) \\gexec \\o"
			echo 'SELECT sum(used_bytes) FROM pg_backend_memory_contexts;'
		done
	} | psql -XAtq -v query="$2" 2>"$scratch/errors" | awk 'NR > 1 { print 4 * ($1 - before) } { before = $1 }' | sort -n | sed -n 1p
}

# The smallest chunk takes 16 bytes, so a leak in each call is twice the allowance, or more.
steady() {
	local calls=${CALLS:-$1} bytes begin
	for begin in '' BEGIN; do
		# PostgreSQL itself keeps a few bytes for each write until the transaction ends.
		[[ $begin$2 != BEGINfairshare_load* ]] || continue
		bytes=$(growth "$calls" "SELECT * FROM $2" $begin)
		if [ -s "$scratch/errors" ] || [ "$bytes" -gt $((8 * calls)) ]; then
			fail "$calls calls of ${2%%(*}${begin:+ in a transaction}" "grew by $bytes bytes" "$(head -n3 "$scratch/errors")"
		else
			pass "$calls calls of ${2%%(*}${begin:+ in a transaction}"
		fi
	done
}

steady 10000 "fairshare_rank('$as_of')"
steady 10000 "fairshare_billing('cpu=2,mem=1G', 'CPU=1,Mem=1G', ''), fairshare_tres('cpu=2', 'cpu'),
	(SELECT fairshare_decayed_usage(1, start_time, end_time, '$as_of', '7 days') FROM own_jobs) usage"
steady 500 "fairshare_rank('$as_of', what_if => 'PriorityDecayHalfLife=1-0', jobs => 'own_jobs')"
steady 500 "fairshare_load((TABLE export), 'lab', as_of => '$as_of')"
steady 500 "fairshare_explain('$user', as_of => '$as_of')"
steady 500 "fairshare_history(timestamptz '$as_of' - interval '2 days', '$as_of')"
steady 500 "fairshare_forecast('$user', horizon => '2 days', as_of => '$as_of')"
steady 500 "fairshare_compare('PriorityDecayHalfLife=1-0', as_of => '$as_of')"
steady 500 "fairshare_job_usage('$user', as_of => '$as_of')"
steady 500 "fairshare_priority(as_of => '$as_of')"
steady 500 "fairshare_limits('$user', as_of => '$as_of')"
steady 500 "fairshare_why_pending('$job', as_of => '$as_of')"

bytes=$(growth "${CALLS:-2000}" "SELECT * FROM fairshare_rank('$as_of', what_if => 'Account=nobody Fairshare=1')")
ok 'calls that fail leave nothing behind either' test -s "$scratch/errors" -a "$bytes" -le $((8 * ${CALLS:-2000}))

done_testing
