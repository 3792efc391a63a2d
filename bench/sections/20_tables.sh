# A site's own tables, with nothing loaded.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

aggregate="fairshare_decayed_usage(billing, start_time, end_time, '$as_of', '28 days')"
within 'the aggregate with GROUP BY' \
	"$(time_sql "SELECT association_id, $aggregate FROM site_job GROUP BY 1")" 1.2 \
	"$(time_sql 'SELECT association_id, sum(billing) FROM site_job GROUP BY 1')" 'sum(billing)'

faster 'fairshare_rank(jobs => ...)' \
	"$(time_sql "SELECT * FROM fairshare_rank('$as_of', jobs => 'site_job', associations => 'site_association')")" \
	2 "$(baseline_ms)" baseline.sql
