-- The rules of a replay, each on a few jobs whose starts can be worked out by hand. Times are minutes after midnight.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';
SET client_min_messages = error;

SELECT is_empty('SELECT * FROM fairshare_replay()', 'an empty database has no replay');
SELECT is_empty('SELECT * FROM fairshare_impact()', 'and no impact');

SELECT count(*) AS loads FROM fairshare_load(convert_to($$ClusterName=c
PriorityType=priority/multifactor
AccountingStorageEnforce=limits
NodeName=n[1-2] CPUs=8 RealMemory=8000
NodeName=g1 CPUs=8 RealMemory=8000 Gres=gpu:a:1,gpu:b:1 Features=fast Weight=5
PartitionName=cpu Nodes=n[1-2]
PartitionName=gpu Nodes=g1
PartitionName=all Nodes=ALL
$$, 'UTF8'), 'c', 'UTC', '2026-01-01') \gset
INSERT INTO fairshare.qos (cluster, name) VALUES ('c', 'normal');
INSERT INTO fairshare.association (cluster, account, user_name, parent_account)
VALUES ('c', 'a', NULL, 'root'), ('c', 'b', NULL, 'root'), ('c', 'a', 'ann', NULL), ('c', 'b', 'bob', NULL);

CREATE FUNCTION at(minutes float8) RETURNS timestamptz RETURN timestamptz '2026-01-01' + minutes * interval '1 min';

-- Unless it is told otherwise, the record says that the job started at once.
CREATE PROCEDURE job(id int, tres text, eligible float8, run float8, time_limit float8 DEFAULT NULL, partition text DEFAULT 'cpu',
    user_name text DEFAULT 'ann', start float8 DEFAULT NULL, nodes text DEFAULT NULL) LANGUAGE sql AS $$
    INSERT INTO fairshare.job (cluster, job_id, account, user_name, partition, qos, submit_time, eligible_time, start_time, end_time,
        time_limit, req_tres, alloc_tres, node_list)
    VALUES ('c', id, left(user_name, 1), user_name, partition, 'normal', at(eligible), at(eligible), at(coalesce(start, eligible)),
        at(coalesce(start, eligible) + run), coalesce(time_limit, run) * interval '1 min', tres, tres, nodes)
$$;

-- Each job's start in whole minutes, with "b" if it was backfilled, or "-" if it never starts.
CREATE FUNCTION starts(what_if text DEFAULT NULL, since float8 DEFAULT 0, until float8 DEFAULT 5000) RETURNS text RETURN (
    SELECT string_agg(coalesce(floor(extract(epoch FROM start_time - at(0)) / 60) || CASE WHEN backfilled THEN 'b' ELSE '' END, '-'),
                      ' ' ORDER BY job_id::int)
    FROM fairshare_replay(what_if, at(since), at(until)));
CREATE FUNCTION nodes(what_if text DEFAULT NULL) RETURNS text RETURN (
    SELECT string_agg(array_to_string(nodes, '+'), ' ' ORDER BY job_id::int) FROM fairshare.replay_starts(what_if));

