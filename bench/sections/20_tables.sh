# A site's own tables, with nothing loaded.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

aggregate="fairshare_decayed_usage(billing, start_time, end_time, '$as_of', '28 days')"
within 'the aggregate with GROUP BY' \
	"$(time_sql "SELECT association_id, $aggregate FROM site_job GROUP BY 1")" 1.2 \
	"$(time_sql 'SELECT association_id, sum(billing) FROM site_job GROUP BY 1')" 'sum(billing)'

faster 'fairshare_rank(jobs => ...)' \
	"$(time_sql "SELECT * FROM fairshare_rank('$as_of', jobs => 'site_job', associations => 'site_association')")" \
	2 "$(baseline_ms)" baseline.sql

# Citus calls an aggregate's function through a new FmgrInfo for each row, as EXECUTE does.
row_by_row() {
	time_sql "DO \$\$ DECLARE r record; BEGIN FOR r IN SELECT * FROM site_job LIMIT 10000 LOOP
		EXECUTE \$q\$ SELECT $1 \$q\$ USING r.billing, r.start_time, r.end_time; END LOOP; END \$\$"
}
within '  called anew for each row, as by Citus' \
	"$(row_by_row "fairshare.decayed_usage_add('(0,0)', \$1, \$2, \$3, '$as_of', '28 days')")" 1.5 \
	"$(row_by_row "num_nulls(point '(0,0)', \$1, \$2, \$3, timestamptz '$as_of', interval '28 days')")" 'a trivial function'

# 130,000 different TRES lists, all in use at the same time.
sql "SET client_min_messages = warning; DROP TABLE IF EXISTS tres_job;
	CREATE UNLOGGED TABLE tres_job AS
	SELECT job_id, account, user_name, start_time, end_time, format('billing=%s,cpu=%s,mem=%sM,node=1', cpu + mem / 4096, cpu, mem) AS alloc_tres
	FROM site_job, LATERAL (SELECT job_id * 7919::bigint % 130000) k (k), LATERAL (SELECT 1 + k % 10, 500 + k / 10) t (cpu, mem);
	VACUUM (FREEZE, ANALYZE) tres_job"
within "  with $(sql 'SELECT count(*) FROM (SELECT DISTINCT alloc_tres FROM tres_job) l') different TRES lists" \
	"$(time_sql "SELECT * FROM fairshare_rank('$as_of', jobs => 'tres_job', associations => 'site_association')")" \
	0.75 "$(baseline_ms)" baseline.sql
sql 'DROP TABLE tres_job'
