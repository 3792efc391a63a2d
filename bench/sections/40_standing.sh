# One user's row of fairshare.standing, under pgbench with 16 clients.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

sql "SELECT fairshare_refresh('$as_of')" >/dev/null
printf '%s\n' "\\set u random(0, $USERS - 1)" "SELECT * FROM fairshare.standing WHERE user_name = 'user' || :u" >"$scratch/standing.sql"
printf '%s\n' "\\set u random(0, $USERS - 1)" 'SELECT * FROM site_association WHERE id = 1000000 + :u' >"$scratch/key.sql"

# clients SCRIPT PROTOCOL SECONDS
clients() { LC_ALL=C pgbench --no-vacuum --client 16 --jobs 2 --file "$scratch/$1.sql" --protocol "$2" --time "$3"; }

latency() { for _ in {1..5}; do clients "$1" "$2" 1 | awk '/^tps/ { print 16000 / $3 }'; done | median; }

within 'prepared' "$(latency standing prepared)" 2 "$(latency key prepared)" 'a primary-key look-up'
within 'planned anew each time' "$(latency standing simple)" 4 "$(latency key simple)" 'a primary-key look-up'

# A reader that waits for any lock gets an error.
PGOPTIONS='-c lock_timeout=1ms' clients standing prepared 5 >/dev/null 2>"$scratch/blocked" &
readers=$!
round=0
while kill -0 $readers 2>/dev/null; do
	more_jobs $((round++ % 90))
	"${load[@]}" "$scratch/more.txt" >/dev/null
	sql "SELECT fairshare_refresh('$as_of')" >/dev/null
done
wait $readers || grep -q 'lock timeout' "$scratch/blocked"
at_most "readers blocked by $round loads and refreshes" "$(grep -c 'lock timeout' "$scratch/blocked" || true)" 0 clients
forget_more_jobs
