# Priorities, limits and reasons, with 100,000 pending jobs.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

queue="DELETE FROM fairshare.queue;
	INSERT INTO fairshare.queue (cluster, job_id, account, user_name, partition, qos, state, reason,
		submit_time, eligible_time, accrue_time, time_limit, nice, tres, as_of)
	SELECT 'site', 800000000 + row_number() OVER (), account, user_name, 'cpu', 'normal', 'PENDING', 'Priority',
		start_time, start_time, start_time, '1 day', 0, format('cpu=%s,mem=%sM,node=1', cpus, mem_mb), '$as_of'
	FROM site_job WHERE job_id > $JOBS - 100000;
	ANALYZE fairshare.queue"

# on_queue NAME FACTOR CALL
on_queue() { within "$1" "$(time_sql "SELECT * FROM $3" "$queue")" "$2" "$(rank_ms)" 'a ranking'; }
on_queue 'priority of every pending job' 3 "fairshare_priority(as_of => '$as_of')"
on_queue "a user's limits" 2 "fairshare_limits('$user', as_of => '$as_of')"
on_queue "one job's reason" 2 "fairshare_why_pending('800000001', as_of => '$as_of')"
