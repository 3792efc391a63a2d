# The comparison with an sshare that agrees, and with one in which every active user differs.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

sql "SELECT repeat(' ', depth) || account AS \"Account\", user_name AS \"User\", raw_shares AS \"RawShares\",
	floor(raw_usage)::bigint AS \"RawUsage\", round(fairshare::numeric, 6) AS \"FairShare\"
	FROM fairshare_rank('$as_of')" -P tuples_only=off -P footer=off | "${load[@]}" - >/dev/null
within 'audit_reconcile, all agree' "$(time_sql 'SELECT * FROM fairshare.audit_reconcile')" 2 "$(duckdb_ms)" DuckDB
within 'audit_reconcile, all differ' "$(time_sql 'SELECT * FROM fairshare.audit_reconcile' \
	'UPDATE fairshare.reported_share SET raw_usage = 1.1 * raw_usage')" 2 "$(duckdb_ms)" DuckDB
within 'fairshare check' "$(time_command fairshare check)" '' "$(rank_ms)" 'a ranking'
sql "DELETE FROM fairshare.reported_share; DELETE FROM fairshare.report WHERE topic = 'reported_share'"
