# Every query of the Grafana dashboards, and the views that BI tools read.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

sql "SELECT fairshare_refresh('$as_of')" >/dev/null
python3 test/grafana/queries.py dashboards/*.json cluster=site "account=$account" "user=$user" partition=- \
	what_if=PriorityDecayHalfLife=14-0 "from=$(date -u -d "$as_of - 90 days" +%FT%TZ)" "to=$(date -u -d "$as_of" +%FT%TZ)" |
	awk -F'\t' '!seen[$3]++' >"$scratch/panels"
mapfile -t panels <"$scratch/panels"
for panel in "${panels[@]}"; do
	IFS=$'\t' read -r dashboard title query <<<"$panel"
	factor=2
	[[ $dashboard != what-if && $title != History* ]] || factor=5
	within "$dashboard: $title" "$(time_sql "$query")" $factor "$(duckdb_ms)" DuckDB
done

within 'tree' "$(time_sql 'SELECT * FROM fairshare.tree')" 2 "$(duckdb_ms)" DuckDB
within 'daily, every day of one user' "$(time_sql "SELECT * FROM fairshare.daily WHERE user_name = '$user'")" 2 "$(duckdb_ms)" DuckDB
within 'daily, one day of all' "$(time_sql "SELECT * FROM fairshare.daily WHERE day = date '$as_of' - 2")" 2 "$(duckdb_ms)" DuckDB
within 'job_charge, one user' "$(time_sql "SELECT * FROM fairshare.job_charge WHERE user_name = '$user'")" '' "$(duckdb_ms)" DuckDB
within 'job_charge, one day' "$(time_sql "SELECT * FROM fairshare.job_charge
	WHERE cluster = 'site' AND end_time > timestamptz '$as_of' - interval '1 day'")" 2 "$(duckdb_ms)" DuckDB
month="cluster = 'site' AND end_time > timestamptz '$as_of' - interval '30 days'"
within 'job_charge, one month' "$(time_sql "SELECT * FROM fairshare.job_charge WHERE $month")" 2 \
	"$(time_sql "SELECT * FROM fairshare.job WHERE $month")" 'reading those jobs'
within "monthly, every month's total of each department" \
	"$(time_sql 'SELECT month, level_1, sum(billing_hours) FROM fairshare.monthly GROUP BY 1, 2')" '' "$(duckdb_ms)" DuckDB
within "a year's entitlement" "$(time_sql "SELECT * FROM fairshare_entitlement(until => '$as_of')")" 2 "$(duckdb_ms)" DuckDB
