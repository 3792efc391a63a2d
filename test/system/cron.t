#!/usr/bin/env bash
# pg_cron really renews the standing, while a reader keeps reading it.
. test/lib.sh

run sql 'SELECT fairshare_schedule()'
like "$err" 'postgresql-[0-9]+-cron.*crontab: \*/5 \* \* \* \* psql' 'without pg_cron, it says how to get it and how to do without'
is "$(sql 'SELECT fairshare_schedule(NULL)')" '' 'and there is nothing to end'

new_server "${with_pg_cron[@]}"
sql 'CREATE EXTENSION fairshare'
load_recording ties
run sql 'SELECT fairshare_schedule()'
like "$err" 'Run CREATE EXTENSION pg_cron' 'a preloaded pg_cron must still be created'
sql 'CREATE EXTENSION pg_cron'

new_database
load_recording ties
other=$PGDATABASE
run sql "SELECT fairshare_schedule('* * * * *')"
like "$err" 'keeps its jobs in database "postgres"' 'in another database, it says where to go'
export PGDATABASE=postgres
sql "$(sed -n 's/.*pg_cron: //p' <<<"$err")" >/dev/null

run sql "SELECT fairshare_schedule('often')"
like "$err" 'invalid schedule: often' 'a wrong schedule is refused'
sql "SELECT fairshare_refresh('2026-01-01')" >/dev/null

# It fails if it ever waits for a lock.
look() {
	PGOPTIONS='-c lock_timeout=1ms' sql "SELECT count(*), count(DISTINCT as_of), max(as_of) > '2026-01-02'
		FROM fairshare.standing" >>"$scratch/seen"
}
look
until [ -e "$scratch/stop" ]; do look; done &
reader=$!
on_exit touch "$scratch/stop"
sql "SELECT fairshare_schedule(); SELECT fairshare_schedule('* * * * *')" >/dev/null
is "$(sql "SELECT schedule FROM cron.job WHERE database = 'postgres'")" '* * * * *' 'a second call changes the one job'
ok 'the job fires' wait_for "SELECT count(*) > 0 FROM cron.job_run_details WHERE database = 'postgres' AND status = 'succeeded'" 150
touch "$scratch/stop"
ok 'the reader never waited' wait $reader
look
rows=$(sql 'SELECT count(*) FROM fairshare_rank()')
is "$(uniq "$scratch/seen" | xargs)" "$rows|1|f $rows|1|t" 'it saw the whole old standing, then the whole new one'
PGDATABASE=$other ok "the other database's job fires too" wait_for 'SELECT count(*) > 0 FROM fairshare.stored_standing'

sql "UPDATE cron.job_run_details SET status = 'failed', return_message = 'connection failed'"
like "$(sql "SELECT message FROM fairshare.health WHERE topic = 'schedule'")" 'connection failed' 'health reports a failed run'

sql 'SELECT fairshare_schedule(NULL)' >/dev/null
is "$(sql 'SELECT database FROM cron.job')" "$other" "NULL ends this database's job"

done_testing
