-- Limits and reasons against the counters, reasons and start times of a real Slurm.
BEGIN;
SELECT no_plan();
\i test/queue_recorded.sql

-- With a limit on every association and TRES, all recorded counters can be compared.
CREATE FUNCTION pg_temp.matches_counters(recording text) RETURNS SETOF text LANGUAGE plpgsql AS $body$
DECLARE
    at timestamptz;
BEGIN
    UPDATE fairshare.association SET grp_tres_mins = 'cpu=1,mem=1,node=1,billing=1,gres/gpu=1';
    FOR at IN SELECT DISTINCT as_of FROM pg_temp.recorded_rows('sshare-tres.txt') ORDER BY 1 LOOP
        RETURN NEXT is_empty(format($sql$
            WITH recorded AS (
                SELECT ltrim(c[1]) AS account, c[2] AS user_name, c[3] AS partition, tres,
                       fairshare_tres(c[5], tres) AS used, fairshare_tres(c[6], tres) AS running
                FROM pg_temp.recorded_rows('sshare-tres.txt'), unnest('{cpu,mem,node,billing,gres/gpu}'::text[]) tres
                WHERE as_of = %L AND c[1] <> 'root')
            SELECT r, l FROM recorded r LEFT JOIN fairshare_limits(as_of => %1$L) l
                ON (l.account, coalesce(l.user_name, ''), coalesce(l.partition, ''), l.tres, l.limit_name)
                 = (r.account, r.user_name, r.partition, r.tres, 'GrpTRESMins')
            WHERE (abs(l.used - r.used) <= 1 AND (abs(l.running - r.running) <= 1 OR %L)) IS NOT TRUE
            $sql$, at, EXISTS (SELECT FROM fairshare.qos WHERE usage_factor <> floor(usage_factor))),
            format('GrpTRESRaw, and TRESRunMins where it has no residue, of %s at %s', recording, at));
    END LOOP;
END
$body$;

-- With squeue's reasons hidden, each must be found again. Only a limit on nodes needs Slurm's word.
CREATE FUNCTION pg_temp.matches_reasons(recording text) RETURNS SETOF text LANGUAGE plpgsql AS $body$
DECLARE
    at timestamptz;
BEGIN
    FOR at IN SELECT pg_temp.queue_times() LOOP
        PERFORM pg_temp.load_queue(at);
        UPDATE fairshare.queue SET reason = NULL WHERE reason NOT IN ('AssocGrpNodeLimit', 'JobArrayTaskLimit', 'BeginTime');
        RETURN NEXT bag_eq(
            format('SELECT job_id, reason, limit_name IS NOT NULL FROM fairshare_why_pending(as_of => %L)', at),
            format($$ SELECT c[1] AS job_id, c[7] AS reason, c[7] <> 'BeginTime' FROM pg_temp.recorded_rows('squeue.txt') WHERE as_of = %L $$, at),
            format('reasons of %s at %s', recording, at));
    END LOOP;
END
$body$;

-- No limit may hold a job at the moment before Slurm started it.
CREATE FUNCTION pg_temp.matches_running(recording text) RETURNS text LANGUAGE sql AS $body$
    SELECT is_empty($$
        SELECT j.job_id, w.explanation FROM fairshare.job j, fairshare_why_pending(j.job_id, as_of => j.start_time - interval '1 s') w
        WHERE j.start_time > j.submit_time AND w.limit_name IS NOT NULL$$, format('in %s, the jobs that started fit', recording))
$body$;

-- The lab's scheduler had a turn five seconds after each calculation.
CREATE FUNCTION pg_temp.matches_starts(recording text, jobs text[]) RETURNS text LANGUAGE plpgsql AS $body$
DECLARE
    at constant timestamptz := min(t) FROM pg_temp.queue_times() t;
BEGIN
    PERFORM pg_temp.load_queue(at);
    RETURN bag_eq(
        format($$ SELECT job_id, limit_clears_at FROM fairshare_why_pending(as_of => %L) WHERE isfinite(limit_clears_at) $$, at),
        format($$ SELECT job_id, start_time - interval '5 s' FROM fairshare.job WHERE job_id = ANY (%L) $$, jobs),
        format('in %s, jobs started at the calculation foretold', recording));
