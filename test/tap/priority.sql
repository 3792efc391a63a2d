-- Priority under what-ifs and with missing input, and the reasons that follow from it.
BEGIN;
SELECT no_plan();
SELECT is_empty('SELECT * FROM fairshare_priority()', 'no cluster, no rows');
\i test/queue_site.sql
SELECT is_empty('SELECT * FROM fairshare_priority()', 'no queue, no rows');

CREATE FUNCTION pg_temp.queue_order(what_if text DEFAULT NULL) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(job_id, ' ') FROM fairshare_priority('2026-03-04T12:00Z', what_if => what_if)
$$;
CREATE FUNCTION pg_temp.terms(id text, what_if text DEFAULT NULL) RETURNS fairshare.priority_row LANGUAGE sql AS $$
    SELECT * FROM fairshare_priority('2026-03-04T12:00Z', what_if => what_if) WHERE job_id = id
$$;

SELECT pg_temp.run('1', 'ana', 'cpu=100', '2 days', '1 day', '1 day'),
       pg_temp.pend('9', 'ana', 'cpu=500,node=5', ago => '5 days'), pg_temp.pend('10', 'bo'), pg_temp.pend('11', 'cy'),
       pg_temp.pend('100', 'cy') \gset

SELECT is(pg_temp.queue_order(), '11 100 10 9', 'by priority, and then by id as a number');
SELECT is((pg_temp.terms('9')).priority, 3500::bigint, 'age 500 and fair-share 3000');
SELECT is(pg_temp.queue_order('PriorityWeightFairshare=0'), '9 10 11 100', 'a what-if on a weight');
SELECT is(pg_temp.queue_order('Account=chem Fairshare=0'), '10 9 11 100', 'on shares');
SELECT is(pg_temp.queue_order('PriorityWeightAssoc=10000; Account=bio Priority=3'), '10 9 11 100', 'on an inherited Priority');
SELECT is(pg_temp.queue_order('PriorityType=priority/basic'), '9 10 11 100', 'first in, first out');
SELECT is((pg_temp.terms('9', 'PriorityWeightJobSize=100')).job_size, 50::float8, 'job size');
SELECT is((pg_temp.terms('10', 'PriorityWeightJobSize=1000 PriorityFavorSmall=YES')).job_size::real, 949.5::real, 'small jobs favoured');
SELECT is((pg_temp.terms('9', 'PriorityMaxAge=1-0')).age, 1000::float8, 'age stops at PriorityMaxAge');
SELECT is((pg_temp.terms('9', 'PriorityWeightQOS=100 PriorityWeightPartition=100 PriorityFlags+=NO_NORMAL_QOS')).priority,
    3625::bigint, 'one NO_NORMAL_ flag leaves the other factors normalised');
SELECT is((pg_temp.terms('11', 'PriorityWeightFairshare=4294967295')).priority, 4294967295, 'priority has a ceiling');
SELECT is(age, 500::float8, 'age stands still between calculations') FROM fairshare_priority('2026-03-04T12:04:59Z') WHERE job_id = '9';
SELECT is(string_agg(job_id, ' '), '9', 'jobs that came later are left out') FROM fairshare_priority('2026-03-01');

SELECT results_eq($$SELECT reason, jobs_ahead, deciding_term, explanation FROM pg_temp.why('9')$$,
    $$VALUES ('Priority', 3, 'fairshare', 'At 2026-03-04 12:00 UTC, squeue said Priority: other jobs go first. '
        '3 jobs are ahead of it in partition cpu, where it has priority 3,500. '
        'What most often puts them there is fair-share: 8,000 points on average against this job''s 3,000.')$$, 'the jobs ahead');
SELECT is((pg_temp.why('100')).deciding_term, 'submit_time', 'no term is blamed for a tie');
SELECT is((pg_temp.why('10', 'PriorityWeightFairshare=0')).deciding_term, 'age', 'the term follows a what-if');
SELECT matches((pg_temp.why('9', versus => '10')).explanation,
    'Job 10 goes before job 9, most of all for its fair-share. This job has priority 3,500 against 6,100.$', 'two jobs');
