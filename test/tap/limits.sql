-- Limits that no recording has, under what-ifs, and as a user sees them.
BEGIN;
SELECT no_plan();
SELECT is_empty('SELECT * FROM fairshare_limits()', 'no cluster, no rows');
\i test/queue_site.sql

CREATE FUNCTION pg_temp.limits(user_name text, what_if text DEFAULT NULL, account text DEFAULT NULL) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT concat_ws(' ', l.account, l.user_name, qos, limit_name, tres, limit_value, used, running, headroom)
    FROM fairshare_limits($1, $3, '2026-03-04T12:00Z', what_if => $2) l
$$;

-- A site with a 28-day half-life and whole-number rates, where RawUsage / 60 is the counter.
UPDATE fairshare.association SET grp_tres_mins = 'billing=15000000' WHERE user_name = 'ana';
SELECT pg_temp.run('1', 'ana', 'cpu=1000,billing=1000', '10 days', '10 days', '9 days 8:33:00'),
       pg_temp.run('2', 'ana', 'cpu=812,billing=812', '24 hours', '1 day', '12638 s') \gset
SELECT is(floor(raw_usage), 720200160::float8, 'RawUsage') FROM fairshare_rank(:'now') WHERE user_name = 'ana';
SELECT results_eq($$SELECT pg_temp.limits('ana')$$, ARRAY['bio ana GrpTRESMins billing 15000000 12003336 0 2996664'], 'minutes used');

SAVEPOINT from_jobs;
DELETE FROM fairshare.job;
INSERT INTO fairshare.balance (cluster, at, account, user_name, raw_usage) VALUES ('hpc', :'now', 'bio', 'ana', 720200160);
SELECT used AS from_balance FROM fairshare_limits('ana', as_of => :'now') \gset
ROLLBACK TO from_jobs;
SELECT is(:'from_balance'::float8, 12003336::float8, 'the same from an opening balance');

SELECT pg_temp.pend('10', 'ana', 'cpu=1000,billing=1000', '3 days', 'AssocGrpBillingMinutes') \gset
SELECT is((pg_temp.why('10')).explanation,
    'You have used 12,003,336 of 15,000,000 billing-minutes and this job needs 4,320,000 (GrpTRESMins). '
    'If you start nothing else, it fits this limit from 2026-03-09 05:20 UTC, in 4 days 17 hours; it may start later.', 'in words');
SELECT results_eq($$SELECT reason, limit_clears_at FROM pg_temp.why('10', 'Account=bio User=ana GrpTRESMins=billing=20000000')$$,
    $$VALUES ('None', NULL::timestamptz)$$, 'a what-if lifts the limit');
SELECT results_eq($$SELECT limit_clears_at, explanation ~ 'never' FROM pg_temp.why('10', 'Account=bio User=ana GrpTRESMins=billing=4000000')$$,
    $$VALUES (timestamptz 'infinity', true)$$, 'a job that is larger than the limit never fits');
SELECT is((pg_temp.why('10', 'PriorityDecayHalfLife=0 PriorityUsageResetPeriod=YEARLY')).limit_clears_at, '2027-01-01',
    'without decay it waits for the reset');
SELECT is((pg_temp.why('10', 'AccountingStorageEnforce=limits')).limit_name, NULL, 'without safe, only what is used counts');
SELECT is((pg_temp.why('10', 'QOS=normal GrpTRESMins=billing=99000000')).limit_name, NULL, 'a QOS replaces the association''s limit');
SELECT is((pg_temp.why('10', 'QOS=normal GrpTRESMins=cpu=99000000')).limit_name, 'GrpTRESMins', 'but only on the same TRES');
SELECT is((pg_temp.why('10', 'QOS=normal UsageFactor=0 Since=2026-03-04')).limit_name, NULL, 'a free job is not held by what is used');
SELECT is(bool_or(enforced), false, 'limits that are not enforced are marked')
FROM fairshare_limits('ana', as_of => :'now', what_if => 'AccountingStorageEnforce=associations');

UPDATE fairshare.queue SET reason = 'Priority';
SELECT results_eq($$SELECT reason, reported_reason FROM pg_temp.why('10')$$, $$VALUES ('AssocGrpBillingMinutes', 'Priority')$$,
    'Priority can hide a limit');
SELECT pg_temp.run('4', 'ana', 'cpu=500000,billing=500000', '-1 min', '3 min', '2 min') \gset
SELECT is(array_agg(reason ORDER BY later), '{Priority,AssocGrpBillingMinutes}', 'a job that ends between two calculations counts at once')
FROM unnest('{0, 4 min}'::interval[]) later, fairshare_why_pending('10', as_of => timestamptz :'now' + later,
    what_if => 'Account=bio User=ana GrpTRESMins=billing=17000000');
DELETE FROM fairshare.job WHERE job_id = '4';
UPDATE fairshare.queue SET reason = 'Dependency';
SELECT results_eq($$SELECT reason, limit_name FROM pg_temp.why('10')$$, $$VALUES ('Dependency', 'GrpTRESMins')$$,
    'a dependency stays the reason, and the limit is told too');

