# The synthetic sites. Each is a database with workload.sql's tables and the loaded extension, and a
# folder with its exports and its copy for DuckDB.
# shellcheck shell=bash disable=SC2154  # run.sh sets the variables

as_of=2027-01-01T00:00:00Z
load=(fairshare load --cluster site --time-zone UTC --as-of "$as_of")

# fresh_database NAME: replaces it with one that has the extension, and connects to it.
fresh_database() {
	sql "SET client_min_messages = warning; DROP DATABASE IF EXISTS $1; CREATE DATABASE $1" -d postgres
	export PGDATABASE=$1
	sql 'CREATE EXTENSION fairshare'
}

# generate_site JOBS USERS SEED [CHANGE]
generate_site() {
	local bench=$PWD/bench
	progress "generating $1 jobs of $2 users"
	rm -rf "$site"
	mkdir "$site"
	fresh_database "$PGDATABASE"
	sql '\i bench/workload.sql' -v jobs="$1" -v users="$2" -v seed="$3"
	(
		cd "$site" || exit
		sql "\\i '$bench/export.sql'" -v half_life=28-0 -P tuples_only=off &
		sql '\copy site_association TO site_association.csv CSV HEADER
			\copy (SELECT association_id, start_time, end_time, billing FROM site_job) TO site_job.csv CSV HEADER'
		"$DUCKDB" -bail duckdb "CREATE TABLE site_association AS FROM 'site_association.csv';
			CREATE TABLE site_job AS SELECT association_id::int AS association_id, epoch(start_time)::bigint AS start_s,
				epoch(end_time)::bigint AS end_s, billing FROM 'site_job.csv'" >/dev/null
		rm site_*.csv
		wait $!
		[ $# -lt 4 ] || "$4"
	)
}

load_site() {
	local start=$SECONDS
	sql 'SET client_min_messages = warning; DROP EXTENSION fairshare CASCADE; CREATE EXTENSION fairshare'
	peak_memory "${load[@]}" "$site"/{slurm.conf,assoc.txt,sacct.txt} >"$site/load-memory"
	progress "loaded in $((SECONDS - start)) s"
	sql "SELECT format('VACUUM (ANALYZE) %s', oid::regclass) FROM pg_class
		WHERE relnamespace = 'fairshare'::regnamespace AND relkind = 'r' \\gexec"
}

# use_site NAME JOBS USERS SEED [CHANGE]: connects to that site, and sets $site to its folder. CHANGE
# is a command that edits the exports before they are loaded.
use_site() {
	local schema
	site=$BENCH_DIR/$1
	export PGDATABASE=$1
	if [ "$(cat "$site/generated" 2>/dev/null)" != "$*" ]; then
		generate_site "${@:2}"
		echo "$*" >"$site/generated"
	fi
	schema=$(cat sql/*/*.sql | cksum)
	if [ "$(cat "$site/loaded" 2>/dev/null)" != "$schema" ] ||
		{ [ -n "${RELOAD:-}" ] && [ "$site/loaded" -ot "$scratch/started" ]; }; then
		load_site
		echo "$schema" >"$site/loaded"
	fi
}
touch "$scratch/started"

# more_jobs ROUND: writes $scratch/more.txt with 1,000 recent jobs under new ids.
more_jobs() {
	{
		head -n1 "$site/sacct.txt"
		tail -n1000 "$site/sacct.txt" |
			awk -F'|' -v OFS='|' -v base="$((900000000 + $1 * 1000))" '$1 != "JobID" { $1 = $2 = base + NR; print }'
	} >"$scratch/more.txt"
}

# Deletes the jobs of more_jobs. A load then brings the packed copy up to date.
forget_more_jobs() {
	sql "DELETE FROM fairshare.job WHERE cluster = 'site' AND raw_job_id LIKE '9000_____'"
	head -n2 "$site/sacct.txt" | "${load[@]}" - >/dev/null
}

# A fast wrong answer is worth nothing, so all three must first give each user the same usage.
cross_check() {
	local result
	forget_more_jobs
	"$DUCKDB" -bail -readonly -csv "$site/duckdb" "$(duckdb_query)" >"$scratch/duckdb.csv"
	result=$(sql "
		CREATE TEMP TABLE baseline AS $(baseline_query);
		CREATE TEMP TABLE duckdb (LIKE baseline);
		\\copy duckdb FROM '$scratch/duckdb.csv' CSV HEADER
		SELECT count(*) FILTER (WHERE (difference <= 1e-6) IS NOT TRUE), count(*), max(difference)::real
		FROM (SELECT * FROM fairshare_rank('$as_of', what_if => 'PriorityCalcPeriod=0') WHERE account <> 'root' AND user_name IS NOT NULL) r
		FULL JOIN baseline b USING (account, user_name)
		FULL JOIN duckdb d USING (account, user_name),
		LATERAL (SELECT (abs(r.raw_usage - b.raw_usage) + abs(r.raw_usage - d.raw_usage)) / (b.raw_usage + 1e-300)) x(difference)")
	IFS='|' read -ra result <<<"$result"
	if [ "${result[0]}" != 0 ] || [ "${result[1]}" != "$USERS" ]; then
		echo "The usage of ${result[0]} of ${result[1]} users differs, by up to ${result[2]} of it." >&2
		exit 1
	fi
	echo "All three give the same usage for ${result[1]} users, within ${result[2]} of it."
}
