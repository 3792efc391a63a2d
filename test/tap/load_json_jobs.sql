-- sacct --json, and slurmrestd's jobs.
BEGIN;
SELECT no_plan();
\i test/loading.sql

-- A run of ana with two CPUs for 100 seconds, unless "more" or "times" say otherwise.
CREATE FUNCTION pg_temp.job(id int, more jsonb DEFAULT '{}', times jsonb DEFAULT '{}') RETURNS text LANGUAGE sql AS $$
    SELECT (jsonb_build_object('job_id', id, 'time', '{"submission": 1740823100, "start": 1740823200, "end": 1740823300, "elapsed": 100}' || times)
            || '{"cluster": "c", "account": "lab", "user": "ana", "tres": {"allocated": [{"type": "cpu", "name": null, "count": 2}]}}' || more)::text
$$;
CREATE FUNCTION pg_temp.jobs(VARIADIC jobs text[]) RETURNS bytea LANGUAGE sql AS $$
    SELECT pg_temp.bytes('{"meta": {"jobs": [1]}, "jobs": [', array_to_string(jobs, E',\n'), '], "errors": []}')
$$;

SELECT is(pg_temp.outcome(pg_temp.jobs(
    pg_temp.job(1, '{"state": {"current": "FAILED"}}', '{"limit": 60}'),
    pg_temp.job(2, '{"state": {"current": ["FAILED"]}}', '{"limit": {"set": true, "infinite": false, "number": 60}}'),
    pg_temp.job(3, '{"state": {"current": ["PENDING", "REQUEUED"]}}', '{"limit": {"set": false, "infinite": false, "number": 0}}'),
    pg_temp.job(4, '{}', '{"limit": {"set": true, "infinite": true, "number": 0}}'),
    pg_temp.job(5, '{}', '{"limit": 4294967295}'))), '5: ana=1000', 'the shapes of all releases load');
SELECT is(pg_temp.runs('(cluster, state, time_limit)'), '(c,FAILED,01:00:00) (c,FAILED,01:00:00) (c,REQUEUED,) (c,,) (c,,)', 'to the same values');

SELECT is(pg_temp.outcome(pg_temp.jobs(pg_temp.job(1, '{}', '{"start": 0, "end": 0}'), pg_temp.job(2, '{}', '{"end": 0, "elapsed": 30}'))),
          '2: ana=60', 'a time of 0 is not yet');
SELECT is(pg_temp.outcome(pg_temp.jobs(pg_temp.job(1, '{"tres": {"allocated": [{"type": "mem", "name": "", "count": 512}, {"type": "cpu", "count": 1},
              {"type": "energy", "count": -2}, {"type": "gres", "name": "gpu", "count": 1}]}}'))), '1: ana=100', 'TRES load');
SELECT is(pg_temp.runs('alloc_tres'), 'cpu=1,gres/gpu=1,mem=512M', 'as sacct prints them');

SELECT is(pg_temp.outcome(pg_temp.jobs(pg_temp.job(1, '{"qos": {"id": 1}, "comment": [[7]], "steps": [
              {"time": {"total": {"seconds": 5, "microseconds": 500000}}, "tres": {"requested": {"max": [{"type": "mem", "count": 4096}]}}},
              {"time": {"total": {"seconds": 1}}, "tres": {"allocated": [{"type": "cpu", "count": 2}]}}, 3]}'))),
          '1: ana=200', 'steps are not charged, and other fields may have any type');
SELECT is(pg_temp.runs('(total_cpu, max_rss)'), '(00:00:06.5,4096)', 'steps give TotalCPU and MaxRSS');

SELECT alike(pg_temp.outcome(pg_temp.jobs('{"steps": [' || repeat('{"name": "' || repeat('x', 1000) || '"},', 10000) || '{}], ' || substr(pg_temp.job(1), 2))),
             '1: ana=200; line 2: % only for its first 4 MB', 'a job may have any number of steps');

SELECT is(pg_temp.outcome(pg_temp.jobs(
    pg_temp.job(1, '{"array": {"job_id": 1, "task_id": null, "task": "4-9%2"}}'),
    pg_temp.job(2, '{"array": {"job_id": 1, "task_id": {"set": true, "number": 0}}}'),
    pg_temp.job(3, '{"array": {"job_id": 0}, "het": {"job_id": 3, "job_offset": 0}}'))), '3: ana=600', 'arrays and heterogeneous jobs load');
SELECT is(pg_temp.runs('job_id'), '1_[4-9%2] 1_0 3+0', 'with the ids that sacct prints');

SELECT is(pg_temp.outcome(pg_temp.bytes('sacct: warning: {old} option') || pg_temp.jobs(pg_temp.job(1))),
          '1: ana=200; line 1: text outside the JSON was skipped: sacct: warning: {old} option', 'a warning before the JSON is reported');
SELECT is(pg_temp.outcome(pg_temp.bytes('{"errors": [{"description": "timed out", "error": "Unspecified"}], "jobs": [' || pg_temp.job(1) || ']}')),
          '1: ana=200; line 1: Slurm reported an error: timed out (Unspecified)', 'so are its errors');
SELECT is(pg_temp.outcome('{"errors": [{"error": "Access denied"}]}'), 'ERROR 22P04: Slurm reported an error: Access denied', 'which alone are refused');
SELECT is(pg_temp.outcome('\xefbbbf'::bytea || pg_temp.jobs(pg_temp.job(1)) || pg_temp.jobs(pg_temp.job(2))), '2: ana=400', 'documents may be joined');

SELECT is(pg_temp.outcome(pg_temp.jobs(pg_temp.job(1), '{"job_id": 2,}', '7', pg_temp.job(4, '{}', '{"start": "soon"}'), pg_temp.job(NULL), pg_temp.job(6))),
          '2: ana=400; line 3: an element of "jobs" is not a valid JSON object; line 4: an element of "jobs" is not a valid JSON object; '
          'line 5: job 4 has an invalid time.start; line 6: the job has no valid job_id', 'a broken job does not cost the others');
SELECT is(pg_temp.outcome(substr(pg_temp.jobs(pg_temp.job(1), pg_temp.job(2)), 1, 300)), '1: ana=200; line 3: the file ends in the middle of its JSON',
          'nor does a missing end');
SELECT alike(pg_temp.outcome('{"nodes": []}'), 'ERROR 22P04: the JSON is not an export %', 'other JSON is refused');
SELECT alike(pg_temp.outcome('{"jobs": [{"a": [}]}'), 'ERROR 22P04: invalid JSON at line 1%', 'and so are brackets that do not match');
SELECT is(pg_temp.outcome('{"jobs": [{"job_id": 1, "job_state": ["COMPLETED"], "user_name": "ana", "account": "lab", "start_time": 100, "end_time": 200}]}'),
          '0: none', 'the queue is not history');

SELECT results_eq($$SELECT format, kind, cluster FROM fairshare.identify(substr(pg_temp.jobs(pg_temp.job(1), pg_temp.job(2)), 1, 300))$$,
                  $$VALUES ('sacct --json', 'jobs', 'c')$$, 'the beginning of a file tells what it is');

SELECT throws_ok($$SELECT fairshare_load(E'text\r{"jobs": []}')$$, '22P04', NULL, 'JSON that never begins is refused');

SELECT * FROM finish();
ROLLBACK;
