#!/usr/bin/env bash
# Loads in several sessions at once, and the rights that a load runs with.
. test/lib.sh

jobs_file() {
	echo "JobID|Cluster|Account|User|Start|End|NCPUS"
	seq "$2" "$3" | sed "s/\$/|$1|lab|ana|100|200|1/"
}
load_sql() { echo "SELECT added FROM fairshare_load('$(jobs_file "$@")');"; }
waiting="SELECT count(*) = 1 FROM pg_stat_activity WHERE datname = current_database()"

sql "$(load_sql a 1 1)" >/dev/null
mkfifo "$scratch/commands"
psql -XAtq -v ON_ERROR_STOP=1 <"$scratch/commands" >"$scratch/first" &
exec 3>"$scratch/commands"
echo "BEGIN; $(load_sql a 1 100) SET application_name = loaded;" >&3
wait_for "$waiting AND application_name = 'loaded'"

sql "$(load_sql a 51 150)" >"$scratch/second" 3>&- &
ok 'a second load of the cluster waits' wait_for "$waiting AND wait_event_type = 'Lock'"
is "$(sql "SET lock_timeout = '10s'; SELECT count(*) FROM fairshare.job JOIN fairshare.cluster ON name = cluster")" 1 \
	'a reader does not, and sees none of an unfinished load'
is "$(sql "SET lock_timeout = '10s'; $(load_sql b 1 10)")" 10 'nor does a load of another cluster'

echo 'COMMIT;' >&3
exec 3>&-
wait
is "$(cat "$scratch/first") $(cat "$scratch/second")" '99 50' 'the second load adds only what the first has not'

# endless FILE TEXT REASON NAME [DROPPED]: after the file's megabytes, TEXT is repeated without end.
endless() {
	run fairshare load --cluster a - < <(cat "$scratch/$1" && { yes "$2" | tr -d "${5-$'\n'}" || true; })
	like "$status $err" "^2 .*$3" "$4"
}
jobs_file a 1 60000 >"$scratch/long_table"
(echo '{"jobs": [' && seq 60000 | sed 's/.*/{"job_id": &, "user": "a\\"},{\\\\"},/') >"$scratch/long_json"
(cat "$scratch/long_json" && printf '"') >"$scratch/open_string"
endless long_table x 'line 60002: a line is too long' 'an endless line is refused without waiting for its end'
endless long_table '{"a"},' 'line 60002: a line is too long' '... also with quotes'
endless long_table $'x\r' 'line 60002: a line is too long' '... or carriage returns'
endless long_json '"a":{},' 'line 60002: a JSON value is too long' '... and so is an endless JSON object'
endless open_string '\"},{' 'line 60002: a JSON value is too long' '... or string'
endless long_json '[{},{"a":' 'line 60002: the JSON is nested' '... or nesting'
endless long_json '[{},' 'the JSON is nested' '... also over many lines' ''
run fairshare load --cluster a - < <(echo '{"qos": [' && seq 200 | xargs printf '{"name": "q%s", "x": "%100000s\\\\"}, ' | sed 's/, $/]}/')
like "$status $out" '^0 .* 100 rows' 'but a long list may stand on one line'

role=loader_$$
sql "CREATE ROLE $role; SELECT FROM fairshare_grant('$role', 'load')"
on_exit psql -X -c "DROP OWNED BY $role" -c "DROP ROLE $role"
is "$(sql "BEGIN; SET LOCAL ROLE $role;
	DECLARE c CURSOR FOR SELECT convert_to(replace('$(jobs_file c 1 1)', 'ana', current_user), 'UTF8');
	SELECT added FROM fairshare.load_chunks('c'); COMMIT;
	SELECT user_name FROM fairshare.job WHERE cluster = 'c'")" "1"$'\n'"$role" \
	'a loading role stores jobs, but its cursor runs with its own rights'

done_testing
