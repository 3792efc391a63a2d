#!/usr/bin/env bash
# A database made by the real version 1.0.0 updates to what a new installation would be, and its dumps restore.
. test/lib.sh
. test/system/site.sh

released=$(test/released.sh 1.0.0) || skip_all 'this checkout lacks the history of version 1.0.0'

# The definitions, comments, owners and privileges of all that the extension holds.
catalog() { sql <test/catalog.sql; }

# What the site's own views show, in the columns that they had when they were made.
users_views() {
	print_sorted 'TABLE "Our site".leaders' \
		'SELECT association_key, raw_usage::real, rank FROM "Our site".ranking' \
		'SELECT at, association_key, raw_usage::real, rank FROM "Our site".history'
}

# root_usage on|off: with or without the packed copy.
root_usage() { PGOPTIONS="-c fairshare.use_pack=$1" sql "SELECT raw_usage FROM fairshare_rank('$site_time', 'lab') WHERE depth = 0"; }

# The privileges that a dump holds.
dumped_grants() { pg_dump --schema-only | grep -E '^(GRANT|REVOKE) .*fairshare' | sort; }

shrunk_hours() { sql "SELECT hours FROM fairshare.job_charge WHERE job_id = 'shrunk'"; }

make_owned_extension() {
	sql 'ALTER ROLE keeper SUPERUSER; SET ROLE keeper; CREATE EXTENSION fairshare; RESET ROLE; ALTER ROLE keeper NOSUPERUSER'
}

# restore FILE: into a new database, without pg_cron, which lives in one database only.
restore() {
	empty_database
	grep -v 'pg_cron\|^SELECT.*cron\.' "$1" | sed '/^COPY cron\./,/^\\\.$/d' |
		psql -Xq -v ON_ERROR_STOP=1 -o /dev/null
}

with_schedule=
! has_extension pg_cron || with_schedule=yes
new_server ${with_schedule:+"${with_pg_cron[@]}"}
make_roles
sql 'CREATE ROLE keeper'

empty_database
make_owned_extension
grant_site
remember catalog

PGDATABASE=postgres
(cd "$released" && flock . make -s install DESTDIR="$server/root" >/dev/null && chmod -R a+rX "$server/root")
make_owned_extension
is "$(sql "SELECT extversion FROM pg_extension WHERE extname = 'fairshare'")" 1.0.0 'the old version is installed'
sql 'GRANT pg_read_all_data TO keeper'
make_site
sql "CREATE VIEW \"Our site\".history AS
	SELECT * FROM fairshare_history('$site_time'::timestamptz - interval '3 days', '$site_time', cluster => 'lab')"
grant_site
[ -z "$with_schedule" ] || { sql 'CREATE EXTENSION pg_cron' && schedule_site && remember schedule; }
# A job that was shrunk on Slurm 22.05: its second run has the Start of the first.
sql "INSERT INTO fairshare.job (cluster, job_id, account, user_name, submit_time, start_time, end_time, alloc_tres)
	VALUES ('lab', 'shrunk', 'a', 'ana', '2026-10-30 01:00Z', '2026-10-30 00:00Z', '2026-10-30 02:00Z', 'cpu=1')"
remember users_views
pg_dump --file="$scratch/before.sql"
dumped_grants >"$scratch/grants_before"

# In 1.0.0 a repack within an INSERT packs the new run twice.
sql "WITH added AS (INSERT INTO fairshare.job (cluster, job_id, account, user_name, start_time, end_time, alloc_tres)
	SELECT cluster, 'twice', account, user_name, start_time, end_time, 'cpu=9999' FROM fairshare.job
	WHERE cluster = 'lab' AND end_time > start_time AND end_time < '$site_time' ORDER BY end_time DESC LIMIT 1 RETURNING 1)
	SELECT count(*), fairshare.repack(rebuild => true) FROM added" >/dev/null
isnt "$(root_usage on)" "$(root_usage off)" 'the old version has a wrong packed copy'

test/server.sh install "$server"
run sql 'SELECT FROM fairshare_rank()'
like "$err" 'ALTER EXTENSION fairshare UPDATE' 'the new library asks for the update'
run sql 'ALTER EXTENSION fairshare UPDATE'
is "$status $err" '0 ' 'another superuser updates, silently'
is "$(root_usage on)" "$(root_usage off)" 'the update heals the packed copy'
sql "DELETE FROM fairshare.job WHERE job_id = 'twice'"
is "$(shrunk_hours)" 1 'the run after a resize begins at its Submit'
same catalog 'updated equals fresh, with the same owners and access'
same users_views "users' views show what they did"
[ -z "$with_schedule" ] || same schedule 'the schedule is kept'
is "$(sql "SELECT count(*) > 30, bool_and(agrees) FROM fairshare.audit_reconcile WHERE cluster = 'lab'")" 't|t' \
	'the site matches its sshare'
is "$(dumped_grants | comm -23 "$scratch/grants_before" -)" '' 'a dump still holds every grant'
sql "SELECT fairshare_refresh('$site_time')" >/dev/null
same users_views 'a refresh changes nothing'
remember answers
remember rights
pg_dump --file="$scratch/after.sql"

ok 'a dump from after the update restores' restore "$scratch/after.sql"
same answers 'with the same answers'
same rights 'and the same access'

ok 'a dump from before the update restores' restore "$scratch/before.sql"
PGOPTIONS='-c role=feeder' sql "SELECT fairshare_refresh('$site_time')" >/dev/null
same users_views 'with the same views'
is "$(shrunk_hours)" 1 'with the run after a resize mended as well'
same rights 'and the first refresh extends access to the new objects'

sql 'REVOKE SELECT ON fairshare.stated_access FROM grafana; SELECT fairshare_refresh()' >/dev/null
is "$(sql "SELECT has_table_privilege('grafana', 'fairshare.stated_access', 'SELECT')")" f 'no later one undoes a REVOKE'

done_testing