END
$body$;

\set recording equal-share
\i test/recording.sql
\set second 2026-06-03T14:00:41Z

SELECT results_eq(
    format($$SELECT account, user_name, tres, limit_value, used, running, headroom
             FROM fairshare_limits('heavy', as_of => %L) WHERE limit_name = 'GrpTRESMins'$$, '2026-06-02T23:35:41Z'),
    $$VALUES ('a_group2', 'heavy', 'billing', 600000::float8, 534260::float8, 0::float8, 65740::float8)$$,
    'the limit of user heavy');
SELECT results_eq(
    format($$SELECT reason, limit_clears_at FROM fairshare_why_pending('38', as_of => %L)$$, :'second'),
    $$VALUES ('AssocGrpBillingMinutes', timestamptz '2026-06-06T02:50:41Z')$$, 'job 38, from accounting alone');
SELECT pg_temp.load_queue(:'second');
SELECT results_eq(
    format($$SELECT reason, limit_clears_at FROM fairshare_why_pending('38', as_of => %L)$$, :'second'),
    $$VALUES ('AssocGrpBillingMinutes', timestamptz '2026-06-06T02:50:41Z')$$, 'job 38, with its squeue');
SELECT is(reason, 'AssocGrpBillingMinutes', 'it is held until the last second')
FROM fairshare_why_pending('38', as_of => '2026-06-06T02:50:40Z');
SELECT matches(reason || ' ' || explanation, '^None .* it fits that limit', 'and no longer')
FROM fairshare_why_pending('38', as_of => '2026-06-06T02:50:41Z');
SELECT is(explanation, 'It is not pending: it started at 2026-06-06 14:35 AEST.', 'newer accounting wins over an old squeue')
FROM fairshare_why_pending('38', as_of => :'as_of');

SELECT pg_temp.matches_reasons(:'recording');
SELECT matches(explanation, '^You hold 3 of 4 GPUs and this job needs 2 ', 'job 106')
FROM fairshare_why_pending('106', as_of => :'as_of');
SELECT is(reason, 'QOSMaxGRESPerUser', 'a feed that has stopped frees nothing')
FROM fairshare_why_pending('106', as_of => timestamptz :'as_of' + '1 year');
SELECT pg_temp.matches_counters(:'recording');

\set recording campus
\i test/recording.sql
SELECT pg_temp.matches_counters(:'recording');

\set recording no-limits
\i test/recording.sql
SELECT pg_temp.matches_counters(:'recording');

\set recording lifecycle
\i test/recording.sql
SELECT pg_temp.matches_counters(:'recording');

\set recording policy-change
\i test/recording.sql
SELECT pg_temp.matches_counters(:'recording');

\set recording weekly-reset
\i test/recording.sql
SELECT pg_temp.matches_counters(:'recording');

\set recording ../queue-recordings/association-limits
\i test/recording.sql
SELECT pg_temp.matches_reasons(:'recording');
SELECT pg_temp.matches_starts(:'recording', '{15,18}');
SELECT results_eq(
    $$SELECT job_id, limit_name, freed_by_job, limit_clears_at FROM fairshare_why_pending(as_of => '2026-09-07T08:40Z')
      WHERE job_id IN ('16', '17', '19', '20', '24') ORDER BY job_id$$,
    $$VALUES ('16', 'GrpTRESMins', NULL, timestamptz 'infinity'), ('17', 'GrpTRES', '3', NULL), ('19', 'GrpJobs', '5', NULL),
             ('20', 'MaxJobs', '6', NULL), ('24', 'ArrayTaskThrottle', '24_0', NULL)$$,
    'what frees each job');
SELECT pg_temp.matches_counters(:'recording');