SELECT results_eq(format($$SELECT * FROM fairshare_versus('9', '10', %L)$$, :'now'),
    $$VALUES ('age', 500::float8, 100::float8, 400::float8), ('fairshare', 3000, 6000, -3000), ('priority', 3500, 6100, -2600)$$,
    'and their terms');
SELECT is((pg_temp.why('100', versus => '11')).deciding_term, 'job_id', 'two jobs alike');

SAVEPOINT multifactor;
UPDATE fairshare.setting SET value = 'priority/basic' WHERE name = 'PriorityType';
UPDATE fairshare.queue SET priority = 1000 - job_id::int;
SELECT deciding_term AS basic_term, explanation AS basic_words FROM pg_temp.why('11') \gset
SELECT explanation AS basic_versus FROM pg_temp.why('11', versus => '9') \gset
ROLLBACK TO multifactor;
SELECT matches(:'basic_term' || ' ' || :'basic_words', '^submit_time .* 2 jobs are ahead .* order of their submission.$', 'priority/basic has no terms');
SELECT matches(:'basic_versus'::text, 'as it was submitted first. This job has priority 989 against 991.$', 'nor between two jobs');

INSERT INTO fairshare.reported_priority (cluster, job_id, priority, age, fairshare) VALUES ('hpc', '10', 77777, 0, 0);
SELECT matches((pg_temp.why('9', versus => '10')).explanation, 'before job 9, as its priority was set by an administrator.', 'a fixed priority that wins');
UPDATE fairshare.reported_priority SET priority = 5;
SELECT matches((pg_temp.why('9', versus => '10')).explanation, 'The priority of job 10 was set by an administrator.$', 'and one that loses');
DELETE FROM fairshare.reported_priority;

-- To work out a counter, the engine goes back to the tree of this reset.
INSERT INTO fairshare.association (cluster, account, user_name, valid_until) VALUES ('hpc', 'chem', 'left', '2026-02-01');
SELECT fairshare_reset_usage('chem', at => '2026-01-20') \gset
SELECT is((pg_temp.why('9', 'Account=bio GrpTRESMins=cpu=99000000')).priority, 3500::bigint, 'a limit that is not reached changes nothing');

SELECT pg_temp.pend('12', 'ana', partition => 'cpu,gpu', qos => 'high,normal') \gset
SELECT is(count(*), 4::bigint, 'a row for each partition and QOS') FROM fairshare_priority(:'now') WHERE job_id = '12';
SELECT results_eq($$SELECT partition, jobs_ahead FROM pg_temp.why('12')$$, $$VALUES ('gpu', 0)$$, 'a job is told where it stands best');
UPDATE fairshare.queue SET partition = 'gpu', qos = 'normal' WHERE job_id = '12';
SELECT results_eq(
    $$SELECT deciding_term, explanation ~ 'Job 12 goes before job 11 whatever their priorities: partition gpu has PriorityTier 2,'
      FROM pg_temp.why('11', 'PartitionName=gpu PriorityTier=2', '12')$$,
    $$VALUES ('priority_tier', true)$$, 'PriorityTier decides before priority');

UPDATE fairshare.queue SET accrue_time = NULL WHERE job_id = '9';
SELECT is((pg_temp.terms('9')).age, 0::float8, 'no AccrueTime, no age');
SELECT is((pg_temp.terms('9', 'PriorityFlags+=ACCRUE_ALWAYS')).age, 500::float8, 'except under ACCRUE_ALWAYS');

SELECT pg_temp.pend('20', 'cy', reason => 'Dependency'), pg_temp.pend('21', 'cy', reason => 'JobHeldAdmin'),
       pg_temp.pend('22', 'cy', reason => 'ReqNodeNotAvail, UnavailableNodes:n[1-2]'), pg_temp.pend('23', 'cy', reason => 'SomethingNew'),
       pg_temp.pend('24', 'cy', reason => 'QOSMaxGRESPerUser') \gset