SELECT pg_temp.run('3', 'ana', 'cpu=1,billing=1', '1 hour', NULL) \gset
SELECT results_eq($$SELECT limit_clears_at, explanation ~ 'no time limit' FROM pg_temp.why('10')$$,
    $$VALUES (NULL::timestamptz, true)$$, 'no date while a job without a time limit runs');
DELETE FROM fairshare.job WHERE job_id = '3';

-- Seeded: let the running jobs end at their limits, and the engine must find the same calculation.
SELECT setseed(0.38) \gset
SELECT count(pg_temp.run('r' || n, 'ana', format('cpu=%s,billing=%1$s', ceil(random() * 40)), ceil(random() * 80000) * interval '1 s',
    interval '1 day' + ceil(random() * 9000) * interval '1 min')) FROM generate_series(1, 12) n \gset
CREATE TEMP TABLE foretold AS
SELECT what_if, (pg_temp.why('10', what_if)).limit_clears_at AS at
FROM unnest(ARRAY['QOS=normal UsageFactor=1', 'QOS=normal UsageFactor=1.5', 'PriorityCalcPeriod=60', 'PriorityCalcPeriod=0',
                  'PriorityDecayHalfLife=0 PriorityUsageResetPeriod=QUARTERLY', 'PriorityDecayHalfLife=90-0']) what_if;
UPDATE fairshare.job SET end_time = start_time + time_limit WHERE end_time IS NULL;
SELECT is(array_agg(headroom >= 4320000 ORDER BY step), '{f,t}', 'it fits at that calculation and not before, with ' || what_if)
FROM foretold, unnest('{-1 s, 0}'::interval[]) step, fairshare_limits('ana', as_of => at + step, what_if => what_if) GROUP BY what_if;

DELETE FROM fairshare.job;
DELETE FROM fairshare.queue;
UPDATE fairshare.association SET grp_tres_mins = NULL, qos = CASE WHEN user_name = 'ana' THEN '+high' END;
UPDATE fairshare.association SET grp_tres = 'gres/gpu=4,mem=-1', max_jobs = 3 WHERE account = 'bio' AND user_name IS NULL;
UPDATE fairshare.qos SET grp_tres = 'cpu=10', max_jobs_per_user = 5 WHERE name = 'high';
SELECT pg_temp.run('1', 'ana', 'cpu=2,gres/gpu=1', '1 hour', '5 hours'), pg_temp.run('2', 'bo', 'cpu=2,gres/gpu:a100=2', '1 hour', '3 hours'),
       pg_temp.run('3', 'bo', 'cpu=2,gres/gpu=4', '9 days', '3 hours'), pg_temp.run('4', 'cy', 'cpu=9', '1 hour', '3 hours', qos => 'high'),
       pg_temp.pend('10', 'ana', 'cpu=1,gres/gpu=2'), pg_temp.pend('11', 'ana', 'cpu=2', qos => 'high'), pg_temp.pend('12', 'bo'),
       pg_temp.pend('13', 'ana', 'cpu=1,gres/gpu=4'), pg_temp.pend('14', 'ana', ago => '1 hour') \gset

SELECT results_eq($$SELECT pg_temp.limits('ana')$$,
    ARRAY['bio GrpTRES gres/gpu 4 3 0 1', 'bio ana MaxJobs 3 1 0 2', 'ana high MaxJobsPerUser 5 0 0 5', 'high GrpTRES cpu 10 9 0 1'],
    'a user''s limits: an ancestor''s, an inherited one and a QOS''s; a runaway holds nothing');
SELECT results_eq($$SELECT pg_temp.limits('bo')$$, ARRAY['bio GrpTRES gres/gpu 4 3 0 1', 'bio bo MaxJobs 3 1 0 2'], 'not a QOS that is barred');
SELECT is(count(*), 5::bigint, 'an account''s limits, with its users''') FROM pg_temp.limits(NULL, account => 'bio');
SELECT is(count(*), 6::bigint, 'everyone''s') FROM pg_temp.limits(NULL);
SELECT throws_ok($$SELECT pg_temp.limits('anna')$$, '42704', 'user "anna" is not in the tree of cluster "hpc"');

SELECT is((pg_temp.why('10')).explanation, 'Account bio holds 3 of 4 GPUs and this job needs 2 (GrpTRES). '
    'There is room when job 2 ends; its time limit is up at 2026-03-04 14:00 UTC. squeue said Priority, which can hide a limit.', 'a shared limit');
SELECT matches((pg_temp.why('13')).explanation, 'when 2 jobs have ended, the last of them job 1;', 'one end may not be enough');
SELECT is((pg_temp.why('12')).reason, 'Priority', 'a TRES that a job does not ask for does not hold it');
SELECT is((pg_temp.why('12', 'Account=bio GrpTRES=node=1')).reason, 'Priority', 'jobs may share a node');