-- The two schedulers
CALL job(1, 'cpu=8,node=1', 0, 60);
CALL job(2, 'cpu=16,node=2', 1, 60);
CALL job(3, 'cpu=1,node=1', 2, 10, 120);
CALL job(4, 'cpu=1,node=1', 3, 10, 30, user_name => 'bob');
SELECT is(starts(), '0 60 120 3b', 'a job is backfilled if its time limit, not its run, ends before the planned job starts');
SELECT is(starts('SchedulerType=sched/builtin'), '0 60 120 120', 'without backfill the first waiting job blocks its partition');
SELECT is(starts('SchedulerParameters=bf_window=30'), '0 60 2b 3b', 'nothing is kept free for a job beyond bf_window');
SELECT is(starts('SchedulerParameters=bf_max_job_test=2'), '0 60 120 120', 'bf_max_job_test');
SELECT is(starts('SchedulerParameters=bf_max_job_part=2'), '0 60 120 120', 'bf_max_job_part');
SELECT is(starts('SchedulerParameters=bf_max_job_user=1'), '0 60 120 3b', 'bf_max_job_user leaves other users their turn');
SELECT is(starts('SchedulerParameters=bf_interval=600'), '0 60 120 10b', 'bf_interval');
SELECT is(starts('SchedulerParameters=bf_resolution=3600,bf_min_age_reserve=7200'), '0 60 2b 3b', 'bf_min_age_reserve');
SELECT is(starts('NodeName=n3 CPUs=8; PartitionName=cpu Nodes+=n3'), '0 1 60 60', 'a new node');
SELECT is(starts('NodeName=n[1-2] CPUs=16'), '0 1 2 3', 'larger nodes');
SELECT is(starts('NodeName=n2 State=DOWN'), '0 - 60 60', 'a job that no longer fits never starts, and blocks nothing');
SELECT is(starts('PartitionName=cpu Nodes=""'), '- - - -', 'a partition without nodes starts nothing');
SELECT is(starts('PartitionName=cpu State=DOWN'), '- - - -', 'a partition that is down starts nothing');
SELECT is(starts('PartitionName=cpu State=DOWN Until=2026-01-01T01:00'), '60 120 180 60b', 'until it is up again');
SELECT is(starts(since => 0.5), '60 120 3b', 'a job that is running at the beginning keeps its node, and has no row');
SELECT is(starts(until => 2.5), '0 60 120', 'a job that is eligible after the period has no row');
SELECT is(starts('PriorityWeightFairshare=1000', until => 2.5), '0 60 120', 'the period does not change a start');

-- Limits
SELECT is(starts('QOS=normal MaxJobsPerUser=1'), '0 60 120 3', 'a job that a limit holds does not block');
SELECT is(starts('Account=a GrpTRES=cpu=8'), '0 - 60 3', 'a job that is larger than a limit never starts');
SELECT is(starts('Account=a GrpTRESMins=cpu=400; PriorityDecayHalfLife=0'), '0 - - 3b', 'GrpTRESMins counts what the replay has used');
SELECT is(starts('QOS=normal MaxSubmitJobsPerUser=1'), '0 60 120 3', 'a job beyond MaxSubmitJobs is submitted later');
SELECT results_eq($$SELECT end_time - start_time, cut_off FROM fairshare_replay('QOS=normal MaxWall=20') ORDER BY job_id$$,
    $$VALUES (interval '20 min', true), ('20 min', true), ('10 min', false), ('10 min', false)$$, 'MaxWall cuts longer runs off');

-- The impact
SELECT results_eq($$
    SELECT account, jobs, mean_wait_recorded, mean_wait_before, mean_wait_after, median_wait_after, cpu_hours_before::numeric(9, 3), entitled_share
    FROM fairshare_impact('SchedulerType=sched/builtin', at(0), at(125)) WHERE user_name IS NULL$$, $$
    VALUES ('root', 4::bigint, interval '0', interval '44.375 min', interval '73.5 min', interval '88 min', 24.25, 1::float8),
           ('a', 3, '0', '59 min', '59 min', '59 min', 24.083, 0.5), ('b', 1, '0', '30 s', '117 min', '117 min', 0.167, 0.5)$$,
    'the impact has the waits of the replays, and the hours inside the period');
SELECT results_eq($$SELECT never_started_before, never_started_after, cut_off
    FROM fairshare_impact('NodeName=n2 State=DOWN; PartitionName=cpu MaxTime=30') WHERE depth = 0$$,
    'VALUES (0::bigint, 1::bigint, 1::bigint)', 'and counts the jobs that never start or are cut off');

