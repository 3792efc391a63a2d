# Loading jobs with the command.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

lines=$((JOBS / 5))
head -n $((lines + 1)) "$site/sacct.txt" >"$scratch/sacct.txt"

# The two take turns, so that neither has the quieter minutes of the machine.
for round in {1..5}; do
	fresh_database loading
	sql CHECKPOINT
	time_once "${load[@]}" "$scratch/sacct.txt" >>"$scratch/load.ms"
	[ "$round" != 1 ] || sql "\\copy fairshare.job TO '$scratch/rows'"
	sql 'CREATE TABLE copied (LIKE fairshare.job INCLUDING INDEXES); CHECKPOINT'
	time_once sql "\\copy copied FROM '$scratch/rows'" >>"$scratch/copy.ms"
done
within "$lines jobs" "$(median <"$scratch/load.ms")" 1.5 "$(median <"$scratch/copy.ms")" COPY

before=$(sql 'SELECT pg_current_xact_id()')
within 'that file again, timed once' "$(time_once "${load[@]}" "$scratch/sacct.txt")" '' "$(median <"$scratch/copy.ms")" COPY
at_most 'job rows that it wrote or locked' \
	"$(sql "SELECT count(*) FROM fairshare.job WHERE greatest(xmin::text::bigint, xmax::text::bigint) > $before")" 0 rows
rm "$scratch"/{sacct.txt,rows}

for round in {0..5}; do
	more_jobs "$round"
	fresh_database loading
	time_once "${load[@]}" "$scratch/more.txt" >>"$scratch/empty.ms"
	export PGDATABASE=main
	time_once "${load[@]}" "$scratch/more.txt" >>"$scratch/big.ms"
done
within '1,000 jobs into the big site' "$(median <"$scratch/big.ms")" 3 "$(median <"$scratch/empty.ms")" 'an empty one'
forget_more_jobs
sql 'DROP DATABASE loading'
