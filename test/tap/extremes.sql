-- No argument crashes a function. test/system/slurmdbd.t has the one that connects to another server.
BEGIN;
SELECT no_plan();
SET LOCAL client_min_messages = error;

\set recording equal-share
\i test/recording.sql
SELECT count(*) AS reports FROM recorded_file f, fairshare_load(data, 'lab', :'time_zone', f.as_of)
WHERE name IN ('squeue.txt', 'sshare.txt') AND f.as_of = :'as_of' \gset
SELECT job_id, account, user_name FROM fairshare.queue ORDER BY job_id LIMIT 1 \gset

\i test/extreme_calls.sql
INSERT INTO ordinary VALUES ('account', :'account'), ('user_name', :'user_name'), ('job_id', :'job_id'),
    ('data', (SELECT data::text FROM recorded_file WHERE path = 'qos.txt'));

SELECT cmp_ok(count(DISTINCT function), '>=', 20::bigint, 'the walk finds the functions') FROM argument;
SELECT is(string_agg(pg_temp.fault(query), E'\n'), NULL, format('%s survives %s calls', function::regproc, count(*)))
FROM (SELECT DISTINCT * FROM call) c GROUP BY function ORDER BY function;

SELECT * FROM finish();
ROLLBACK;
