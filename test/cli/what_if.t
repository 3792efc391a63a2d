#!/usr/bin/env bash
# What-ifs over several clusters and own tables, and their warnings, which pgTAP cannot see.
. test/lib.sh

sql <<'EOF'
CREATE TABLE runs AS
SELECT *, timestamptz '2026-01-01Z' AS start_time, timestamptz '2026-01-01 00:01:40Z' AS end_time, 1 AS billing, 2 AS usage_factor,
       'cpu=1,gres/gpu=1' AS alloc_tres
FROM (VALUES ('east', 'bio', 'ana', 'high'), ('west', 'chem', 'bo', 'low')) t (cluster, account, user_name, qos);
EOF

ranked() {
	run sql "SELECT string_agg($1::text, ' ') FROM fairshare_rank('2026-02-01Z', jobs => 'runs', what_if => '$2') WHERE depth = 1"
}

ranked raw_shares 'Account=bio Fairshare=3; Account=chem Fairshare=4'
is "$out" '3 4' 'a change applies in the clusters that have its name'
ranked raw_shares 'Account=chem Fairshare=4; Account=physics Fairshare=3'
like "$err" 'unknown account "physics"' 'an account that none has is an error'
ranked raw_shares 'QOS=urgent UsageFactor=3'
like "$err" 'unknown QOS "urgent"' 'and so is such a QOS'
ranked raw_usage 'PriorityDecayHalfLife=0; QOS=high UsageFactor=3'
is "$out" '300 200' "a what-if's UsageFactor wins over the table's, for its QOS"

for idle in 'Account=bio Fairshare=3 Until=2026-01-15' 'PriorityFlags+=NO_FAIR_TREE Until=2026-01-15' \
	'Since=2026-01-15' PriorityUsageResetPeriod=NOW AccountingStorageEnforce=none TRESBillingWeights=GRES/gpus=2; do
	ranked raw_usage "$idle"
	like "$err" 'WARNING: .* has no effect' "$idle gets a warning"
done
ranked raw_usage 'PriorityDecayHalfLife=1-0 TRESBillingWeights=GRES/gpu=2 Until=2026-01-15'
is "$err" '' 'a half-life and weights of the past get none'
run sql "SELECT FROM fairshare_attach('east', 'runs');
         SELECT FROM fairshare_history('2026-01-01Z', '2026-02-01Z', what_if => 'Account=bio Fairshare=3 Until=2026-01-15')"
is "$status $err" '0 ' 'nor do shares that hold for part of a history'

sql "UPDATE runs SET billing = -1"
ranked raw_usage ''
like "$err" 'CONTEXT:  reading the jobs in runs$' 'a bad row is reported with its table, not with our query'

done_testing
