#!/usr/bin/env bash
# The answers are the same in any schema, encoding, collation and session, and without a superuser.
. test/lib.sh

recording=test/recordings/campus
as_of=$(recording_time campus)

# answers SCHEMA: loads a site in local time and prints what every feature says of it. The results
# are computed under the session's settings, and only then printed under fixed ones.
answers() {
	local s=$1 view queries=() number
	fairshare load --cluster lab --time-zone Europe/Zurich --as-of "$as_of" \
		$recording/{slurm.conf,scontrol-config.txt,scontrol-partitions.txt,qos.txt,assoc.txt,sacct.txt} \
		$recording/at/20261029T071243Z/{squeue,sshare}.txt >/dev/null
	sql "SELECT $s.fairshare_reset_usage('depta', 'u08', '2026-10-28T12:00Z'); SELECT $s.fairshare_refresh('$as_of');
		CREATE TABLE public.own_jobs AS SELECT account, user_name, start_time, end_time, alloc_tres FROM fairshare.job" >/dev/null
	queries=(
		"$s.fairshare_rank('$as_of') WITH ORDINALITY"
		"$s.fairshare_rank('$as_of', what_if => 'PriorityUsageResetPeriod=WEEKLY; QOS=high UsageFactor=3 Since=2026-10-26')"
		"$s.fairshare_rank('$as_of', jobs => 'public.own_jobs')"
		"(SELECT $s.fairshare_decayed_usage($s.fairshare_billing(alloc_tres, 'CPU=1.5', ''), start_time, end_time, '$as_of', '7 days')
			FROM public.own_jobs)"
		"$s.fairshare_explain('u05', as_of => '$as_of')"
		"$s.fairshare_history('2026-10-21T00:00Z', '$as_of', '24 hours', 'depta')"
		"$s.fairshare_forecast('u05', step => '24 hours', horizon => '240 hours', as_of => '$as_of')"
		"$s.fairshare_compare('PriorityDecayHalfLife=1-0', as_of => '$as_of')"
		"$s.fairshare_job_usage('u05', as_of => '$as_of')"
		"$s.fairshare_priority(as_of => '$as_of')"
		"$s.fairshare_limits('u05', as_of => '$as_of')"
		"(SELECT w.reason FROM fairshare.queue q, $s.fairshare_why_pending(q.job_id, as_of => '$as_of') w)"
		"$s.fairshare_entitlement('2026-10-21T00:00Z', '$as_of')"
		fairshare.standing
	)
	# Some views look at the clock, so only their sizes can be compared.
	for view in $(sql "SELECT viewname FROM pg_views WHERE schemaname = 'fairshare' ORDER BY viewname COLLATE \"C\""); do
		queries+=("(SELECT '$view' AS view, count(v::text) > 0 AS has_rows FROM fairshare.$view v)")
	done
	{
		for number in "${!queries[@]}"; do
			echo "CREATE TEMP TABLE answer$number AS SELECT * FROM ${queries[number]} q;"
		done
		echo "SET DateStyle = ISO; SET IntervalStyle = postgres; SET TimeZone = UTC; SET extra_float_digits = 1;"
		for number in "${!queries[@]}"; do
			echo "SELECT $number, a FROM answer$number a ORDER BY a::text COLLATE \"C\";"
		done
	} | PGCLIENTENCODING=UTF8 sql
	fairshare show --as-of "$as_of" --csv | wc -l
}

# same NAME [SCHEMA]
same() {
	run answers "${2:-public}"
	is "$(diff <(echo "$expected") <(echo "$out") | head -n20)$(grep -A3 ERROR <<<"$err" || true)" '' "$1"
}

expected=$(answers public)
ok 'there are answers to compare' test "$(wc -l <<<"$expected")" -gt 300

empty_database
sql 'CREATE SCHEMA "Slurm Tools"; CREATE EXTENSION fairshare SCHEMA "Slurm Tools"'
PGOPTIONS='-c search_path=' same 'in a schema that needs quotes, with a bare search_path' '"Slurm Tools"'

empty_database
sql 'CREATE SCHEMA fairshare; CREATE EXTENSION fairshare SCHEMA fairshare'
same 'in schema fairshare' fairshare
ok 'it can be dropped and created again' sql 'DROP EXTENSION fairshare; CREATE EXTENSION fairshare SCHEMA fairshare'

new_database --template=template0 --locale=C --encoding=LATIN1
PGOPTIONS='-c DateStyle=German,DMY -c IntervalStyle=sql_standard -c TimeZone=Asia/Kathmandu -c extra_float_digits=-3' \
	same 'in LATIN1, with German dates in Kathmandu'

new_database --template=template0 --locale=C --encoding=SQL_ASCII
PGOPTIONS='-c DateStyle=SQL,MDY -c IntervalStyle=iso_8601 -c TimeZone=Asia/Kolkata -c bytea_output=escape
	-c standard_conforming_strings=off -c escape_string_warning=off' same 'in SQL_ASCII, with American dates in Kolkata'

# In this collation digits count as numbers, and punctuation not at all.
if empty_database --template=template0 --locale-provider=icu --icu-locale=da-u-kn-ka-shifted 2>/dev/null; then
	sql 'CREATE EXTENSION fairshare'
	same 'under a Danish collation'
else
	skip 'this server has no ICU databases'
fi

loader=environments_$$
sql "CREATE ROLE $loader LOGIN"
empty_database --owner="$loader"
on_exit sql "DROP OWNED BY $loader; ALTER DATABASE $PGDATABASE OWNER TO postgres; DROP ROLE $loader"
sql "CREATE EXTENSION fairshare; SELECT fairshare_grant('$loader', 'load')" >/dev/null
PGUSER=$loader same 'as a role that may load, and is no superuser'

done_testing