SELECT results_eq(
    format($$SELECT reason, substring(explanation FROM 'said (.*)'), limit_clears_at FROM fairshare_why_pending(as_of => %L)
             WHERE job_id LIKE '2_'$$, :'now'),
    $$SELECT *, NULL::timestamptz FROM (VALUES
        ('Dependency', 'Dependency: it depends on another job, and waits for that.'),
        ('JobHeldAdmin', 'JobHeldAdmin: an administrator has put it on hold.'),
        ('ReqNodeNotAvail, UnavailableNodes:n[1-2]', 'ReqNodeNotAvail, UnavailableNodes:n[1-2]: a node that it needs is not available.'),
        ('SomethingNew', 'SomethingNew.'),
        ('QOSMaxGRESPerUser', 'QOSMaxGRESPerUser: you have reached the limit MaxTRESPerUser of its QOS. '
                              'The loaded data has no numbers that show this.')) v$$,
    'other reasons are passed on, and none is made up');
SELECT matches((pg_temp.why('9', versus => '21')).explanation, 'job 21 is not waiting for its turn', 'a held job has no turn');
SELECT matches((pg_temp.why('1')).explanation, '^It is not pending: it started at .* and ended at', 'a job that has ended');
SELECT throws_ok($$SELECT pg_temp.why('404')$$, '42704', 'job "404" is not known in cluster "hpc"');
SELECT throws_ok($$SELECT pg_temp.why('9', versus => '9')$$, '22023', 'job "9" cannot be compared with itself');
SELECT throws_ok($$SELECT pg_temp.why(NULL, versus => '9')$$, '22023', 'versus_job needs a job_id to compare it with');

SELECT is((fairshare_why_pending(9, as_of => :'now')), pg_temp.why('9'), 'an id may be a number');
SELECT is((fairshare_why_pending(9, 10, :'now')), pg_temp.why('9', versus => '10'), 'and so may both');
SELECT pg_temp.pend('3_1', 'cy') \gset
SELECT is((fairshare_why_pending('3_1', 9, :'now')).job_id, '3_1', 'beside a number, a task is not taken for one');
SELECT is((fairshare_why_pending(9, '3_1', :'now')), pg_temp.why('9', versus => '3_1'), 'on either side');

UPDATE fairshare.queue SET job_id = '3_[1-9]' WHERE job_id = '3_1';
INSERT INTO fairshare.reported_priority (cluster, job_id, partition, site, age) VALUES ('hpc', '3', 'cpu', 70, 100);
SELECT is((pg_temp.terms('3_[1-9]')).site, 70::bigint, 'sprio has the waiting tasks of an array under its number');
DELETE FROM fairshare.reported_priority;

-- The rows are not stored, so each way in which the executor may come back for them is tried.
CREATE TEMP TABLE listed AS SELECT * FROM fairshare_priority(:'now');
SELECT results_eq(format('SELECT * FROM fairshare_priority(%L) WITH ORDINALITY', :'now'),
    'SELECT *, row_number() OVER () FROM listed', 'the rows are the same where the function is not inlined');
SELECT results_eq(format('SELECT (SELECT position FROM fairshare_priority(%L) p WHERE p.job_id = l.job_id LIMIT 1) FROM listed l', :'now'),
    'SELECT position FROM listed', 'a scan that stopped early begins again');
SELECT results_eq(format($$SELECT (SELECT job_id FROM fairshare_priority(%L, what_if => w) LIMIT 1)
                           FROM unnest('{Account=chem Fairshare=0,NULL,NULL,Account=chem Fairshare=0}'::text[]) w$$, :'now'),
    ARRAY['10', '3_[1-9]', '3_[1-9]', '10'], 'and follows its arguments');

-- A seeded queue: asking for each job, and for all at once, must agree with the listing.
SELECT setseed(0.6) \gset
SELECT count(pg_temp.pend(n::text, (ARRAY['ana', 'bo', 'cy'])[1 + n % 3], ago => floor(random() * 4) * interval '1 day',
    partition => (ARRAY['cpu', 'gpu', 'gpu,cpu'])[1 + floor(random() * 3)])) FROM generate_series(1000, 1059) n \gset
SELECT bag_eq(format('SELECT * FROM fairshare_why_pending(as_of => %L)', :'now'),
    'SELECT w.* FROM fairshare.queue q, pg_temp.why(q.job_id) w', 'one job or all');
