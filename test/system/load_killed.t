#!/usr/bin/env bash
# A load that is killed leaves nothing behind, and one of any size needs the same memory.
. test/lib.sh

new_server
new_database

runs() {
	echo 'JobID|Account|User|Submit|Start|End|AllocTRES'
	seq "$1" | sed 's/$/|arts|ana|1760000000|1760000000|1760003600|cpu=2/'
}
runs 100000 >"$scratch/jobs"
contents() { sql 'SELECT (SELECT count(*) FROM fairshare.job), (SELECT count(*) FROM fairshare.load)'; }
loader="FROM pg_stat_activity WHERE application_name = 'fairshare'"

# Holds the load after it has written its first jobs.
sql 'CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(600); RETURN NULL; END $$;
     CREATE TRIGGER hold AFTER INSERT ON fairshare.job EXECUTE FUNCTION hold()'

start_load() {
	# A script's background commands ignore SIGINT unless told otherwise.
	env --default-signal=INT fairshare load "$1" >/dev/null 2>&1 &
	command=$!
	wait_for "SELECT count(*) = 1 $loader AND $2"
}

left_nothing() {
	status=0
	wait "$command" 2>/dev/null || status=$?
	wait_for "SELECT count(*) = 0 $loader"
	is "$((status > 1))|$(contents)" '1|0|0' "$1 leaves nothing"
}

for signal in INT TERM KILL; do
	start_load "$scratch/jobs" "wait_event = 'PgSleep'"
	kill -s $signal "$command"
	left_nothing "SIG$signal while the server writes"
done

mkfifo "$scratch/pipe"
exec 3<>"$scratch/pipe"
cat "$scratch/jobs" >&3 &
writer=$!
start_load "$scratch/pipe" "query LIKE 'COPY%'"
wait "$writer"
kill -s KILL "$command"
left_nothing 'SIGKILL while the command sends'

start_load "$scratch/jobs" "wait_event = 'PgSleep'"
kill -s KILL "$(sql "SELECT pid $loader")"
left_nothing 'a crash of the server'

sql 'DROP TRIGGER hold ON fairshare.job'
run fairshare load "$scratch/jobs"
is "$status|$(contents)" '0|100000|1' 'the same command then loads all of it'

# The peak memory of the command and its backend in kB, when all but the end of the file is sent.
peak_memory() {
	mkfifo "$scratch/pipe$1"
	wait_for "SELECT count(*) = 0 $loader"
	fairshare load - <"$scratch/pipe$1" >/dev/null &
	{
		runs "$1" >&4
		awk '/^VmHWM/ { sum += $2 } END { print sum }' /proc/{$!,"$(sql "SELECT pid $loader")"}/status
		kill $!
	} 4>"$scratch/pipe$1"
}
small=$(peak_memory 300000) large=$(peak_memory 3000000)
ok "sending ten times the file needs no more memory ($small and $large kB)" test "$large" -le $((small + 8192))

done_testing
