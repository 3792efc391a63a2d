# A site's own table as the source of its cluster, with the indexes that the manual advises.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

trap 'sql "UPDATE fairshare.cluster SET jobs = NULL; DROP INDEX site_job_user_name"' EXIT
sql "CREATE INDEX site_job_user_name ON site_job (user_name); SELECT fairshare_attach('site', 'site_job')" >/dev/null

# Storing three years of days first would take minutes. A routine refresh writes only the last.
few_days="UPDATE fairshare.cluster SET purged_before = timestamptz '$as_of' - interval '3 days'"
within 'a routine refresh' "$(time_sql "SELECT fairshare_refresh(timestamptz '$as_of' - interval '1 hour' + @ * interval '5 minutes')" "$few_days")" \
	1 "$(baseline_ms)" baseline.sql
within 'fairshare explain' "$(time_command fairshare explain "$user" --as-of "$as_of")" 0.75 "$(baseline_ms)" baseline.sql

# Each round has another time, so that it cannot use the scan of the one before.
within "a year's history of an account" \
	"$(time_sql "SELECT * FROM fairshare_history(account => '$account', since => timestamptz '$as_of' - interval '1 year',
		until => timestamptz '$as_of' - @ * interval '1 second')")" 0.75 "$(baseline_ms)" baseline.sql
