# What years of syncs leave behind must not slow a ranking or a small load, nor must many clusters.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

began="timestamptz '$as_of' - interval '3 years'"
# The nth of so many times, spread over the years of the jobs.
nth() { echo "date_trunc('second', $began + interval '1090 days' * (($1)::float8 / $2))"; }

sizes="
	INSERT INTO fairshare.partition (cluster, name, billing_weights, max_time, qos, total_tres, valid_from, valid_until)
	SELECT cluster, name, billing_weights, max_time, qos, 'cpu=' || n, $(nth n 100000), $(nth 'n + 1' 100000)
	FROM (SELECT * FROM fairshare.partition ORDER BY name LIMIT 1) p, generate_series(1, 100000) n;
	INSERT INTO fairshare.setting
	SELECT 'site', 'ClusterCPUs', n, $(nth n 100000), $(nth 'n + 1' 100000) FROM generate_series(1, 100000) n;
	INSERT INTO fairshare.snapshot (cluster, topic, digest, authority, carries, first_seen, last_seen, seen_lately)
	SELECT cluster, topic, n, authority, carries, at, at, ARRAY[at]
	FROM fairshare.snapshot, generate_series(1, 100000) n, LATERAL (SELECT $(nth n 100000)) seen (at)
	WHERE topic IN ('partition', 'setting')"

qos="
	INSERT INTO fairshare.qos (cluster, name, flags, grp_tres_mins, valid_from)
	SELECT 'site', 'project' || n, 'NoDecay', 'billing=1000000', $(nth n 5000) FROM generate_series(1, 5000) n"

# Half of the versions add a user, and half change one's shares.
versions="
	UPDATE fairshare.association SET valid_from = $began;
	CREATE TEMP TABLE changed AS SELECT a.*, $(nth 'row_number() OVER ()' 10000) AS at, row_number() OVER () % 2 = 0 AS is_new
	FROM (SELECT * FROM fairshare.association WHERE user_name IS NOT NULL ORDER BY md5(account || user_name) LIMIT 10000) a;
	UPDATE fairshare.association a SET valid_from = c.at FROM changed c WHERE c.id = a.id;
	INSERT INTO fairshare.association (cluster, account, user_name, shares, valid_from, valid_until)
	SELECT cluster, account, user_name, 7, valid_from, at FROM changed WHERE NOT is_new"

resets="
	INSERT INTO fairshare.balance (cluster, at, account, tres_minutes)
	SELECT 'site', $(nth n 3000), names[1 + n * 7919 % cardinality(names)], ''
	FROM (SELECT array_agg(account) FROM fairshare.association WHERE parent_account IS NOT NULL) a (names), generate_series(1, 3000) n"

# load_call FILE: an hour later in each round.
load_call() {
	echo "SELECT added FROM fairshare_load(pg_read_binary_file('$1'), cluster => 'site', as_of => timestamptz '$as_of' + interval '1 hour' * (1 + @))"
}

for round in {0..5}; do
	more_jobs "$round"
	cp "$scratch/more.txt" "$scratch/more$round.txt"
done
cp "$site/slurm.conf" "$scratch/slurm.conf"
chmod a+r "$scratch"/more?.txt "$scratch/slurm.conf"
rank="SELECT * FROM fairshare_rank('$as_of')"

# three_times CHANGE: those of a ranking, a load of jobs and a load of the policy, after a change that is rolled back.
three_times() {
	local query round times
	mapfile -t times < <({
		echo "BEGIN; $1; ANALYZE fairshare.association, fairshare.balance, fairshare.partition, fairshare.qos, fairshare.setting, fairshare.snapshot;"
		echo "SELECT fairshare.repack() \\g /dev/null"
		for query in "$rank" "$(load_call "$scratch/more@.txt")" "$(load_call "$scratch/slurm.conf")"; do
			for round in {0..5}; do timed "${query//@/$round}"; done
		done
		echo 'ROLLBACK;'
	} | psql_times)
	for round in 0 6 12; do printf '%s\n' "${times[@]:round:6}" | median; done
}

mapfile -t plain < <(three_times '')

# with_history NAME CHANGE
with_history() {
	local times
	mapfile -t times < <(three_times "$2")
	within "a ranking after $1" "${times[0]:-}" 3 "${plain[0]}" 'one without'
	within '  a load of 1,000 jobs' "${times[1]:-}" 3 "${plain[1]}" 'one without'
	within '  a load of slurm.conf' "${times[2]:-}" 3 "${plain[2]}" 'one without'
	sql 'VACUUM (ANALYZE) fairshare.association, fairshare.partition, fairshare.setting, fairshare.snapshot'
}

with_history '100,000 changes of size' "$sizes"
with_history '5,000 QOS' "$qos"
with_history '10,000 versions of the tree' "$versions"
with_history '3,000 resets of accounts' "$resets"
at_most 'private memory with all four' "$(peak_memory psql -XAtq -v ON_ERROR_STOP=1 \
	-c "BEGIN; SET work_mem = '4MB'; $sizes; $qos; $versions; $resets; SELECT fairshare.repack(); $rank; $(load_call "$scratch/more0.txt" | tr @ 0); ROLLBACK" | cut -d' ' -f1)" 200 MB
sql 'VACUUM (ANALYZE) fairshare.association, fairshare.balance, fairshare.partition, fairshare.qos, fairshare.setting, fairshare.snapshot'

# add_clusters FIRST LAST
add_clusters() {
	sql "INSERT INTO fairshare.cluster (name) SELECT 'c' || c FROM generate_series($1, $2) c;
		INSERT INTO fairshare.association (cluster, account, user_name)
		SELECT 'c' || c, 'root', 'u' || nullif(u, 0) FROM generate_series($1, $2) c, generate_series(0, 500) u;
		INSERT INTO fairshare.job (cluster, job_id, account, user_name, start_time, end_time, alloc_tres)
		SELECT 'c' || c, u, 'root', 'u' || u, now() - interval '1 day', now() - interval '1 hour', 'cpu=1'
		FROM generate_series($1, $2) c, generate_series(1, 100) u;
		ANALYZE"
}

fresh_database clusters
add_clusters 1 20
few=("$(time_sql 'SELECT * FROM fairshare_rank()')" "$(time_sql 'SELECT fairshare_refresh()')")
add_clusters 21 200
within 'a ranking of 200 clusters' "$(time_sql 'SELECT * FROM fairshare_rank()')" 12 "${few[0]}" 20
within '  a refresh' "$(time_sql 'SELECT fairshare_refresh()')" 12 "${few[1]}" 20
export PGDATABASE=main
sql 'DROP DATABASE clusters'
