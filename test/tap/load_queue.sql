-- squeue and sprio.
BEGIN;
SELECT no_plan();
\i test/load_text.sql

\set header 'JOBID|ACCOUNT|USER|PARTITION|QOS|STATE|REASON|SUBMIT_TIME|ACCRUE_TIME|TIME_LIMIT|NICE|TRES_PER_NODE|TRES_ALLOC|PRIORITY|\n'
\set jobs '7_[5-99%5]|arts|ana|cpu,gpu|normal|PENDING|ReqNodeNotAvail, UnavailableNodes:n1|2026-01-02T00:00:00|N/A|30:00|-5|N/A|cpu=2,gres/gpu=2|4294967294|\n8|arts|bo|cpu|high|RUNNING|None|1767312000|1767312000|UNLIMITED|0|N/A|cpu=1|0.5|\n'
SELECT pg_temp.load('q', :'header' || :'jobs', 5);
SELECT results_eq($$
    SELECT job_id, partition, state, reason, submit_time, accrue_time, time_limit, nice::int, tres, priority FROM fairshare.queue ORDER BY 1
$$, $$VALUES
    ('7_[5-99%5]', 'cpu,gpu', 'PENDING', 'ReqNodeNotAvail, UnavailableNodes:n1', pg_temp.day(1), NULL, interval '30 min', -5, 'cpu=2,gres/gpu=2', 4294967294),
    ('8', 'cpu', 'RUNNING', 'None', pg_temp.day(1), pg_temp.day(1), NULL, 0, 'cpu=1', 2147483648)
$$, 'squeue with a format');

CREATE TEMP VIEW waiting AS SELECT count(*)::int FROM fairshare.queue WHERE cluster = 'q';
SELECT is(added + changed, 0::bigint, 'loading it again changes nothing') FROM pg_temp.load('q', :'header' || :'jobs', 5);
SELECT pg_temp.load('q', :'header', 4);
SELECT is((TABLE waiting), 2, 'an older queue does not replace it');
SELECT is(rejected, 1::bigint, 'a broken line is reported') FROM pg_temp.load('q', :'header' || E'9|arts|an\n', 6);
SELECT is((TABLE waiting), 2, 'and alone does not empty the queue');
SELECT pg_temp.load('q', :'header', 7);
SELECT is((TABLE waiting), 0, 'a header alone does');
SELECT pg_temp.load('q', :'header' || :'jobs', 6);
SELECT is((TABLE waiting), 0, 'and the queue stays empty when an older one follows');

SELECT is(warnings, 1::bigint, 'a cut id is pointed out') FROM pg_temp.load('default', $$
             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)
12345678_[100-200%       cpu   my job      ana PD       0:00      1 (JobArrayTaskLimit)
                 9       cpu    other       bo  R    1:02:03      2 n[1-2]
$$);
SELECT results_eq($$SELECT user_name, state, reason FROM fairshare.queue WHERE cluster = 'default' ORDER BY 1$$,
    $$VALUES ('ana', 'PENDING', 'JobArrayTaskLimit'), ('bo', 'RUNNING', NULL)$$, 'the default layout');

SELECT pg_temp.load('by priority', $$
JOBID|PARTITION|STATE|REASON
5|gpu|PENDING|Priority
6|gpu,cpu|PENDING|Priority
5|cpu|PENDING|Priority
7|cpu|RUNNING|None
7|gpu|PENDING|Priority
$$);
SELECT results_eq($$SELECT partition FROM fairshare.queue WHERE cluster = 'by priority' ORDER BY job_id$$,
    ARRAY['cpu,gpu', 'gpu,cpu', 'cpu'], 'a waiting job that is listed once for each partition has them all');

SELECT is(kind, 'queue', 'JSON of the queue is not history') FROM pg_temp.load('json', $${"jobs": [
 {"job_id": 3, "job_state": ["PENDING", "REQUEUED"], "user_name": "ana", "array_job_id": {"set": true, "number": 3},
  "array_task_string": "4-9%2", "time_limit": {"set": true, "infinite": false, "number": 90}, "start_time": 0,
  "tres_alloc_str": "", "tres_req_str": "cpu=4"},
 {"job_id": 4, "job_state": "COMPLETED", "user_name": "bo", "array_job_id": 0, "array_task_id": null,
  "time_limit": {"set": false, "infinite": true, "number": 0}, "start_time": 1767312000,
  "tres_alloc_str": "cpu=2", "tres_req_str": "cpu=1"}]}$$);
SELECT results_eq($$SELECT job_id, state, time_limit, start_time, tres FROM fairshare.queue WHERE cluster = 'json' ORDER BY 1$$,
    $$VALUES ('3_[4-9%2]', 'PENDING', interval '90 min', NULL, 'cpu=4'), ('4', 'COMPLETED', NULL, pg_temp.day(1), 'cpu=2')$$, 'its jobs');
SELECT is_empty('TABLE fairshare.job', 'add no runs');
SELECT is(changed, 2::bigint, 'an empty reply empties the queue') FROM pg_temp.load('json', '{"jobs": [], "last_update": 1}');

SELECT pg_temp.refuses(E'job_id,user,account,submit_time,start_time,end_time\n1,ana,arts,1,2,3\n', '%', 'a table of past jobs is no queue');

SELECT pg_temp.load('parsable', $$
JOBID|PARTITION|USER|PRIORITY|SITE|AGE|ASSOC|FAIRSHARE|JOBSIZE|PARTITION|QOS|NICE|TRES
5|cpu|ana|600|-4|100|0|300|4|200|0|0|cpu=0,mem=-1
5|gpu|ana|900|-4|100|0|300|4|500|0|0|
$$);
SELECT pg_temp.load('aligned', $$
          JOBID PARTITION   PRIORITY       SITE        AGE  FAIRSHARE  PARTITION
              5 cpu              600         -4        100        300        200
              5 gpu              900         -4        100        300        500
$$);
SELECT results_eq(format($$SELECT partition, priority::int, site::int, fairshare::int, partition_factor::int
                           FROM fairshare.reported_priority WHERE cluster = %L ORDER BY 1$$, c),
    $$VALUES ('cpu', 600, -4, 300, 200), ('gpu', 900, -4, 300, 500)$$, 'sprio, ' || c) FROM unnest('{parsable,aligned}'::text[]) c;
SELECT is(count(job_size), 0::bigint, 'a term that was not printed is unknown') FROM fairshare.reported_priority WHERE cluster = 'aligned';
SELECT pg_temp.load('named', $$
JOBID|PARTITION|PRIORITY|AGE|QOSNAME|QOS
5|cpu|600|100|high|500
5|cpu|200|100|normal|100
$$);
SELECT results_eq($$SELECT qos_name, priority::int FROM fairshare.reported_priority WHERE cluster = 'named' ORDER BY 1$$,
    $$VALUES ('high', 600), ('normal', 200)$$, 'a job has a row for each QOS');
SELECT pg_temp.load('unnamed', E'JOBID|PARTITION|PRIORITY|AGE\n5|cpu|600|100\n5|cpu|200|100\n');
SELECT results_eq($$SELECT qos_name, priority::int FROM fairshare.reported_priority WHERE cluster = 'unnamed'$$,
    $$VALUES ('', 600)$$, 'without their names, the first is kept');
SELECT pg_temp.refuses(E'JOBID|PRIORITY|AGE\n5|0.00000014|0.1\n', '%unweighted%', 'sprio -n');

SELECT * FROM finish();
ROLLBACK;