\set recording ../queue-recordings/qos-limits
\i test/recording.sql
SELECT pg_temp.matches_reasons(:'recording');
SELECT pg_temp.matches_starts(:'recording', '{12,13,19}');
SELECT bag_eq(
    $$SELECT f.as_of, l.qos, l.limit_name, CASE l.limit_name WHEN 'GrpTRESRunMins' THEN l.running ELSE l.used END
      FROM recorded_file f, fairshare_limits(as_of => f.as_of) l WHERE f.name = 'qos-counters.txt' AND l.limit_name LIKE 'Grp%'$$,
    $$SELECT f.as_of, substring(line FROM '^QOS=(\w+)'), m[1] AS limit_name, m[2]::float8
      FROM recorded_file f, string_to_table(convert_from(f.data, 'UTF8'), E'\n') line,
           regexp_matches(line, ' (GrpTRES\w*|GrpJobs)=(?:\S*=)?\d+\((\d+)\)', 'g') m
      WHERE f.name = 'qos-counters.txt'$$,
    'each QOS''s own counters');

\set recording ../queue-recordings/unsafe-limits
\i test/recording.sql
SELECT pg_temp.matches_reasons(:'recording');
SELECT pg_temp.matches_starts(:'recording', '{4,5}');
SELECT pg_temp.matches_counters(:'recording');

\set recording ../queue-recordings/later-rules
\i test/recording.sql
SELECT pg_temp.matches_reasons(:'recording');
SELECT pg_temp.matches_running(:'recording');
SELECT bag_eq(
    format($$SELECT qos, limit_name, tres, limit_value FROM fairshare_limits('ana', as_of => %L)
             WHERE qos IN ('quarter', 'tenth', 'memory')$$, :'as_of'),
    $$VALUES ('quarter', 'MaxTRESPerUser', 'cpu', 1024::float8), ('quarter', 'GrpTRESRunMins', 'cpu', 4096),
             ('quarter', 'GrpJobs', NULL, 50), ('tenth', 'MaxTRES', 'cpu', 204), ('memory', 'GrpTRES', 'mem', 320000)$$,
    'relative limits are those in the recorded qos-counters.txt');

\set recording ../queue-recordings/job-limits
\i test/recording.sql
SELECT pg_temp.matches_reasons(:'recording');
SELECT pg_temp.matches_running(:'recording');
SELECT bag_eq(
    format($$SELECT qos, limit_name, used FROM fairshare_limits(as_of => %L)
             WHERE qos IS NOT NULL AND limit_name IN ('GrpSubmitJobs', 'GrpJobsAccrue')$$, :'as_of'),
    $$SELECT substring(line FROM '^QOS=(\w+)'), m[1] AS limit_name, m[2]::float8
      FROM recorded_file f, string_to_table(convert_from(f.data, 'UTF8'), E'\n') line,
           regexp_matches(line, ' (GrpSubmitJobs|GrpJobsAccrue)=\d+\((\d+)\)', 'g') m
      WHERE f.name = 'qos-counters.txt'$$,
    'the counts of submitted and of accruing jobs');
SELECT bag_eq(
    format($$SELECT job_id FROM fairshare_why_pending(as_of => %L) WHERE explanation LIKE '%%gains no age%%'$$, :'as_of'),
    $$SELECT job_id FROM fairshare.queue WHERE accrue_time IS NULL AND job_id <> '18'$$,
    'the jobs that a limit keeps from accruing, but for array 18, whose one accruing task squeue does not show');
SELECT count(*) AS loaded
FROM recorded_file f, fairshare_load(convert_to(replace(convert_from(f.data, 'UTF8'), '''lab''', 'dump'), 'UTF8'), 'dump', 'UTC', f.as_of)
WHERE f.name = 'sacctmgr-dump.cfg' \gset
SELECT bag_eq(
    format($$SELECT account, user_name, limit_name, tres, limit_value FROM fairshare_limits(as_of => %L, cluster => 'dump')$$, :'as_of'),
    format($$SELECT account, user_name, limit_name, tres, limit_value FROM fairshare_limits(as_of => %L, cluster => 'lab')
             WHERE qos IS NULL AND account IS NOT NULL$$, :'as_of'),
    'users inherit from a dump what sacctmgr shows for them');

SELECT * FROM finish();
ROLLBACK;
