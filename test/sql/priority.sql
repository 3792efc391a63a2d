-- The examples of docs/priority.md.
BEGIN;
SET LOCAL TimeZone = 'UTC';
SET LOCAL DateStyle = 'ISO';

\set recording ../queue-recordings/priority
\i test/recording.sql
SELECT count(fairshare_load(data, 'lab', NULL, as_of)) AS files
FROM recorded_file WHERE name IN ('squeue.txt', 'sprio.txt') AND as_of = :'as_of' \gset

SELECT term, round(points) AS points, round(versus_points) AS versus_points, round(lead) AS lead
FROM fairshare_versus('7', '4', '2026-09-07 09:00');

SELECT job_id, user_name, priority, round(age) AS age, fairshare, round(job_size) AS job_size, qos
FROM fairshare_priority('2026-09-07 09:00') WHERE partition = 'cpu' LIMIT 4;

SELECT job_id, old.position AS old, new.position AS new
FROM fairshare_priority('2026-09-07 09:00') old
JOIN fairshare_priority('2026-09-07 09:00', what_if => 'PriorityWeightJobSize=0') new USING (job_id, partition)
WHERE partition = 'cpu' AND old.position <> new.position ORDER BY new.position;

\pset format unaligned
SELECT explanation FROM fairshare_why_pending('7', as_of => '2026-09-07 09:00');
\pset format aligned

\set recording equal-share
\i test/recording.sql

SELECT account, qos, limit_name, tres, limit_value, used, running, headroom
FROM fairshare_limits('heavy', as_of => '2026-06-03 14:00:41');

SELECT reason, limit_clears_at FROM fairshare_why_pending(38, as_of => '2026-06-03 14:00:41');

\pset format unaligned
SELECT explanation FROM fairshare_why_pending('38', as_of => '2026-06-03 14:00:41');
SELECT explanation FROM fairshare_why_pending('106', as_of => '2026-06-06 14:00:41');
ROLLBACK;
