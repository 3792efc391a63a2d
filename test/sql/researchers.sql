-- The examples of docs/researchers.md.
BEGIN;
\set recording campus
\i test/recording.sql
SET DateStyle = ISO;
SET TimeZone = :'time_zone';
\pset footer off

SELECT coalesce(user_name, account) AS level, round(norm_shares::numeric, 3) AS share,
       round(effective_usage::numeric, 3) AS usage, place, sibling_count, users_ahead
FROM fairshare_explain('u01', 'depta_lab0', as_of => :'as_of');

SELECT regexp_split_to_table(explanation, '(?<=\.) ') AS explanation
FROM fairshare_explain('u02', versus => 'u10', as_of => :'as_of') WHERE separates;

SELECT at::date, round(raw_usage / 3600) AS billing_hours, round(fairshare::numeric, 3) AS factor, rank
FROM fairshare_history(:'as_of'::timestamptz - interval '12 days', :'as_of', '3 days', user_name => 'u08');

SELECT cause, places, regexp_split_to_table(explanation, '(?<=\.) ') AS explanation
FROM fairshare_change('u01', 'depta_lab0', as_of => :'as_of') WHERE places <> 0;

SELECT job_id, partition, qos, rate, usage_factor, round(charged / 3600) AS charged, round(remains / 3600) AS remains
FROM fairshare_job_usage('u08', as_of => :'as_of') ORDER BY remains DESC LIMIT 3;

SELECT at::date, stop.rank AS if_i_stop, run.rank AS if_i_run_it
FROM fairshare_forecast('u04', horizon => '28 days', step => '7 days', as_of => :'as_of') stop
JOIN fairshare_forecast('u04', horizon => '28 days', step => '7 days', as_of => :'as_of',
                        planned_billing => 64, planned_time => '2 days') run USING (at);

ROLLBACK;
