# Memory, growth, and a small site.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

read -r backend command <"$site/load-memory"
at_most "private memory: loading all jobs, the backend" "$backend" 199 MB
at_most "private memory: loading all jobs, the command" "$command" 199 MB

memory_of() {
	at_most "private memory: $1" "$(peak_memory psql -Xq -v ON_ERROR_STOP=1 -c "$2" -c "$2" | cut -d' ' -f1)" 199 MB
}
memory_of 'a ranking' "SELECT * FROM fairshare_rank('$as_of')"
memory_of 'a ranking of your own table' \
	"SELECT * FROM fairshare_rank('$as_of', jobs => 'site_job', associations => 'site_association')"

all=$(rank_ms)
use_site fewer_jobs $((JOBS / 10)) "$USERS" "$SEED"
fewer_jobs=$(rank_ms)
within '10 times the jobs' "$all" 12 "$fewer_jobs" "$((JOBS / 10)) jobs"
use_site fewer_users $((JOBS / 10)) $((USERS / 10)) "$SEED"
within '10 times the users' "$fewer_jobs" 12 "$(rank_ms)" "$((USERS / 10)) users"

use_site small 1000 50 "$SEED"
faster 'a small site: 1,000 jobs, 50 users' "$(rank_ms)" 1 "$(baseline_ms)" baseline.sql
