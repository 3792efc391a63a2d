#!/usr/bin/env bash
# A hot standby and a logical replica give the primary's answers.
. test/lib.sh
. test/system/site.sh

use_server() {
	# shellcheck source=/dev/null
	. "$1/env"
}

change_jobs() {
	sql "DELETE FROM fairshare.job WHERE raw_job_id LIKE '%$1';
		UPDATE fairshare.job SET end_time = end_time + interval '1 hour' WHERE raw_job_id LIKE '%$2';
		INSERT INTO fairshare.job (cluster, job_id, raw_job_id, account, user_name, submit_time, start_time, end_time, alloc_tres)
		SELECT cluster, '9$1' || raw_job_id, '9$1' || raw_job_id, account, user_name, submit_time, start_time, end_time, 'cpu=7'
		FROM fairshare.job WHERE raw_job_id LIKE '%$2'"
}

new_site wal_level=logical
primary=$server

new_server "${with_pg_cron[@]}"
standby=$server
test/server.sh halt "$standby"
cp "$standby/run/data/postgresql.conf" "$scratch/standby.conf"
rm -rf "$standby/run/data"
as_server_user pg_basebackup --host="$primary/run" --pgdata="$standby/run/data" --write-recovery-conf --checkpoint=fast --no-sync
cat "$scratch/standby.conf" >"$standby/run/data/postgresql.conf"
test/server.sh start "$standby"

# Not repacked, so the standby must take these from the table.
use_server "$primary"
change_jobs 1 2
for answer in answers stored_answers rights schedule; do remember $answer; done
position=$(sql 'SELECT pg_current_wal_lsn()')

use_server "$standby"
wait_for "SELECT pg_last_wal_replay_lsn() >= '$position'"
same answers 'a standby gives every answer'
same stored_answers 'and the standing'
same rights 'to the same roles'
same schedule 'and has the schedule, for the day that it is promoted'
ok 'every view can be read there' sql "SELECT 'SELECT count(r) FROM ' || oid::regclass || ' r' FROM pg_class
	WHERE relnamespace = 'fairshare'::regnamespace AND relkind = 'v' \\gexec" --output=/dev/null
test/server.sh stop "$standby"

catch_up() {
	use_server "$primary"
	remember answers
	wait_for "SELECT replay_lsn >= '$(sql 'SELECT pg_current_wal_lsn()')' FROM pg_stat_replication WHERE application_name = 'copy'"
	use_server "$replica"
}

use_server "$primary"
sql 'CREATE PUBLICATION fairshare FOR TABLES IN SCHEMA fairshare, "Our site"'
pg_dump --schema-only --no-publications --no-privileges --file="$scratch/schema.sql"
new_server "${with_pg_cron[@]}"
replica=$server
psql -Xq -v ON_ERROR_STOP=1 --file="$scratch/schema.sql" >/dev/null
sql "SET client_min_messages = warning;
	CREATE SUBSCRIPTION copy CONNECTION 'host=$primary/run user=postgres dbname=postgres' PUBLICATION fairshare"
wait_for "SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel"
catch_up
same answers 'a logical replica gives every answer'
is "$(schedule)" '' 'it has no schedule'
schedule_site
same schedule 'until it is given its own'

sql "SELECT fairshare_refresh('$site_time')" >/dev/null
use_server "$primary"
change_jobs 3 4
catch_up
same answers 'also after changes to jobs that it had packed'

sql "SELECT fairshare_refresh('$site_time')" >/dev/null
use_server "$primary"
sql "SELECT fairshare_refresh('$site_time')" >/dev/null
remember stored_answers
catch_up
same stored_answers 'its own refresh stores the same'

use_server "$primary"
sql 'TRUNCATE fairshare.job'
fairshare load --cluster lab --as-of "$site_time" <(head -100 test/recordings/campus/sacct-epoch.txt) >/dev/null
catch_up
same answers 'and it follows a TRUNCATE and a load'

sql "SET client_min_messages = warning; DROP SUBSCRIPTION copy;
	SELECT setval('fairshare.load_id_seq', max(id)) FROM fairshare.load" >/dev/null
run fairshare load --cluster lab --as-of "$site_time" test/recordings/campus/sacct-epoch.txt
is "$status $err" '0 ' 'once it takes over, it loads'

done_testing
