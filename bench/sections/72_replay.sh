# Replays against loading the same jobs: a crowded site at two sizes, and each log of TRACES.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

replay="SET client_min_messages = error; SELECT * FROM fairshare_replay(since => '1990-01-01')"

# measure FILE...: sets load_ms, replay_ms and replay_mb. The last file has the jobs.
measure() {
	local start
	fresh_database replaying
	[ $# = 1 ] || "${load[@]}" "${@:1:$#-1}" >/dev/null
	load_ms=$(time_once "${load[@]}" "${!#}")
	sql 'VACUUM (ANALYZE) fairshare.job'
	start=${EPOCHREALTIME//[.,]/}
	replay_mb=$(peak_memory psql -XAtq -v ON_ERROR_STOP=1 -c "$replay" | cut -d' ' -f1)
	replay_ms=$((${EPOCHREALTIME//[.,]/} - start))e-3
}

crowded_jobs=${REPLAY_JOBS:-$((JOBS / 40))}
for jobs in $((crowded_jobs / 10)) "$crowded_jobs"; do
	smaller_ms=${replay_ms:-}
	bench/busy_site.sh "$jobs" "$USERS" "$SEED" "$scratch"
	measure "$scratch"/{slurm.conf,assoc.txt,sacct.txt}
	within "$jobs jobs on 2,000 crowded nodes, timed once" "$replay_ms" 20 "$load_ms" 'loading them'
done
within '  against a tenth of them' "$replay_ms" 12 "$smaller_ms" 'those'
at_most '  private memory' "$replay_mb" 500 MB

for trace in ${TRACES:-}; do
	bench/swf_to_sacct.sh "$trace" >"$scratch/sacct.txt"
	measure "$scratch/sacct.txt"
	within "${trace##*/}, timed once" "$replay_ms" 10 "$load_ms" 'loading it'
	verdict '' '  its error' "$(sql "SET client_min_messages = error;
		SELECT round(replay_error::numeric, 3) FROM fairshare_impact(since => '1990-01-01') WHERE depth = 0")" ''
done

export PGDATABASE=main
sql 'DROP DATABASE replaying'
rm "$scratch"/{slurm.conf,assoc.txt,sacct.txt}