-- Bad input
SELECT throws_ok($$SELECT starts('NodeName=ALL State=DOWN')$$, '22023', 'the what-if leaves no nodes');
SELECT throws_ok($$SELECT starts('NodeName=x1 RealMemory=5')$$, '42704', 'unknown node "x1" in the what-if');
SELECT throws_ok($$SELECT starts('PartitionName=cpu Nodes=n[1-3]')$$, '42704', 'unknown node "n3" in the what-if');
SELECT throws_ok($$SELECT starts('NodeName=x[1-300000] CPUs=1')$$, '54000', 'a replay can have at most 200000 nodes');
SELECT throws_ok($$SELECT starts('SchedulerParameters=bf_window=0')$$, '22023', 'invalid value in SchedulerParameters: "bf_window=0"');
SELECT throws_ok('SELECT starts(since => 10, until => 10)', '22023', '"since" must be before "until"');
SELECT lives_ok($$SELECT * FROM fairshare_impact(NULL, '0001-01-01', '9999-01-01')$$, 'the longest period ends');
SELECT is_empty($$SELECT * FROM fairshare_replay(NULL, '2020-01-01', '2020-02-01')$$, 'a period without jobs');

-- Reservations, outages and cancelled jobs
INSERT INTO fairshare.reservation (cluster, name, start_time, end_time, nodes) VALUES ('c', 'course', at(100), at(200), 'n2');
SELECT is(starts(), '0 200 60 3b', 'no job runs into a reservation');
UPDATE fairshare.job SET reservation = 'course', eligible_time = at(100), start_time = at(100), end_time = at(110) WHERE job_id = '4';
SELECT is(starts(), '0 200 60 100', 'but its own jobs run in it');
DELETE FROM fairshare.reservation;
UPDATE fairshare.job SET reservation = NULL, eligible_time = at(3), start_time = at(3), end_time = at(13) WHERE job_id = '4';
INSERT INTO fairshare.node_outage (cluster, node, start_time, end_time) VALUES ('c', 'n2', at(0), at(100));
SELECT is(starts(), '0 100 60 60', 'a job that waits for a node that is down does not block');
UPDATE fairshare.node_outage SET end_time = NULL;
SELECT is(starts(), '0 - 60 60', 'an outage without an end does not make an endless replay');
DELETE FROM fairshare.node_outage;
UPDATE fairshare.job SET start_time = NULL, end_time = at(40), alloc_tres = NULL WHERE job_id = '2';
SELECT is(starts('SchedulerType=sched/builtin'), '0 40 40', 'a job that was cancelled as it waited holds its place until then');

-- Nodes
DELETE FROM fairshare.job;
CALL job(1, 'cpu=1,mem=6000M,node=1', 0, 60);
CALL job(2, 'cpu=1,mem=6000M,node=1', 1, 60);
CALL job(3, 'cpu=1,mem=6000M,node=1', 2, 60);
CALL job(4, 'cpu=1,gres/gpu=1,gres/gpu:a=1,node=1', 3, 60, partition => 'gpu');
CALL job(5, 'cpu=1,gres/gpu=1,gres/gpu:a=1,node=1', 4, 60, partition => 'gpu');
SELECT is(starts(), '0 1 60 3 63', 'memory and each type of GPU are shared out');
SELECT is(starts('SelectTypeParameters=CR_Core'), '0 1 2 3 63', 'memory counts only if Slurm counts it');
UPDATE fairshare.job SET req_tres = 'cpu=1,gres/gpu=1,node=1' WHERE job_id = '5';
SELECT is(starts(), '0 1 60 3 4', 'a job that asked for any GPU takes any');

DELETE FROM fairshare.job;
CALL job(1, 'cpu=2,node=1', 0, 60, partition => 'all');
CALL job(2, 'cpu=2,node=1', 1, 60, partition => 'all');
CALL job(3, 'cpu=2,node=1', 2, 60, partition => 'all');
SELECT is(nodes(), 'n1 n1 n1', 'jobs share the node of the lowest weight');
SELECT is(nodes('NodeName=x1 CPUs=2 Weight=0; PartitionName=all Nodes+=x1'), 'x1 n1 n1', 'a node can be added to ALL');
SELECT is(nodes('NodeName=g1 Weight=0'), 'g1 g1 g1', 'whichever that is');
SELECT is(nodes('PartitionName=all LLN=YES'), 'n1 n2 n1', 'LLN spreads them');
SELECT is(nodes('PartitionName=all OverSubscribe=EXCLUSIVE'), 'n1 n2 g1', 'an exclusive partition shares no node');
UPDATE fairshare.job SET alloc_tres = 'cpu=8,node=1' WHERE job_id = '1';
UPDATE fairshare.job SET constraints = '(slow|fast)&fast' WHERE job_id = '3';
SELECT is(nodes('NodeName=n[1-2] CPUs=8'), 'n1 n2 g1', 'nor does a job that got a whole node; and constraints are met');

