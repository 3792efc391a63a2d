#!/usr/bin/env bash
# pg_dump and a parallel pg_restore into another server lose nothing.
. test/lib.sh
. test/system/site.sh

new_site
for answer in answers stored_answers rights schedule; do remember $answer; done
ok 'there is something to lose' test "$(wc -l <"$scratch/answers")" -gt 1000 -a -s "$scratch/schedule"
pg_dump --format=directory --jobs=2 --file="$scratch/dump"
pg_dump --file="$scratch/dump.sql"

new_server "${with_pg_cron[@]}"
make_roles
run pg_restore --jobs=4 --exit-on-error --dbname=postgres "$scratch/dump"
is "$status $err" '0 ' 'a parallel restore is silent'
same answers 'every table and answer is the same'
same rights 'so is what each role may do'
same schedule 'the schedule is kept'
sql "UPDATE cron.job SET nodeport = nodeport + 1, database = 'renamed'"
like "$(sql "SELECT message FROM fairshare.health WHERE topic = 'schedule'")" 'database "renamed" at port 5433' \
	'health notices one that has come from another port or database'
schedule_site
same schedule 'and scheduling again mends it'
rows=$(sql 'SELECT count(*) FROM fairshare_rank()')
is "$(sql 'SELECT count(*) FROM fairshare.standing')" "$rows" 'the standing is whole before any refresh'
is "$(sql 'SELECT count(*) FROM "Our site".kept')" "$rows" "and so is a user's materialized view of it"
sql "SELECT fairshare_refresh('$site_time')" >/dev/null
same stored_answers 'a refresh stores what was stored before'
same answers 'and the packed copy that it makes gives the same answers'
run fairshare load --cluster lab --as-of "$site_time" test/recordings/campus/sacct-epoch.txt
is "$status $err" '0 ' 'loading goes on'

empty_database
grep -v 'pg_cron\|^SELECT.*cron\.' "$scratch/dump.sql" | sed '/^COPY cron\./,/^\\\.$/d' >"$scratch/plain.sql"
psql -Xq -v ON_ERROR_STOP=1 --single-transaction --file="$scratch/plain.sql" >/dev/null
same answers 'a plain dump restores too'

sed 's/^annex\tPriorityDecayHalfLife=/annex\tRetiredKey=/; /^REFRESH/d' "$scratch/plain.sql" >"$scratch/older.sql"
empty_database
ok 'so do the tables of one with an override that this version would refuse' psql -Xq -v ON_ERROR_STOP=1 -o /dev/null --file="$scratch/older.sql"
like "$(sql "SELECT cluster, message FROM fairshare.health WHERE severity = 'error'")" '^annex.*RetiredKey' 'and health names it'

sql 'SET client_min_messages = warning; DROP EXTENSION fairshare CASCADE'
is "$(sql "SELECT to_regnamespace('fairshare') IS NULL, count(*) > 0 FROM \"Our site\".runs")" 't|t' \
	'dropping the extension removes its schema and leaves an attached table'

empty_database
ok 'a dump of the first version restores' psql -Xq -v ON_ERROR_STOP=1 -o /dev/null --file=test/system/dump-1.0.0.sql
is "$(sql 'SELECT count(*), bool_and(agrees) FROM fairshare.audit_reconcile')" '20|t' 'it ranks as its sshare does'
load_recording near-ties
is "$(sql 'SELECT count(*), sum(added + changed + warnings) FROM fairshare.load WHERE id > 10 AND format <> '\''slurm.conf'\''')" '5|0' \
	'its files change nothing, but for the nodes of slurm.conf'
is "$(sql 'SELECT count(*), bool_and(agrees) FROM fairshare.audit_reconcile')" '20|t' 'and it still ranks so'

done_testing