SELECT pg_temp.pend('20', 'cy', 'cpu=2', partition => 'cpu,gpu') \gset
SELECT is((pg_temp.why('20', 'PartitionName=cpu QOS=high')).reason, 'Priority', 'one open partition is enough');
SELECT is((pg_temp.why('20', 'PartitionName=gpu QOS=high; QOS=normal GrpTRES=cpu=1')).freed_by_job, '4',
    'of two barred partitions, the one that opens first');

SELECT pg_temp.pend('30_[2-9%2]', 'cy', reason => 'Resources'), pg_temp.run('30_0', 'cy', 'cpu=1', '1 hour', '3 hours') \gset
SELECT is((pg_temp.why('30')).reason, 'Resources', 'an array below its throttle');
SELECT pg_temp.pend('30_1', 'cy') \gset
UPDATE fairshare.queue SET state = 'RUNNING', start_time = as_of, time_limit = '1 hour' WHERE job_id = '30_1';
SELECT results_eq($$SELECT reason, job_id, freed_by_job, explanation ~ '2 of 2 tasks' FROM pg_temp.why('30_7')$$,
    $$VALUES ('JobArrayTaskLimit', '30_[2-9%2]', '30_1', true)$$, 'at its throttle, with a task that only squeue has seen');
SELECT is((pg_temp.why('30_0')).reason, NULL, 'a task that has started does not wait');

-- With a user's own job table, and then with no tree either.
SAVEPOINT loaded;
CREATE TABLE own_job AS SELECT job_id, account, user_name, qos, start_time, end_time, time_limit, alloc_tres FROM fairshare.job;
DELETE FROM fairshare.job;
SELECT fairshare_attach('hpc', 'own_job') \gset
SELECT reason AS attached, freed_by_job FROM pg_temp.why('10') \gset
DELETE FROM fairshare.association;
SELECT reason AS treeless FROM pg_temp.why('11', 'QOS=high GrpTRES=cpu=-1 GrpTRESMins=cpu=600') \gset
ROLLBACK TO loaded;
SELECT is(ARRAY[:'attached', :'freed_by_job', :'treeless'], '{AssocGrpGRES,2,QOSGrpCPUMinutesLimit}', 'attached jobs count alike');

-- What a user sees under "own".
SELECT 'ana_' || pg_backend_pid() AS ana \gset
UPDATE fairshare.association SET user_name = :'ana' WHERE user_name = 'ana';
UPDATE fairshare.job SET user_name = :'ana' WHERE user_name = 'ana';
UPDATE fairshare.queue SET user_name = :'ana' WHERE user_name = 'ana';
CREATE ROLE :ana;
SET LOCAL ROLE :ana;
SELECT throws_ok(format('SELECT * FROM %s()', f), '42501', NULL, f || ' needs access')
FROM unnest('{fairshare_priority,fairshare_limits,fairshare_why_pending}'::text[]) f;
RESET ROLE;
SELECT fairshare_grant(:'ana', 'own') \gset
SET LOCAL ROLE :ana;

SELECT set_eq(format('SELECT job_id FROM fairshare_priority(%L)', :'now'), ARRAY['10', '11', '13', '14'], 'only their own priorities');
SELECT results_eq(format('SELECT user_name, qos, used FROM fairshare_limits(as_of => %L)', :'now'),
    $$VALUES (NULL, NULL, 3::float8), (current_user::text COLLATE "default", NULL, 1), (current_user::text COLLATE "default", 'high', 0), (NULL, 'high', NULL)$$,
    'their own limits, without the use of a whole QOS');
SELECT results_eq(format('SELECT job_id, freed_by_job, explanation FROM fairshare_why_pending(as_of => %L) WHERE job_id < ''12''', :'now'),
    $$VALUES ('10', NULL, 'Account bio holds 3 of 4 GPUs and this job needs 2 (GrpTRES). '
                          'There is room once enough of the running jobs have ended. squeue said Priority, which can hide a limit.'),
             ('11', NULL, 'QOS high has too little left of its 10 CPUs, as this job needs 2 (GrpTRES). '
                          'squeue said Priority, which can hide a limit.')$$, 'no other user''s job in a reason');
SELECT doesnt_match(explanation, 'against', 'nor the others'' points') FROM fairshare_why_pending('14', as_of => :'now');
SELECT throws_ok($$SELECT * FROM fairshare_why_pending('12')$$, '42704', 'you have no job "12" in cluster "hpc"');
SELECT throws_ok($$SELECT * FROM fairshare_why_pending('404')$$, '42704', 'you have no job "404" in cluster "hpc"');
SELECT throws_ok($$SELECT * FROM fairshare_why_pending('10', '11')$$, '42501', NULL, 'no versus_job');
SELECT throws_ok($$SELECT * FROM fairshare_limits('bo')$$, '42501', NULL, 'no other user''s limits');
SELECT throws_ok($$SELECT * FROM fairshare_priority(what_if => 'PriorityWeightAge=1')$$, '42501', NULL, 'no what-if');
RESET ROLE;

SELECT * FROM finish();
ROLLBACK;
