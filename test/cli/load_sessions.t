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

run fairshare load - < <(jobs_file a 1 200 && { tr '\0' x </dev/zero || true; })
like "$status $err" '^2 .*a line is too long' 'an endless line is refused without waiting for its end'

role=loader_$$
sql "CREATE ROLE $role; SELECT FROM fairshare_grant('$role', 'load')"
on_exit psql -X -c "DROP OWNED BY $role" -c "DROP ROLE $role"
is "$(sql "BEGIN; SET LOCAL ROLE $role;
	DECLARE c CURSOR FOR SELECT convert_to(replace('$(jobs_file c 1 1)', 'ana', current_user), 'UTF8');
	SELECT added FROM fairshare.load_chunks('c'); COMMIT;
	SELECT user_name FROM fairshare.job WHERE cluster = 'c'")" "1"$'\n'"$role" \
	'a loading role stores jobs, but its cursor runs with its own rights'

done_testing
