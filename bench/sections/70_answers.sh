# Explanations, history, forecasts and comparisons.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

within 'history: 365 daily points of one account' \
	"$(time_sql "SELECT * FROM fairshare_history('2026-01-02Z', '$as_of', '1 day', '$account')")" 5 "$(duckdb_ms)" DuckDB

# answer NAME FACTOR CALL
answer() { within "$1" "$(time_sql "SELECT * FROM $3")" "$2" "$(rank_ms)" 'a ranking'; }
answer explain 1.5 "fairshare_explain('$user', as_of => '$as_of')"

# The time goes by the number of jobs, and for the heaviest user mostly to sending their rows.
median_user=$(sql "WITH active AS (
		SELECT user_name, count(*) AS jobs FROM site_job GROUP BY user_name
		HAVING max(start_time) > timestamptz '$as_of' - interval '30 days')
	SELECT user_name FROM active ORDER BY jobs, user_name OFFSET (SELECT count(*) / 2 FROM active) LIMIT 1")
answer 'job usage of the median active user' 1.5 "fairshare_job_usage('$median_user', as_of => '$as_of')"
heaviest="fairshare_job_usage('$user', as_of => '$as_of')"
within 'job usage of the heaviest user' "$(time_sql "SELECT * FROM $heaviest")" 2 \
	"$(sending_ms "$heaviest")" 'sending its rows'

answer 'compare, on a new half-life each time' 2.5 "fairshare_compare('PriorityDecayHalfLife=1@-0', as_of => '$as_of')"
answer 'compare, asked again' 2.5 "fairshare_compare('PriorityDecayHalfLife=14-0', as_of => '$as_of')"
answer 'a 30-day forecast' 3 "fairshare_forecast('$user', as_of => '$as_of')"

within 'fairshare show' "$(time_command fairshare show --as-of "$as_of")" '' "$(rank_ms)" 'a ranking'
within 'fairshare explain' "$(time_command fairshare explain --as-of "$as_of" "$user")" '' "$(rank_ms)" 'a ranking'
