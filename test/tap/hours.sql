-- fairshare.monthly, its agreement with the other totals, and what an account got while it waited.
BEGIN;
SELECT no_plan();
SET LOCAL TimeZone = 'Europe/Zurich';
INSERT INTO fairshare.cluster (name, time_zone) VALUES ('c', 'Europe/Zurich');
INSERT INTO fairshare.association (cluster, account, user_name, parent_account, valid_from, valid_until)
VALUES ('c', 'root', NULL, NULL, '2025-01-01', 'infinity'), ('c', 'a', NULL, 'root', '2025-01-01', 'infinity'),
    ('c', 'b', NULL, 'root', '2025-01-01', 'infinity'), ('c', 'gone', NULL, 'root', '2025-01-01', '2025-05-01'),
    ('c', 'lab', NULL, 'a', '2025-01-01', '2025-04-11'), ('c', 'lab', NULL, 'b', '2025-04-11', 'infinity'),
    ('c', 'lab', 'ana', NULL, '2025-01-01', 'infinity'), ('c', 'a', 'al', NULL, '2025-01-01', 'infinity'),
    ('c', 'b', 'bo', NULL, '2025-01-01', 'infinity'), ('c', 'gone', 'gus', NULL, '2025-01-01', '2025-05-01');
INSERT INTO fairshare.qos (cluster, name, usage_factor, valid_from, valid_until)
VALUES ('c', 'high', 2, '2025-01-01', '2025-03-15'), ('c', 'high', 3, '2025-03-15', 'infinity');

INSERT INTO fairshare.job (job_id, account, user_name, partition, qos, start_time, end_time, alloc_tres)
VALUES ('1', 'lab', 'ana', 'cpu', 'normal', '2025-03-31', '2025-04-13', 'cpu=1');
SELECT results_eq('SELECT month::text, level_1, level_2, cpu_hours FROM fairshare.monthly ORDER BY 1, 2',
    $$VALUES ('2025-03-01', 'a', 'lab', 24::float8), ('2025-04-01', 'a', 'lab', 240), ('2025-04-01', 'b', 'lab', 48)$$,
    'a run is split between months, and between the departments that its lab was in');
SELECT results_eq($$SELECT account, parent_account, cpu_hours, runs FROM fairshare_entitlement('2025-01-01', '2026-01-01') WHERE user_name IS NULL AND depth > 0 ORDER BY 1$$,
    $$VALUES ('a', 'root', 264::float8, 1::bigint), ('b', 'root', 48, 0), ('lab', 'b', 312, 1)$$, 'the report leaves its past with the old department');

SELECT setseed(0.4);
INSERT INTO fairshare.job (job_id, account, user_name, partition, qos, submit_time, start_time, end_time, alloc_tres)
SELECT n, ('{lab,a,b,gone,b}'::text[])[n % 5 + 1], ('{ana,al,bo,gus,stranger}'::text[])[n % 5 + 1], 'p' || n % 2, ('{normal,high,high}'::text[])[n % 3 + 1],
    start - wait, start, start + length, format('cpu=%s,gres/gpu=%s', n % 7 + 1, n % 4)
FROM (SELECT n, timestamptz '2025-02-01' + round(random() * 2000) * interval '1 hour', round(random() ^ 3 * 300) * interval '1 hour',
          round(random() ^ 2 * 30) * interval '1 hour' FROM generate_series(2, 150) n) j (n, start, length, wait)
WHERE n % 5 <> 3 OR start + length < '2025-05-01';

CREATE TEMP VIEW months AS
SELECT month, level_1, sum(billing_hours)::real AS billing, sum(cpu_hours)::real AS cpu, sum(gpu_hours)::real AS gpu FROM fairshare.monthly GROUP BY 1, 2;
CREATE FUNCTION pg_temp.totals_agree(source text) RETURNS SETOF text LANGUAGE sql AS $f$
    SELECT bag_eq('TABLE months', $$SELECT m::date, account, billing_hours::real, cpu_hours::real, gpu_hours::real
        FROM generate_series(timestamptz '2025-01-01', '2025-06-01', '1 month') m, fairshare_entitlement(m, m + '1 month')
        WHERE depth = 1 AND cpu_hours > 0$$, source || ': the months agree with the report')
    UNION ALL
    SELECT bag_eq('TABLE months', $$SELECT date_trunc('month', day)::date, account, sum(billing_hours)::real b, sum(cpu_hours)::real c, sum(gpu_hours)::real
        FROM fairshare.daily WHERE account IN ('a', 'b', 'gone') AND user_name IS NULL AND cpu_hours > 0 GROUP BY 1, 2$$, source || ': and with the days')
    UNION ALL
    SELECT bag_eq(format(total, 'monthly'), format(total, 'job_charge'), source || ': and with the runs, though a price changed while they ran')
    FROM (VALUES ('SELECT user_name, partition, qos, sum(billing_hours)::real b, sum(cpu_hours)::real FROM fairshare.%s GROUP BY 1, 2, 3')) t (total)
