#!/usr/bin/env bash
# fairshare health, as Nagios and Prometheus read it.
. test/lib.sh

load_recording campus
run fairshare health
like "$status $out" '^1 FAIRSHARE WARNING - lab: The data is stale[^|]* \| errors=0 warnings=1' 'a dead feed is a warning'
run fairshare health --prometheus
like "$status $out" '^1 .*fairshare_health_status 1.*severity="warning",topic="stale data"\} 1.*data_age_seconds\{cluster="lab"\} [0-9]{6}' \
	'for Prometheus too'

sql 'UPDATE fairshare.cluster SET data_through = now(); UPDATE fairshare.job SET end_time = start_time WHERE end_time IS NULL;
	SELECT fairshare_refresh()' >/dev/null
run fairshare health
is "$status ${out%%$'\n'*}" '0 FAIRSHARE OK - nothing is broken or stale | errors=0 warnings=0' 'a live one is ok'
run fairshare health --cluster lba
like "$status $err" '^2 .*"lba"' 'a misspelt cluster is not'
sql "CREATE ROLE health_researcher LOGIN; SELECT fairshare_grant('health_researcher', 'own')" >/dev/null
PGUSER=health_researcher run fairshare health
like "$err" 'needs "read" access' 'a researcher is told who may ask'
sql 'DROP OWNED BY health_researcher; DROP ROLE health_researcher'

sql "CREATE TABLE runs AS SELECT account, user_name, start_time, end_time, alloc_tres FROM fairshare.job;
	SELECT fairshare_attach(E'a|\"b\\\\\\n', 'runs'); ALTER TABLE runs DROP COLUMN start_time" >/dev/null
run fairshare health
like "$status $out" '^2 FAIRSHARE CRITICAL' 'a broken table is an error'
is "$(tr -cd '|' <<<"$out")" '|' 'no name can pass for performance data'
run fairshare health --prometheus
is "$(grep -vE '^(# |fairshare_[a-z_]+(\{([a-z]+="([^"\\]|\\["\\])*",?)+\})? -?[0-9]+$)' <<<"$out" || true)" '' 'or break a metric'
is "$(grep -v '^#' <<<"$out" | sed 's/ [^ ]*$//' | sort | uniq -d)" '' 'no series stands twice'

done_testing
