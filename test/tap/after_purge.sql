-- What arrives or is asked after a purge.
BEGIN;
SELECT no_plan();
SET LOCAL client_min_messages = error;
SET LOCAL TimeZone = 'UTC';
INSERT INTO fairshare.cluster (name, time_zone, data_through) VALUES ('c', 'UTC', '2025-12-31');
INSERT INTO fairshare.association (cluster, account, user_name, parent_account, grp_tres_mins)
VALUES ('c', 'root', NULL, NULL, NULL), ('c', 'a', NULL, 'root', NULL), ('c', 'b', NULL, 'root', NULL),
    ('c', 'a', 'ana', NULL, NULL), ('c', 'a', 'al', NULL, NULL), ('c', 'b', 'bo', NULL, 'cpu=100000,license/l130=1000');
INSERT INTO fairshare.setting (cluster, name, value)
VALUES ('c', 'PriorityDecayHalfLife', '0'), ('c', 'PriorityUsageResetPeriod', 'NONE'), ('c', 'AccountingStorageEnforce', 'limits');

CREATE FUNCTION pg_temp.load(VARIADIC lines text[]) RETURNS void LANGUAGE sql AS $$
    SELECT FROM fairshare_load(convert_to(E'JobID|Account|User|Start|End|AllocTRES\n' || array_to_string(lines, E'\n') || E'\n', 'UTF8'))
$$;
CREATE FUNCTION pg_temp.hours(as_of timestamptz DEFAULT '2025-12-31') RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(coalesce(user_name, account) || '=' || round(raw_usage / 3600), ' ' ORDER BY account, user_name NULLS FIRST)
    FROM fairshare_rank(as_of) WHERE depth > 0 AND raw_usage > 0
$$;
\set first '1|a|ana|2025-03-01T00:00:00|2025-03-01T01:00:00|cpu=1'

SELECT pg_temp.load(:'first');
INSERT INTO fairshare.job (job_id, account, user_name, start_time, last_seen, alloc_tres) VALUES ('2', 'a', 'al', '2025-10-01 00:00', '2025-10-01 01:00', 'cpu=1');
SELECT fairshare_reset_usage('b', at => '2025-02-01');
SELECT is(fairshare_purge('2025-11-01'), 1::bigint);
SELECT is(pg_temp.hours(), 'a=2 al=1 ana=1', 'the purge changes no usage');
UPDATE fairshare.job SET end_time = '2025-10-01 10:00';
SELECT is(pg_temp.hours(), 'a=11 al=10 ana=1', 'a run that was open is charged to its end');

SELECT fairshare_rename_user('ana', 'anon');
SELECT pg_temp.load(:'first');
SELECT is(pg_temp.hours(), 'a=11 al=10 anon=1', 'an old export counts no second time, though its user has been renamed');
INSERT INTO fairshare.job (job_id, account, user_name, start_time, last_seen, alloc_tres) VALUES ('1', 'a', 'ana', '2025-03-01 00:00', '2025-03-01 00:30', 'cpu=1');
SELECT is((SELECT array_agg(job_id) FROM fairshare.job), '{2}', 'nor does an INSERT of a purged run, as it was while it ran');

SELECT pg_temp.load('7|b|bo|2025-06-01T00:00:00|2025-06-01T02:00:00|cpu=1', '8|b|left|2025-06-01T00:00:00|2025-06-01T03:00:00|cpu=1',
    '9|b|bo|2025-01-01T00:00:00|2025-01-01T09:00:00|cpu=1');
SELECT is(pg_temp.hours(), 'a=11 al=10 anon=1 b=5 bo=2', 'late jobs count for members and strangers alike, unless a reset came after them');
SELECT is((SELECT sum(raw_usage) FROM fairshare_rank('2025-12-31', what_if => 'PartitionName=* TRESBillingWeights="CPU=2"') WHERE depth = 0),
    31 * 3600::float8, 'a what-if reprices the runs that are stored, and not the purged one');
SELECT is(fairshare_purge('2025-11-01'), 4::bigint, 'the same purge again removes them');
SELECT is(pg_temp.hours(), 'a=11 al=10 anon=1 b=5 bo=2', 'and keeps their usage');

INSERT INTO fairshare.job (job_id, account, user_name, start_time, end_time, alloc_tres)
SELECT 100 + n, 'b', 'bo', '2025-11-02 00:00', '2025-11-02 01:00', 'cpu=1,license/l' || n || '=1' FROM generate_series(1, 130) n;
SELECT fairshare_purge('2025-12-01'), fairshare_purge('2025-12-02');
SELECT results_eq($$SELECT tres, round(used) FROM fairshare_limits('bo') WHERE limit_name = 'GrpTRESMins' ORDER BY 1$$,
    $$VALUES ('cpu', 132 * 60::float8), ('license/l130', 60)$$, 'a balance may count more kinds of TRES than a run can hold');

SELECT throws_like($$SELECT pg_temp.hours('2025-04-01')$$, 'the usage of cluster "c" before 2025-12-02 % is not known', 'a purged time is not ranked');
SELECT throws_ok($$SELECT fairshare_history('2025-04-01', '2025-05-01')$$, '55000', NULL, 'nor has it a history');
SELECT is((SELECT min(at) FROM fairshare_history('2025-04-01', '2025-12-31')), '2025-12-02', 'a longer history begins at the purge');

SELECT pg_temp.load('300_1|a|al|2025-12-03T00:00:00|2025-12-03T01:00:00|cpu=1', '301+0|a|al|2025-12-03T00:00:00|2025-12-03T01:00:00|cpu=1');
SELECT fairshare_purge('2025-12-04');
SELECT pg_temp.load('300_1|a|al|2025-12-03T00:00:00|Unknown|cpu=1', '301+0|a|al|2025-12-03T00:00:00|2025-12-03T01:00:00|cpu=1');
INSERT INTO fairshare.job (job_id, account, user_name, submit_time) VALUES ('300_[0-5]', 'a', 'al', '2025-12-03');
SELECT is_empty('TABLE fairshare.job', 'an old export brings no purged job back as running or pending');
SELECT pg_temp.load('300_0|a|al|2025-12-03T00:00:00|2025-12-03T01:00:00|cpu=1', '301+1|a|al|2025-12-03T00:00:00|2025-12-03T01:00:00|cpu=1',
    '101|a|al|2025-03-01T00:00:00|2025-03-01T01:00:00|cpu=1');
SELECT set_eq('SELECT job_id FROM fairshare.job', ARRAY['300_0', '301+1', '101'],
    'other tasks of a purged array arrive late, and so does an older job that had the same number');
DELETE FROM fairshare.job;

DELETE FROM fairshare.purged_jobs;
SELECT pg_temp.load('500|b|left|2025-06-01T00:00:00|2025-06-01T03:00:00|cpu=1');
SELECT is_empty('TABLE fairshare.job', 'a purge that noted no job numbers keeps all earlier runs out');

SELECT * FROM finish();
ROLLBACK;
