BEGIN;
SELECT no_plan();

CREATE FUNCTION pg_temp.topics() RETURNS text LANGUAGE sql AS $$
    SELECT coalesce(string_agg(severity || ': ' || topic, ', '), '') FROM fairshare.health
$$;
CREATE FUNCTION pg_temp.message(text) RETURNS text LANGUAGE sql AS $$
    SELECT message FROM fairshare.health WHERE topic = $1
$$;

INSERT INTO fairshare.job (cluster, job_id, raw_job_id, account, user_name, submit_time, start_time, end_time, alloc_tres)
VALUES ('bare', '1', '1', 'art', 'ana', now() - interval '1 day', now() - interval '1 day', now() - interval '1 hour', 'cpu=1');
SELECT is(pg_temp.topics(), 'warning: settings, warning: tree, info: nodes, info: partitions, info: qos, info: standing, info: time zone',
    'a site of jobs alone is told of each default');

UPDATE fairshare.job SET end_time = now() - interval '5 hours';
SELECT alike(pg_temp.message('stale data'), '%5 hours ago%', 'a dead feed is reported');

INSERT INTO fairshare.setting (cluster, name, value) VALUES ('bare', 'PriorityType', 'priority/basic');
SELECT alike(pg_temp.message('priority type'), '%priority/basic%', 'so is a Slurm that keeps no usage');
SELECT alike(pg_temp.message('settings'), '%continuous decay%', 'and the default for a missing period');
INSERT INTO fairshare.setting (cluster, name, value) VALUES ('bare', 'PriorityCalcPeriod', '5');
SELECT alike(pg_temp.message('controller start'), '%epoch%', 'and an unknown start of the controller');

CREATE TABLE own_job AS TABLE fairshare.job;
SELECT FROM fairshare_attach('bare', 'own_job') \gset
SELECT alike(pg_temp.message('attached jobs'), '%public.own_job%', 'loaded jobs that an attached table hides are named');

INSERT INTO fairshare.setting (cluster, name, value) VALUES ('bare', 'PriorityUsageResetPeriod', 'WEEKLY');
SELECT alike(pg_temp.message('ranking'), '%time zone%', 'what stops a ranking is a row, not an error');

DELETE FROM fairshare.job;
DELETE FROM fairshare.setting;
DELETE FROM fairshare.cluster;
\set recording campus
\i test/recording.sql
UPDATE fairshare.cluster SET data_through = now();
SELECT fairshare_refresh();
SELECT is(pg_temp.topics(), '', 'a complete and fresh site has no rows');

SELECT fairshare_refresh(now() - interval '3 days');
SELECT alike(pg_temp.message('standing'), '%3 days ago%', 'an old standing is reported');

SELECT count(*) FROM fairshare_load(E'JobID|User|Account|Submit|Start|End|Elapsed|Timelimit|AllocTRES
9001|ana|art|1700000000|1700000000|Unknown|400-00:00:00|1-00:00:00|cpu=4
9002|ana|art|1700000000|1700000000|Unknown|1-00:00:05|1-00:00:00|cpu=4
9003|ana|art|1700000000|1700000000|soon|00:00:05|1-00:00:00|cpu=4\n', 'lab');
SELECT alike(pg_temp.message('runaway jobs'), '1 open run cannot%', 'a runaway counts, and a job just over its limit does not');
SELECT alike(pg_temp.message('rejected lines'), '1 line was rejected%', 'rejected lines count');

INSERT INTO fairshare.override (cluster, change) VALUES ('lab', 'PriorityDecayHalfLife=1-0');
SELECT alike(pg_temp.message('override'), '%PriorityDecayHalfLife=1-0', 'a stored what-if is named');
INSERT INTO fairshare.override (cluster, change) VALUES ('lab', 'PriorityType=priority/basic');
SELECT alike(pg_temp.message('priority type'), 'PriorityType is priority/basic%', 'and its settings are judged');
DELETE FROM fairshare.override WHERE change LIKE 'PriorityType%';

SELECT * FROM finish();
ROLLBACK;
