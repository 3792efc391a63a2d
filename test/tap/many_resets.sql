-- Resets that cut no windows give what those that do give. An override that reshapes the tree, here in vain,
-- makes every reset cut one.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';
SET client_min_messages = warning;
DO $$ BEGIN PERFORM setseed(0.25); END $$;

CREATE FUNCTION pick(n integer) RETURNS integer LANGUAGE sql RETURN 1 + floor(random() * n);
CREATE FUNCTION some_time() RETURNS timestamptz LANGUAGE sql RETURN timestamptz '2026-03-01' + pick(40 * 86400) * interval '1s';

INSERT INTO fairshare.cluster (name, time_zone) VALUES ('hpc', 'UTC');
INSERT INTO fairshare.setting (cluster, name, value)
VALUES ('hpc', 'PriorityCalcPeriod', '5'), ('hpc', 'PriorityDecayHalfLife', '10-0'), ('hpc', 'BOOT_TIME', '1700000017');

-- Every lab moves once, lab 9 is deleted, and labs 11 and 12 and user 5 are known only from jobs.
INSERT INTO fairshare.association (cluster, account, parent_account) SELECT 'hpc', 'dept' || n, 'root' FROM generate_series(1, 3) n;
INSERT INTO fairshare.association (cluster, account, parent_account, valid_from, valid_until)
SELECT 'hpc', 'lab' || n, 'dept' || pick(3), period.*
FROM (SELECT n, some_time() AS moved FROM generate_series(1, 10) n) lab,
     LATERAL (VALUES (timestamptz '-infinity', moved), (moved, 'infinity')) period (valid_from, valid_until)
WHERE n <> 9 OR period.valid_until = moved;
INSERT INTO fairshare.association (cluster, account, user_name, partition)
SELECT 'hpc', 'lab' || n, 'user' || u, partition
FROM generate_series(1, 10) n, (VALUES (1, NULL), (2, NULL), (3, NULL), (3, 'gpu'), (4, 'gpu')) member (u, partition) WHERE n <> 9;

INSERT INTO fairshare.job (cluster, job_id, account, user_name, partition, start_time, end_time, alloc_tres)
SELECT 'hpc', n, 'lab' || pick(12), 'user' || pick(5), (ARRAY['cpu', 'gpu'])[pick(2)],
       start, start + floor(exp(random() * 13)) * interval '1s', 'cpu=' || pick(4)
FROM (SELECT n, some_time() AS start FROM generate_series(1, 70000) n) job;

INSERT INTO fairshare.balance (cluster, at, account, user_name, partition, tres_minutes)
SELECT 'hpc', some_time(), 'lab' || pick(12), NULL, NULL, '' FROM generate_series(1, 25)
UNION ALL SELECT 'hpc', some_time(), 'dept' || pick(3), NULL, NULL, '' FROM generate_series(1, 4)
UNION ALL SELECT 'hpc', some_time(), 'lab' || pick(12), 'user' || (ARRAY[1, 2, 5])[pick(3)], NULL, '' FROM generate_series(1, 25)
UNION ALL SELECT 'hpc', some_time(), 'lab' || pick(8), 'user' || 2 + pick(2), 'gpu', '' FROM generate_series(1, 10)
UNION ALL VALUES ('hpc', timestamptz '2026-03-04 10:00:07', 'root', NULL, NULL, ''), ('hpc', '2026-03-05', 'lab1', 'user3', NULL, '');
DO $$ BEGIN PERFORM fairshare.repack(); END $$;
SELECT isnt_empty('TABLE fairshare.pack_total', 'totals are stored in spite of the resets');

CREATE TABLE moment AS
SELECT some_time() AS at FROM generate_series(1, 4)
UNION SELECT timestamptz '2026-05-20'
UNION (SELECT at + interval '1s' FROM fairshare.balance ORDER BY at DESC LIMIT 3);
CREATE TABLE copy_of_jobs AS SELECT account, user_name, partition, start_time, end_time, alloc_tres FROM fairshare.job;

CREATE VIEW answer (question, name, value) AS
SELECT concat_ws(' ', at, live, what_if), association_key, raw_usage
FROM moment, (VALUES (false, NULL), (true, 'AccountingStorageEnforce=limits')) how (live, what_if),
     fairshare.rank_rows(at, NULL, what_if, NULL, NULL, live)
UNION ALL
SELECT 'a user''s table', association_key, raw_usage FROM fairshare_rank('2026-04-08', 'hpc', jobs => 'copy_of_jobs')
UNION ALL
SELECT 'history ' || at, association_key, raw_usage FROM fairshare_history(since => '2026-03-02', until => '2026-04-12', step => '50 hours')
UNION ALL
SELECT 'jobs', coalesce(job_id, association_key), remains FROM fairshare_job_usage(account => 'lab2', as_of => '2026-04-01');

CREATE TABLE without_cuts AS TABLE answer;
INSERT INTO fairshare.override (cluster, change) VALUES ('hpc', 'Account=nowhere Remove=yes');
CREATE TABLE with_cuts AS TABLE answer;

SELECT cmp_ok(count(*), '>', 2000::bigint, 'many values are compared') FROM with_cuts WHERE value > 0;
SELECT is_empty($$SELECT * FROM without_cuts a FULL JOIN with_cuts b USING (question, name)
                  WHERE (abs(a.value - b.value) <= 1e-11 * b.value) IS NOT TRUE LIMIT 5$$, 'and all agree');

SELECT * FROM finish();
ROLLBACK;
