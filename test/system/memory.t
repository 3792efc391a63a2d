#!/usr/bin/env bash
# Calls do not make a connection's memory grow. slurmdbd.t has the functions that need MariaDB's tables.
. test/lib.sh
. test/system/memory.sh

calls=10000 as_of=2026-03-03T00:00:00Z

new_server "${with_pg_cron[@]}"
sql "CREATE EXTENSION fairshare; CREATE EXTENSION pg_cron; CREATE ROLE reader;
	CREATE TABLE export (data) AS SELECT 'JobID|User|Account|Start|End|AllocTRES
1|ana|bio|1772400000|1772403600|cpu=2
2|cy|chem|1772400000|1772407200|cpu=4
3|cy|chem|1772490000|Unknown|cpu=1
'::bytea"
load() { fairshare load --cluster lab --time-zone UTC --as-of $as_of - >/dev/null; }
sql "SELECT convert_from(data, 'UTF8') FROM export" | load
printf '%s\n' ClusterName=lab PriorityWeightFairshare=1000 AccountingStorageEnforce=limits | load
printf '%s\n' 'Account|User|ParentName|Share|GrpTRESMins' 'bio||root|2|' 'bio|ana||1|' 'chem||root|1|cpu=900' 'chem|cy||1|' | load
printf '%s\n' 'JOBID|ACCOUNT|USER|STATE|REASON|TIME_LIMIT|TRES_ALLOC' '4|bio|ana|PENDING|Priority|60|cpu=1' '5|chem|cy|PENDING|Priority|600|cpu=8' | load
printf '%s\n' 'Account|User|RawShares|RawUsage' 'root|||7000' ' bio||2|7000' '  bio|ana|1|7000' | load
sql 'CREATE TABLE own_jobs AS SELECT account, user_name, start_time, end_time, alloc_tres FROM fairshare.job'

# reads CALLS FROM_ITEM CALLS_IN_ONE_TRANSACTION. For each write, PostgreSQL itself keeps a few bytes
# until the transaction ends.
reads() {
	steady "$1" "$2"
	steady "$3" "$2" BEGIN
}

reads "$calls" "fairshare_rank('$as_of')" "$calls"
reads "$calls" "fairshare_billing('cpu=2,mem=1G', 'CPU=1,Mem=1G', '') billing, fairshare_tres('cpu=2', 'cpu') tres,
	fairshare_level_fs(1, 2, 3, 4) level, fairshare_classic_factor(0.5, 0.5) factor,
	(SELECT fairshare_decayed_usage(1, start_time, end_time, '$as_of', '7 days') FROM own_jobs) usage" "$calls"
for call in \
	"fairshare_rank('$as_of', what_if => 'PriorityDecayHalfLife=1-0', jobs => 'own_jobs')" \
	"fairshare_explain('ana', versus => 'cy', as_of => '$as_of')" \
	"fairshare_history('2026-03-02', '$as_of')" \
	"fairshare_forecast('ana', horizon => '2 days', as_of => '$as_of')" \
	"fairshare_compare('PriorityDecayHalfLife=1-0', as_of => '$as_of')" \
	"fairshare_job_usage('cy', as_of => '$as_of')" \
	"fairshare_priority(as_of => '$as_of')" \
	"fairshare_limits('cy', as_of => '$as_of')" \
	"fairshare_why_pending('5', as_of => '$as_of')" \
	"fairshare_entitlement(until => '$as_of')"; do
	reads "$calls" "$call" 500
done

for call in \
	"fairshare_rate('cpu=2', as_of => '$as_of')" \
	"fairshare_change('ana', as_of => '$as_of')" \
	"fairshare_job_rank()" \
	"fairshare_versus('4', '5', as_of => '$as_of')" \
	"fairshare_commands('Account=bio Fairshare=3')" \
	"fairshare_replay()" \
	"fairshare_impact('PriorityWeightAge=1')" \
	"fairshare_start(as_of => '$as_of')"; do
	reads 500 "$call" 500
done

steady "$calls" "fairshare_load((TABLE export), 'lab', as_of => '$as_of')"
sql <<'SQL'
CREATE FUNCTION load_chunks() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    chunks CURSOR FOR TABLE export;
BEGIN
    OPEN chunks;
    RETURN (fairshare.load_chunks(chunks)).records;
END
$$
SQL
steady "$slow_calls" 'load_chunks()'
steady "$slow_calls" "fairshare_reset_usage('bio', at => '$as_of')"
steady "$slow_calls" "fairshare_adopt()"
steady "$slow_calls" "fairshare_attach('lab')"
steady "$slow_calls" "fairshare_purge('2026-03-01')"
steady "$slow_calls" "fairshare_rename_user((SELECT user_name FROM fairshare.job WHERE job_id = '1'))"
steady "$slow_calls" "fairshare_schedule('0 3 29 2 *')"
steady "$slow_calls" "fairshare_grant('reader', 'read')"
steady "$slow_calls" "fairshare_keep_roles()"
sql 'SELECT fairshare_keep_roles(NULL)' >/dev/null
for view in $(sql "SELECT viewname FROM pg_views WHERE viewname ~ '^(audit_.*|standing|health|daily|monthly|tree|job_charge|monthly)$'"); do
	steady 60 "fairshare.$view"
done

# We do not free what PostgreSQL's caches keep for the temporary tables of a concurrent REFRESH.
steady "$slow_calls" "fairshare.repack() repack, fairshare.next_standing() standing, fairshare.extend_daily('$as_of', 'lab') days"
bare=$(growth 60 'REFRESH MATERIALIZED VIEW CONCURRENTLY fairshare.stored_standing')
bytes=$(growth "$slow_calls" "SELECT fairshare_refresh('$as_of')")
ok "each of $slow_calls calls of fairshare_refresh keeps $((bytes / slow_calls)) bytes, and a bare REFRESH $((bare / 60))" \
	test ! -s "$scratch/errors" -a $((bytes / slow_calls)) -le $((bare * 5 / 4 / 60))

bytes=$(growth 2000 "SELECT * FROM fairshare_rank('$as_of', what_if => 'Account=nobody Fairshare=1')")
ok 'calls that fail leave nothing behind either' test -s "$scratch/errors" -a "$bytes" -le $((8 * 2000))

new_database
load_busy busy
steady "$slow_calls" "fairshare_tune('wait', until => '2026-04-14 12:00Z', replays => 8)"

missing=
for function in $(sql "SELECT DISTINCT proname FROM pg_proc WHERE proname LIKE 'fairshare\\_%'"); do
	grep -q "$function(" "$0" test/system/slurmdbd.t || missing+=" $function"
done
is "$missing" '' 'every public function was called'

done_testing
