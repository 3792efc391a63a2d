# Priorities, limits and reasons, with 100,000 pending jobs, every weight set and a limit on each user and account.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

queue="DELETE FROM fairshare.queue;
	INSERT INTO fairshare.queue (cluster, job_id, account, user_name, partition, qos, state, reason,
		submit_time, eligible_time, accrue_time, time_limit, nice, tres, as_of)
	SELECT 'site', 800000000 + row_number() OVER (), account, user_name, 'cpu', 'normal', 'PENDING', 'Priority',
		start_time, start_time, start_time, '1 day', 0, format('cpu=%s,mem=%sM,node=1,billing=%s', cpus, mem_mb, floor(billing)), '$as_of'
	FROM site_job WHERE job_id > $JOBS - 100000;
	INSERT INTO fairshare.queue (cluster, job_id, account, user_name, partition, qos, state, time_limit, tres, as_of)
	VALUES ('site', '900000000', '$account', '$user', 'cpu', 'normal', 'PENDING', '999999 hours', 'cpu=1000,node=1,billing=1000', '$as_of');
	INSERT INTO fairshare.reported_priority (cluster, job_id, partition, priority, site, age, fairshare, job_size, partition_factor)
	SELECT cluster, job_id, partition, 1400, 0, 100, 200, 100, 1000 FROM fairshare.queue;
	ANALYZE fairshare.queue, fairshare.reported_priority;
	DELETE FROM fairshare.setting WHERE name ~* '^(PriorityWeight|AccountingStorageEnforce|Cluster(CPUs|Nodes))';
	INSERT INTO fairshare.setting (cluster, name, value)
	SELECT 'site', * FROM unnest(
		'{PriorityWeightAge,PriorityWeightFairshare,PriorityWeightJobSize,PriorityWeightPartition,PriorityWeightQOS,PriorityWeightTRES,
		  AccountingStorageEnforce,ClusterCPUs,ClusterNodes}'::text[],
		'{1000,100000,5000,1000,1000,\"CPU=1000,Mem=2000\",safe,64000,1000}'::text[]);
	UPDATE fairshare.partition SET total_tres = 'cpu=64000,mem=500T,node=1000';
	UPDATE fairshare.association SET grp_tres = 'cpu=1000000', max_jobs = 100000,
		grp_tres_mins = CASE WHEN user_name IS NULL THEN 'billing=1000000000000' ELSE 'billing=59999940001' END;
	SELECT fairshare.repack()"

# on_queue NAME FACTOR CALL
on_queue() { within "$1" "$(time_sql "SELECT * FROM $3" "$queue")" "$2" "$(rank_ms)" 'a ranking'; }
listing="fairshare_priority(as_of => '$as_of')"
within 'priority of every pending job' "$(time_sql "SELECT * FROM $listing" "$queue")" 2 \
	"$(sending_ms "$listing" "$queue")" 'sending its rows'
on_queue "a user's limits" 2 "fairshare_limits('$user', as_of => '$as_of')"
on_queue "one job's reason: a decaying limit" 2 "fairshare_why_pending('900000000', as_of => '$as_of')"
on_queue "one job's reason: priority" 2 "fairshare_why_pending('800000001', as_of => '$as_of')"
on_queue "every job's reason" '' "fairshare_why_pending(as_of => '$as_of')"
