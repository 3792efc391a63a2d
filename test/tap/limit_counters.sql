-- The counters that follow a replay's starts and ends, against sums over its result.
BEGIN;
SELECT no_plan();
SET LOCAL client_min_messages = error;
\i test/queue_site.sql

-- The machine has room for all, so only a limit makes a job wait. Jobs end by their time limits.
SELECT setseed(0.5) \gset
SELECT count(pg_temp.run(n::text, (ARRAY['ana', 'bo', 'cy'])[1 + n % 3], format('cpu=%s,node=1', 1 + floor(random() * 8)),
                         interval '2 days' + floor(random() * 20000) * interval '1 s', minutes * interval '1 min',
                         ceil(least(random() * 1.2, 1) * minutes * 60) * interval '1 s')) AS runs
FROM (SELECT n, 10 + floor(random() * 50) AS minutes FROM generate_series(1, 150) n) j \gset

-- For each start: what the jobs that were running then held, the job itself included.
CREATE FUNCTION pg_temp.at_starts(what_if text)
RETURNS TABLE (account text, waited boolean, jobs bigint, cpus float8, minutes float8) LANGUAGE sql AS $$
    WITH run AS MATERIALIZED (
        SELECT r.*, fairshare_tres(j.alloc_tres, 'cpu') AS cpus, r.start_time + j.time_limit AS deadline
        FROM fairshare_replay(what_if, '2026-03-02T00:00Z', '2026-03-04T00:00Z') r JOIN fairshare.job j USING (job_id))
    SELECT a.account, a.start_time > a.eligible_time + '2 min', count(*), sum(b.cpus),
           floor(sum(b.cpus * extract(epoch FROM b.deadline - greatest(b.start_time, date_bin('5 min', a.start_time, '2026-01-01T00:00Z')))) / 60)
    FROM run a JOIN run b ON b.account = a.account AND b.start_time <= a.start_time AND b.end_time > a.start_time
    GROUP BY a.job_id, a.account, a.start_time, a.eligible_time
$$;

SELECT results_eq($$SELECT count(*), bool_or(waited) FROM pg_temp.at_starts('')$$, $$VALUES (150::bigint, false)$$, 'without limits, no job waits');
SELECT results_eq($$SELECT count(*), max(jobs) FROM pg_temp.at_starts('QOS=normal MaxJobsPerAccount=3')$$,
    $$VALUES (150::bigint, 3::bigint)$$, 'a limit on jobs is reached and never passed, and all jobs start');
SELECT results_eq($$SELECT count(*), max(cpus) FROM pg_temp.at_starts('Account=bio GrpTRES=cpu=10; QOS=normal LimitFactor=2') WHERE account = 'bio'$$,
    $$VALUES (100::bigint, 20::float8)$$, 'so is one on CPUs');
SELECT results_eq($$SELECT count(*), max(minutes) BETWEEN 590 AND 600 FROM pg_temp.at_starts('QOS=normal MaxTRESRunMinsPA=cpu=600')$$,
    $$VALUES (150::bigint, true)$$, 'and one on the minutes that running jobs have left');

SELECT * FROM finish();
ROLLBACK;