DELETE FROM fairshare.job;
CALL job(1, 'cpu=16,node=2', 0, 60);
CALL job(2, 'cpu=16,node=2', 1, 60, user_name => 'ann');
CALL job(3, 'cpu=16,node=2', 2, 60, user_name => 'bob');
CALL job(4, 'cpu=24,node=3', 3, 60, partition => 'all');
SELECT is(starts(), '0 60 120 180', 'without weights jobs start in the order of arrival');
SELECT is(starts('PriorityWeightFairshare=1000'), '0 120 60 180', 'fair-share follows from the replayed runs');
SELECT is(starts('PartitionName=all PriorityTier=2'), '0 120 180 60', 'a higher tier goes first');

-- An outage that only the record shows
DELETE FROM fairshare.job;
CALL job(1, 'cpu=8,node=1', 0, 10, nodes => 'n1');
CALL job(2, 'cpu=8,node=1', 0, 300, nodes => 'n2');
CALL job(3, 'cpu=8,node=1', 5, 10, start => 200, nodes => 'n1');
SELECT is(starts(), '0 0 200', 'a node on which nothing started, although a waiting job had time to run, was down');
INSERT INTO fairshare.node_outage (cluster, node, start_time, end_time) VALUES ('c', 'g1', at(0), at(1));
SELECT is(starts(), '0 0 10', 'but not if the outages are known');
DELETE FROM fairshare.node_outage;
UPDATE fairshare.qos SET max_jobs_per_user = 1;
SELECT is(starts('QOS=normal MaxJobsPerUser=-1'), '0 0 10', 'nor if a limit may have held the job');
UPDATE fairshare.qos SET max_jobs_per_user = NULL;

UPDATE fairshare.job SET end_time = at(1000) WHERE job_id = '2';
UPDATE fairshare.job SET start_time = at(1000), end_time = at(1010), node_list = 'n2' WHERE job_id = '3';
SELECT is(starts(), '0 0 1000', 'a node need not come back for its outage to be seen');

-- Without nodes, as in a database of version 1.0.0
DELETE FROM fairshare.job;
DELETE FROM fairshare.node;
CALL job(1, 'cpu=5,node=1', 0, 60);
CALL job(2, 'cpu=5,node=1', 0, 60);
CALL job(3, 'cpu=5,node=1', 0, 60);
SELECT is(starts(), '0 0 60', 'a partition''s totals are spread over equal nodes');
SELECT is(starts('PartitionName=cpu TRES=cpu=24,node=3'), '0 0 0', 'and a what-if can change them');
SELECT throws_ok($$SELECT starts('NodeName=n3 CPUs=8')$$, '55000', 'a what-if on nodes needs the nodes of cluster "c"');
DELETE FROM fairshare.partition;
DELETE FROM fairshare.setting;
UPDATE fairshare.job SET start_time = at(60), end_time = at(120) WHERE job_id = '1';
SELECT is(starts(), '0 0 60', 'without totals, the record''s peak stands in');

CREATE TABLE my_job AS
SELECT job_id, account, user_name, submit_time, start_time, end_time, 5::float8 AS billing FROM fairshare.job;
DELETE FROM fairshare.job;
UPDATE fairshare.cluster SET jobs = 'public.my_job';
SELECT is(starts(), '0 0 60', 'an attached table needs only submit times and billing');

SELECT * FROM finish();
ROLLBACK;
