#!/usr/bin/env bash
# Reads the views as Power BI does: through PostgreSQL's ODBC driver, with "read" access.
. test/lib.sh

test/packages.sh odbc-postgresql unixodbc
# Debian's entry for the driver has it leave a log in /tmp for each connection.
export ODBCSYSINI=$scratch
printf '%s\n' '[PostgreSQL Unicode]' Driver=psqlodbcw.so >"$ODBCSYSINI/odbcinst.ini"

reader=power_bi_$$
# isql describes only the tables of the current schema.
sql "CREATE ROLE $reader LOGIN; ALTER ROLE $reader SET search_path = fairshare"
on_exit sql "DROP OWNED BY $reader; DROP ROLE $reader"
sql <<EOF >/dev/null
BEGIN;
\i test/untidy_site.sql
COMMIT;
SELECT fairshare_grant('$reader', 'read'), fairshare_refresh();
EOF

# odbc COMMAND: prints bare rows as a|b.
odbc() {
	isql -k -b -v -3 -L1000 -x0x7C \
		"Driver=PostgreSQL Unicode;Servername=$PGHOST;Port=${PGPORT:-5432};Database=$PGDATABASE;Username=$reader" <<<"$1"
}

mapfile -t views < <(sql "SELECT viewname FROM pg_views WHERE schemaname = 'fairshare'
	AND viewname ~ '^(audit_.*|standing|daily|monthly|job_charge|tree|health)$' ORDER BY 1")
is "${#views[@]}" 14 'all views for reports are there'

for view in "${views[@]}"; do
	rows=$(odbc "SELECT * FROM fairshare.$view")
	is "$(grep -c '|' <<<"$rows")" "$(sql "SELECT count(*) FROM fairshare.$view")" "$view: every row arrives"
	unlike "$rows" '(^|\|)-?([Ii]nf(inity)?|NaN|nan)(\||$)|\|9999-12-31|ERROR' "$view: no Infinity or NaN"
	[[ $view = health ]] || like "$rows" "o'brien; --" "$view: a quote in a name is text"
	[[ $view = health ]] || like "$rows" '=1\+1' "$view: so is a formula"
	# "help" lists what the driver's SQLColumns() reports; the sixth field is the type.
	types=$(odbc "help $view" | awk -F'|' '$2 == "fairshare" { print $6 }' | sort -u | xargs)
	like "$types" '^((bool|date|float4|float8|int4|int8|text|timestamptz) ?)+$' "$view: simple types"
done

keys() {
	odbc "SELECT 'tree', association_key FROM fairshare.tree UNION ALL SELECT 'standing', association_key FROM fairshare.standing \
UNION ALL SELECT 'daily', association_key || day FROM fairshare.daily WHERE day < '$today' \
UNION ALL SELECT 'job', run_key FROM fairshare.job_charge ORDER BY 1, 2"
}
today=$(date -u +%F)
before=$(keys)
is "$(uniq -d <<<"$before")" '' 'the keys are unique'
is "$(odbc 'SELECT count(*) FROM fairshare.job_charge j LEFT JOIN fairshare.tree t USING (association_key) WHERE t.cluster IS NULL')" 0 \
	'each run has its row in the tree'

pg_dump -Fc -f "$scratch/dump"
on_exit sql "DROP OWNED BY $reader" -d "$PGDATABASE"
empty_database
pg_restore -d "$PGDATABASE" "$scratch/dump"
is "$(keys)" "$before" 'the keys are the same after a restore'

done_testing
