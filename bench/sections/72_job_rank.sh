# Each job's rank at its submission and its start, for the last million jobs.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

count=$((JOBS < 1000000 ? JOBS : 1000000))
since=$(sql "SELECT submit_time FROM fairshare.job ORDER BY submit_time DESC OFFSET $((count - 1)) LIMIT 1")
job_ranks() { timed "SELECT * FROM fairshare_job_rank('$since', '$as_of'${1:+, $1})" | psql_times; }

ranking=$(job_ranks)
of_user=$(job_ranks "user_name => '$user'")
classic=$(timed "SELECT * FROM fairshare_job_rank('2026-12-31Z', '$as_of', what_if => 'PriorityFlags=NO_FAIR_TREE')" | psql_times)
within "a day's job ranks under the classic algorithm" "$classic" '' "$(rank_ms)" 'a ranking'
change=$(time_sql "SELECT * FROM fairshare_change('$user', as_of => '$as_of')")
within "why a user's rank changed in a week" "$change" '' "$(rank_ms)" 'a ranking'

{ head -n1 "$site/sacct.txt" && tail -n "$count" "$site/sacct.txt"; } >"$scratch/sacct.txt"
fresh_database loading
loading=$(time_once "${load[@]}" "$scratch/sacct.txt")
within "the ranks of $count jobs, timed once" "$ranking" 2 "$loading" 'loading them'
within '  only those of the heaviest user' "$of_user" '' "$loading" 'loading them'
sql 'DROP DATABASE loading' -d postgres
rm "$scratch/sacct.txt"