$f$;
SELECT pg_temp.totals_agree('loaded');

-- The same hour by hour
CREATE TEMP VIEW by_hand AS
WITH hour AS (
    SELECT h, CASE WHEN j.account <> 'lab' THEN j.account WHEN h < '2025-04-11' THEN 'a' ELSE 'b' END AS account, bool_or(h < start_time) AS waits,
        coalesce(sum(fairshare_tres(alloc_tres, 'cpu') * CASE qos WHEN 'high' THEN 3 ELSE 1 END) FILTER (WHERE h >= start_time), 0) AS billed
    FROM fairshare.job j, generate_series(submit_time, end_time - interval '1 hour', '1 hour') h
    WHERE h >= '2025-04-01' AND h < '2025-04-21' GROUP BY 1, 2
)
SELECT account, (count(*) / 480.0)::real AS part, sum(billed)::real AS got, (sum(billed) / sum(everyone))::real AS share
FROM (SELECT *, sum(billed) OVER (PARTITION BY h) AS everyone FROM hour) h WHERE waits GROUP BY 1;
SELECT bag_eq($$SELECT account, waiting_part::real, billing_hours_while_waiting::real, share_while_waiting::real
    FROM fairshare_entitlement('2025-04-01', '2025-04-21') WHERE depth = 1$$, 'TABLE by_hand', 'what each account got while it waited');

CREATE TABLE site_job AS TABLE fairshare.job;
SELECT fairshare_attach('c', 'site_job');
SELECT pg_temp.totals_agree('attached');
SELECT fairshare_attach('c', NULL);

-- For ten hours "a" runs alone while "b" waits; for ten more it runs and "b" asks for nothing.
INSERT INTO fairshare.job (job_id, account, user_name, submit_time, eligible_time, start_time, end_time, alloc_tres)
VALUES ('901', 'a', 'al', '2025-09-01', NULL, '2025-09-01', '2025-09-01 20:00', 'cpu=10'),
    ('902', 'b', 'bo', '2025-08-01', '2025-09-01', NULL, '2025-09-01 10:00', NULL), ('903', 'b', 'bo', '2025-08-01', NULL, NULL, NULL, NULL);
SELECT results_eq($$SELECT account, waiting_part, share_while_waiting, denied_hours, unused_hours
        FROM fairshare_entitlement('2025-09-01', '2025-09-01 20:00') WHERE depth = 1$$,
    $$VALUES ('a', 0::float8, NULL::float8, 0::float8, 0::float8), ('b', 0.5, 0, 50, 50)$$, 'hours denied are told from hours unused; a held job does not wait');
UPDATE fairshare.job SET eligible_time = '2025-09-01' WHERE job_id = '903';
SELECT is((SELECT waiting_part FROM fairshare_entitlement('2025-09-01', '2025-09-02 16:00') WHERE user_name = 'bo'), 0.5::float8,
    'a job that is still pending waits as far as the data reaches');
SELECT is((SELECT sum(num_nonnulls(cpu_hours, gpu_hours, runs, median_wait, waiting_part, unused_hours))
    FROM fairshare_entitlement('2025-01-01', '2026-01-01', what_if => 'PriorityDecayHalfLife=14-0')), 0::bigint, 'a what-if shows no recorded waits or hours');

UPDATE fairshare.job SET alloc_tres = 'billing=10' WHERE job_id = '901';
SELECT results_eq($$SELECT billing_hours, cpu_hours, gpu_hours FROM fairshare.monthly WHERE month = '2025-09-01'
    UNION ALL SELECT billing_hours, cpu_hours, gpu_hours FROM fairshare_entitlement('2025-09-01', '2025-10-01') WHERE depth = 0
    UNION ALL SELECT billing_hours, cpu_hours, gpu_hours FROM fairshare.job_charge WHERE job_id = '901'$$,
    'SELECT 200::float8, NULL::float8 c, NULL::float8 g FROM generate_series(1, 3)', 'a billing rate alone tells no CPU-hours');

CREATE ROLE stranger;
SELECT fairshare_grant('stranger', 'own');
SET ROLE stranger;
SELECT is((SELECT array_agg(DISTINCT user_name) FROM fairshare.monthly), '{stranger}', 'an own role sees only its months');
RESET ROLE;

SELECT fairshare_purge('2025-03-20');
SELECT is((SELECT min(month) FROM fairshare.monthly), '2025-04-01', 'the months begin after a purge');
SELECT throws_like($$SELECT fairshare_entitlement('2025-01-01', '2026-01-01')$$, '%before 2025-03-20%is not known', 'a report on purged time is refused');
SELECT lives_ok($$SELECT fairshare_entitlement(until => '2026-01-01')$$, 'and by default begins at the purge');

SELECT * FROM finish();
ROLLBACK;
