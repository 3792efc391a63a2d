-- The recipes for other tools' tables, each filled with a recording's jobs as that tool stores them.
BEGIN;
SELECT no_plan();
\set recording campus
\i test/recording.sql
\set cluster lab

CREATE TEMP VIEW ranking AS
SELECT association_key, round(raw_usage::numeric, 3) AS raw_usage, rank FROM fairshare_rank(:'as_of', 'lab');
CREATE TEMP TABLE runs AS
SELECT j.*, extract(epoch FROM submit_time) AS submitted, extract(epoch FROM start_time) AS started,
    extract(epoch FROM end_time) AS ended, extract(epoch FROM time_limit) AS limit_seconds
FROM fairshare.job j;

-- XDMoD has no open runs.
DELETE FROM fairshare.job WHERE end_time IS NULL;
CREATE TEMP TABLE ended_only AS TABLE ranking;
-- slurm2sql has no QOS.
DELETE FROM fairshare.job;
INSERT INTO fairshare.job (cluster, job_id, raw_job_id, account, user_name, partition, submit_time, start_time, end_time, time_limit, alloc_tres)
SELECT cluster, job_id, raw_job_id, account, user_name, partition, submit_time, start_time, end_time, time_limit, alloc_tres FROM runs;
CREATE TEMP TABLE without_qos AS TABLE ranking;
DELETE FROM fairshare.job;

CREATE TABLE slurm (jobid text, jobstep text, "user" text, account text, partition text, timelimit float8,
    submit bigint, start bigint, "end" bigint, ncpus bigint, alloctres text);
INSERT INTO slurm
SELECT concat_ws('.', job_id, step), step, CASE WHEN step IS NULL THEN user_name END, account, partition,
    limit_seconds, submitted, started, ended, fairshare_tres(alloc_tres, 'cpu'), alloc_tres
FROM runs, unnest(ARRAY[NULL, 'batch']) step;
\o /dev/null
\i examples/slurm2sql.sql
\o
SELECT results_eq('TABLE ranking', 'TABLE without_qos', 'slurm2sql: steps are left out, open runs are charged');

CREATE TABLE shredded_job_slurm (job_id bigint, job_array_index integer, cluster_name text, partition_name text,
    qos_name text, user_name text, account_name text, submit_time bigint, start_time bigint, end_time bigint,
    ncpus bigint, alloc_tres text, timelimit bigint);
INSERT INTO shredded_job_slurm
SELECT raw_job_id::bigint, -1, name, partition, qos, user_name, account, submitted, coalesce(started, ended), ended,
    fairshare_tres(coalesce(alloc_tres, ''), 'cpu'), coalesce(alloc_tres, ''), limit_seconds
FROM runs, unnest(ARRAY['lab', 'other']) name WHERE ended IS NOT NULL;
\o /dev/null
\i examples/xdmod.sql
\o
SELECT results_eq('TABLE ranking', 'TABLE ended_only', 'XDMoD: other clusters are left out');
SELECT cmp_ok((SELECT max(raw_usage) FROM ranking), '>', 1e6, 'there was usage to compare');

SELECT is(fairshare.named_tres(',1=24,3=18446744073709551614,1001=2', '{"1": "cpu", "3": "energy", "1001": "gres/gpu"}'),
    'cpu=24,gres/gpu=2', 'slurmdbd''s TRES get their names, and unknown counts are left out');
SELECT is(fairshare.named_tres('', '{}'), NULL, 'an empty list is none');
SELECT throws_ok($$SELECT fairshare.named_tres('7=1', '{}')$$, '22023', '"7=1" is not a count of a TRES in tres_table');

SELECT * FROM finish();
ROLLBACK;
