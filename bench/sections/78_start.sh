# fairshare_start() with 10,000 jobs waiting, and its back-test on each log of TRACES.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

export PGOPTIONS='-c client_min_messages=error'
bench/busy_site.sh 100000 "$USERS" "$SEED" "$scratch"
fresh_database starting
"${load[@]}" "$scratch"/{slurm.conf,assoc.txt,sacct.txt} >/dev/null

# The site as it stood half way through its jobs.
now=$(sql 'SELECT to_json(percentile_disc(0.5) WITHIN GROUP (ORDER BY submit_time)) FROM fairshare.job' | tr -d '"')
sql "DELETE FROM fairshare.job WHERE submit_time > '$now';
	UPDATE fairshare.job SET start_time = CASE WHEN start_time <= '$now' THEN start_time END, end_time = NULL WHERE end_time > '$now';
	SELECT fairshare.repack(); VACUUM (ANALYZE) fairshare.job" >/dev/null
IFS='|' read -r waiting job < <(sql 'SELECT count(*), max(job_id) FROM fairshare.job WHERE start_time IS NULL')
ranking=$(rank_ms "$now")

within "a refresh that estimates $waiting jobs, timed once" "$(time_once sql "SELECT fairshare_refresh('$now')")" '' "$ranking" 'a ranking'
echo "SELECT * FROM fairshare_start('$job', '$now')" >"$scratch/start.sql"
within "one job's start" "$(time_sql "$(<"$scratch/start.sql")")" 10 "$ranking" 'a ranking'
within 'the command "why" for it' "$(time_command fairshare why "$job" --as-of "$now")" 10 "$ranking" 'a ranking'
within '200 who ask, 50 connections at a time' \
	"$(time_once pgbench --no-vacuum --connect --client 50 --jobs 2 --transactions 4 --file "$scratch/start.sql")" '' "$ranking" 'a ranking'

for trace in ${TRACES:-}; do
	fresh_database starting
	bench/swf_to_sacct.sh "$trace" | "${load[@]}" - >/dev/null
	IFS='|' read -r jobs held error rest < <(sql '\i bench/start_backtest.sql')
	verdict "$([ "$held" -ge 70 ] && [ "$held" -le 90 ] && echo met || echo MISSED)" "${trace##*/}: starts within the range" "$held%" \
		"of $jobs; 70% to 90%. The median error is $error h, of a median $rest h still to wait"
done

export PGDATABASE=main
sql 'DROP DATABASE starting'
rm "$scratch"/{slurm.conf,assoc.txt,sacct.txt}
