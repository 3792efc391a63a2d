# A site that uses a little of everything, and all of its answers, for the tests that move one.
# shellcheck shell=bash

site_time=$(recording_time campus)
site_user=u16

make_site() {
	local snapshots=(test/recordings/campus/at/*)
	load_recording campus
	fairshare load --cluster lab --as-of "$site_time" "${snapshots[-1]}"/{sshare,squeue,sprio}.txt >/dev/null
	fairshare load --cluster sshare_only --as-of "$site_time" "${snapshots[-1]}/sshare.txt" >/dev/null
	sql "
		CREATE SCHEMA \"Our site\";
		CREATE TABLE \"Our site\".runs AS
		SELECT job_id, account, user_name, start_time, end_time, alloc_tres FROM fairshare.job WHERE end_time IS NOT NULL;
		ALTER TABLE \"Our site\".runs REPLICA IDENTITY FULL;
		SELECT fairshare_attach('annex', '\"Our site\".runs');

		INSERT INTO fairshare.override (cluster, change) VALUES ('annex', 'PriorityDecayHalfLife=3-0');
		SELECT fairshare_reset_usage(account, user_name, start_time + interval '1 day', 'lab')
		FROM fairshare.job ORDER BY start_time, job_id LIMIT 1;

		CREATE VIEW \"Our site\".leaders AS SELECT cluster, user_name, rank FROM fairshare.standing WHERE rank <= 3;
		CREATE MATERIALIZED VIEW \"Our site\".kept AS
		SELECT cluster, account, user_name FROM fairshare.standing;
		CREATE VIEW \"Our site\".ranking AS SELECT * FROM fairshare_rank('$site_time');
		SELECT fairshare_refresh('$site_time');" >/dev/null
}

make_roles() { sql "CREATE ROLE \"$site_user\"; CREATE ROLE grafana; CREATE ROLE feeder; CREATE ROLE stranger"; }

grant_site() {
	sql "SELECT fairshare_grant('$site_user', 'own'), fairshare_grant('grafana', 'read'), fairshare_grant('feeder', 'load')" >/dev/null
}

# It is not due while a test runs, but on a leap day.
schedule_site() { sql "SELECT fairshare_schedule('0 3 29 2 *')" >/dev/null; }

schedule() { sql 'SELECT jobname, schedule, command, database, username, nodeport, active FROM cron.job'; }

# new_site [SETTING=VALUE...]: all of that, on a new server.
# shellcheck disable=SC2154,SC2120  # lib.sh sets $with_pg_cron
new_site() {
	new_server "${with_pg_cron[@]}" "$@"
	sql 'CREATE EXTENSION fairshare; CREATE EXTENSION pg_cron'
	make_site
	make_roles
	grant_site
	schedule_site
}

# print_sorted QUERY...
print_sorted() {
	local query
	for query; do
		echo "SELECT \$q\$-- $query\$q\$;"
		echo "SELECT r::text COLLATE \"C\" FROM ($query) r ORDER BY 1;"
	done | sql
}

# What is kept, and what is computed from it. It needs no refresh.
answers() {
	local tables lab="as_of => '$site_time', cluster => 'lab'"
	mapfile -t tables < <(sql "SELECT 'TABLE ' || c.oid::regclass FROM pg_extension e JOIN pg_class c ON c.oid = ANY (e.extconfig)
		WHERE e.extname = 'fairshare' AND c.relkind = 'r' ORDER BY c.relname")
	print_sorted "${tables[@]}" 'TABLE "Our site".ranking' \
		"SELECT * FROM fairshare_rank('$site_time', 'lab', 'PriorityDecayHalfLife=1-0')" \
		"SELECT * FROM fairshare_history('$site_time'::timestamptz - interval '5 days', '$site_time', cluster => 'lab')" \
		"SELECT * FROM fairshare_explain('$site_user', $lab)" \
		"SELECT * FROM fairshare_forecast('$site_user', $lab)" \
		"SELECT * FROM fairshare_job_usage('$site_user', $lab)" \
		"SELECT * FROM fairshare_compare('Account=* Fairshare=parent', $lab)" \
		"SELECT * FROM fairshare_priority($lab)" "SELECT * FROM fairshare_limits($lab)" \
		"SELECT * FROM fairshare_why_pending($lab)"
}

# What a refresh stores. A day that is computed again, alone, can differ in its last bits.
stored_answers() {
	print_sorted 'TABLE fairshare.standing' 'TABLE "Our site".leaders' \
		'SELECT day, association_key, raw_usage::real, rank, billing_hours::real FROM fairshare.daily'
}

# Each role's privileges, and what the user sees with them.
rights() {
	print_sorted "SELECT r.rolname, p.object FROM pg_roles r, fairshare.privilege p
			WHERE r.rolname IN ('$site_user', 'grafana', 'feeder', 'stranger') AND CASE p.privilege
				WHEN 'SELECT' THEN has_table_privilege(r.oid, substr(p.object, 7), 'SELECT')
				ELSE has_function_privilege(r.oid, substr(p.object, 9), 'EXECUTE') END"
	PGOPTIONS="-c role=$site_user" print_sorted "SELECT * FROM fairshare_rank('$site_time')"
}

# same FUNCTION NAME: whether it prints what "remember FUNCTION" saw.
# shellcheck disable=SC2154  # lib.sh sets $scratch
remember() { "$1" >"$scratch/$1"; }
same() {
	"$1" >"$scratch/now"
	if cmp -s "$scratch/$1" "$scratch/now"; then pass "$2"; else fail "$2" "$(diff "$scratch/$1" "$scratch/now" | head || true)"; fi
}

# as_server_user COMMAND...: as server.sh runs a server.
as_server_user() {
	if [ "$(id -u)" = 0 ]; then setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"; else "$@"; fi
}
