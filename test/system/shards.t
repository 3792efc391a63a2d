#!/usr/bin/env bash
# Jobs in a partitioned table whose partitions live on two other servers.
. test/lib.sh

as_of=$(recording_time campus)
shards=()
for _ in 0 1; do
	new_server
	shards+=("$server/run")
	sql 'CREATE EXTENSION fairshare;
		CREATE TABLE runs (job_id text, account text, user_name text, partition text, qos text,
			start_time timestamptz, end_time timestamptz, time_limit interval, alloc_tres text)'
done

new_server
sql 'CREATE EXTENSION fairshare; CREATE EXTENSION postgres_fdw'
load_recording campus
sql 'CREATE TABLE local_runs AS
	SELECT job_id, account, user_name, partition, qos, start_time, end_time, time_limit, alloc_tres FROM fairshare.job;
	CREATE TABLE runs (LIKE local_runs) PARTITION BY HASH (job_id)'
for shard in 0 1; do
	sql "CREATE SERVER shard$shard FOREIGN DATA WRAPPER postgres_fdw
			OPTIONS (host '${shards[shard]}', dbname 'postgres', extensions 'fairshare', async_capable 'true');
		CREATE USER MAPPING FOR CURRENT_USER SERVER shard$shard;
		CREATE FOREIGN TABLE runs$shard PARTITION OF runs FOR VALUES WITH (MODULUS 2, REMAINDER $shard)
			SERVER shard$shard OPTIONS (table_name 'runs')"
done
sql 'INSERT INTO runs TABLE local_runs; ANALYZE runs'
is "$(sql 'SELECT count(*) FROM (SELECT FROM runs GROUP BY tableoid HAVING count(*) > 100) shard')" 2 'each shard has its part'

# ranking TABLE [WHAT_IF]
ranking() { sql "SELECT * FROM fairshare_rank('$as_of', what_if => nullif('${2:-}', ''), jobs => '$1')"; }

# plans QUERY: those of the queries that it runs.
plans() {
	sql "LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0; SET auto_explain.log_nested_statements = on;
		SET auto_explain.log_verbose = on; SET auto_explain.log_level = notice; $1" 2>&1
}

is "$(ranking runs)" "$(ranking local_runs)" 'the ranking is that of one server, to the last bit'
what_if='PriorityDecayHalfLife=1-0; PartitionName=gpu TRESBillingWeights="CPU=1,GRES/gpu=40"'
is "$(ranking runs "$what_if")" "$(ranking local_runs "$what_if")" 'also under a what-if'
is "$(plans "SELECT count(*) FROM fairshare_rank('$as_of', jobs => 'runs')" | grep -c 'Relations: Aggregate on (public.runs[01]')" 2 \
	'the aggregate runs on each shard'

history="SELECT * FROM fairshare_history('$as_of'::timestamptz - interval '3 days', '$as_of')"
expected=$(sql "SELECT fairshare_attach('lab', 'local_runs'); $history")
is "$(sql "SELECT fairshare_attach('lab', 'runs'); $history")" "$expected" 'an attached sharded table gives the same history'

is "$(plans "SELECT fairshare.data_through('lab')" | grep -c 'Remote SQL: .* ORDER BY end_time DESC')" 2 \
	'the latest job is found without fetching the others'

sql 'ALTER SERVER shard1 OPTIONS (DROP extensions)'
is "$(ranking runs)" "$(ranking local_runs)" 'a shard without the extension sends its rows, for the same result'

test/server.sh halt "${shards[0]%/run}"
run ranking runs
like "$err" 'could not connect to server "shard0"' 'a shard that is down is an error, not less usage'

done_testing
