# A tenth of the jobs on two shard servers: the aggregate run there, against fetching the rows.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

columns='job_id, account, user_name, start_time, end_time, billing'
sql "CREATE EXTENSION IF NOT EXISTS postgres_fdw;
	CREATE TABLE sharded_job (job_id int, account text, user_name text, start_time timestamptz, end_time timestamptz, billing float8)
	PARTITION BY LIST ((job_id % 20))"
for shard in 1 2; do
	test/server.sh start "$scratch/server$shard"
	on_shard=(psql -Xq -v ON_ERROR_STOP=1 --host="$scratch/server$shard/run" --dbname=postgres)
	"${on_shard[@]}" -c 'CREATE EXTENSION fairshare' \
		-c 'CREATE TABLE job (job_id int, account text, user_name text, start_time timestamptz, end_time timestamptz, billing float8)'
	sql "COPY (SELECT $columns FROM site_job WHERE job_id % 20 = $shard) TO STDOUT" |
		"${on_shard[@]}" -c 'COPY job FROM STDIN' -c 'VACUUM (FREEZE, ANALYZE) job'
	sql "CREATE SERVER shard$shard FOREIGN DATA WRAPPER postgres_fdw OPTIONS
			(host '$scratch/server$shard/run', dbname 'postgres', extensions 'fairshare', async_capable 'true', fetch_size '10000');
		CREATE USER MAPPING FOR CURRENT_USER SERVER shard$shard OPTIONS (user '$PGUSER');
		CREATE FOREIGN TABLE sharded_job$shard PARTITION OF sharded_job FOR VALUES IN ($shard)
			SERVER shard$shard OPTIONS (table_name 'job')"
done

# Without the option "extensions", postgres_fdw does not ship the aggregate.
sharded="SELECT * FROM fairshare_rank('$as_of', jobs => 'sharded_job', associations => 'site_association')"
faster 'a ranking on two shards' "$(time_sql "$sharded")" '' \
	"$(time_sql "$sharded" 'ALTER SERVER shard1 OPTIONS (DROP extensions); ALTER SERVER shard2 OPTIONS (DROP extensions)')" \
	'fetching the rows'

sql 'SET client_min_messages = warning; DROP TABLE sharded_job; DROP EXTENSION postgres_fdw CASCADE'
for shard in 1 2; do test/server.sh stop "$scratch/server$shard"; done
