#!/usr/bin/env bash
# Every query of the Grafana dashboards, as Grafana would send it, run by a role with "read" access.
. test/lib.sh

reader=grafana_$$
sql "CREATE ROLE $reader"
on_exit sql "DROP OWNED BY $reader; DROP ROLE $reader"
sql <<EOF >/dev/null
BEGIN;
\i test/untidy_site.sql
COMMIT;
SELECT fairshare_grant('$reader', 'read'), fairshare_refresh();
EOF

# Panels that show figures, or rows that these names are not in
nameless='^([$]cluster|[$]partition|Standing|Used in this period|CPU-hours.*|History.*|Heaviest jobs|Effect|Losers|Health)$'

# check_panels NAME: with an account and a user of that name.
check_panels() {
	local dashboard title query
	python3 test/grafana/queries.py dashboards/*.json cluster=c "account=$1" "user=$1" partition=- \
		"what_if=Account=\"$1\" Fairshare=1000; PartitionName=main TRESBillingWeights=\"CPU=1,GRES/gpu=20\"" \
		"from=$(date -u -d '90 days ago' +%FT%TZ)" "to=$(date -u +%FT%TZ)" >"$scratch/queries"
	while IFS=$'\t' read -r dashboard title query; do
		run sql "SET ROLE $reader; SET default_transaction_read_only = on; $query"
		if [ "$status" != 0 ] || [ -z "$out" ] || [[ $out =~ Infinity|NaN ]]; then
			fail "$dashboard, $title: gives finite rows for $1" "$err" "$out"
		elif [[ $title =~ $nameless || $dashboard/$title = 'user/Billing-hours per day' || $out = *"$1"* ]]; then
			pass "$dashboard, $title: shows $1 as it is"
		else
			fail "$dashboard, $title: shows $1 as it is" "$out"
		fi
	done <"$scratch/queries"
}

check_panels "o'brien; --"
check_panels '=1+1'
is "$(cut -f1 "$scratch/queries" | uniq | xargs)" 'account audits site user what-if' 'all five dashboards were run'

is "$(grep -l '"type": "datasource".*"current": {"text": "fairshare", "value": "fairshare"}' dashboards/*.json | wc -l)" 5 \
	'each opens on the provisioned data source'

for name in "o'brien; --" '=1+1'; do
	is "$(sql "SET ROLE $reader; SELECT user_name FROM fairshare_entitlement() WHERE account = :'name' AND user_name IS NOT NULL" -v "name=$name")" \
		"$name" "the entitlement report shows $name as it is"
done

done_testing