SELECT bag_eq(format('SELECT job_id, jobs_ahead + 1 FROM fairshare_why_pending(as_of => %L) WHERE reason = ''Priority''', :'now'),
    format('SELECT job_id, min(position) FROM fairshare_priority(%L) WHERE reason = ''Priority'' GROUP BY 1', :'now'), 'jobs ahead and positions');

UPDATE fairshare.queue SET nice = floor(random() ^ 8 * -4e9), partition = (ARRAY['cpu', 'gpu', 'new', 'other', NULL])[1 + floor(random() * 5)]
WHERE job_id LIKE '10__';
CREATE TEMP TABLE tiered AS SELECT * FROM fairshare_priority(:'now', what_if => 'PartitionName=gpu PriorityTier=900');
SELECT results_eq('SELECT job_id, position::bigint FROM tiered', $$
    SELECT job_id, row_number() OVER (PARTITION BY t.partition ORDER BY t.priority DESC, submit_time, substring(job_id FROM '\d+')::int)
    FROM tiered t JOIN fairshare.queue USING (job_id)
    ORDER BY priority_tier DESC, t.priority DESC, submit_time, substring(job_id FROM '\d+')::int$$,
    'the order holds over the whole range of priorities, and each partition has its own line');

SELECT set_eq($$SELECT topic FROM fairshare.health_of_queue('hpc')$$, ARRAY['site factor'], 'only sprio is missing');
DELETE FROM fairshare.setting WHERE name LIKE 'Cluster%';
UPDATE fairshare.queue SET nice = NULL;
SELECT is((pg_temp.terms('9', 'PriorityWeightJobSize=1000')).job_size, 625::float8, 'the largest partition stands in for the cluster');
SELECT set_has('SELECT topic FROM fairshare.health', $$VALUES ('site factor'), ('cluster size'), ('queue fields')$$, 'and health says so');
INSERT INTO fairshare.override (cluster, change) VALUES ('hpc', 'ClusterCPUs=1000 ClusterNodes=10');
SELECT set_hasnt('SELECT topic FROM fairshare.health', $$VALUES ('cluster size')$$, 'unless an override gives the size');
DELETE FROM fairshare.override;

UPDATE fairshare.queue SET partition = repeat('cpu,', 200), qos = repeat('high,', 200) WHERE job_id = '9';
SELECT throws_ok('SELECT * FROM fairshare_priority()', '54000', NULL, 'endless lists of partitions and QOS are refused');

DELETE FROM fairshare.queue;
CREATE TABLE my_job (job_id, account, user_name, submit_time, start_time, end_time, time_limit, billing) AS VALUES
    (50, 'bio', 'ana', timestamptz '2026-03-01', timestamptz '2026-03-02', timestamptz '2026-03-03', 1440, 100),
    (51, 'bio', 'ana', '2026-03-03', NULL, NULL, 60, 8),
    (52, 'chem', 'cy', '2026-03-03', '2026-03-05', NULL, 60, 1),
    (53, 'chem', 'cy', NULL, '2026-03-04', NULL, 1440, 1);
SELECT fairshare_attach('hpc', 'my_job') \gset
SELECT results_eq($$SELECT reason, jobs_ahead, deciding_term, priority FROM pg_temp.why('51')$$,
    $$VALUES ('Priority', 1, 'fairshare', 3150::bigint)$$, 'a job that waits in an attached table');
SELECT matches((pg_temp.why('51', 'Account=bio GrpTRESMins=billing=100000')).explanation, 'and this job needs 480 \(GrpTRESMins\)',
    'asks for its billing');
SELECT matches((pg_temp.why('50')).explanation, '^It is not pending: it started at .* and ended at', 'one that has ended there');
SELECT matches((pg_temp.why('53')).explanation, '^It is not pending: it started at', 'one without a submit time');
SELECT throws_ok($$SELECT pg_temp.why('1')$$, '42704', NULL, 'the loaded jobs are then out of sight');
ALTER TABLE my_job DROP job_id;
SELECT throws_ok($$SELECT pg_temp.why('51')$$, '42704', NULL, 'and a table without ids has none to find');

SELECT * FROM finish();
ROLLBACK;
