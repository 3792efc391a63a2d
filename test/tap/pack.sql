-- The packed copy gives what a scan gives, whatever is done to fairshare.job.
BEGIN;
SELECT no_plan();

CREATE FUNCTION scanned(as_of timestamptz) RETURNS SETOF fairshare.rank_row LANGUAGE sql SET fairshare.use_pack = off
AS 'SELECT * FROM fairshare_rank(as_of)';
CREATE FUNCTION agrees(name text) RETURNS text LANGUAGE sql RETURN results_eq(
    $$SELECT r.* FROM unnest('{2026-02-01,2026-06-01,2085-01-01}'::timestamptz[]) t, fairshare_rank(t) r$$,
    $$SELECT r.* FROM unnest('{2026-02-01,2026-06-01,2085-01-01}'::timestamptz[]) t, scanned(t) r$$, name);
CREATE SEQUENCE id;
CREATE PROCEDURE add_jobs(count int, sizes int DEFAULT 9, longest interval DEFAULT '20 days') LANGUAGE sql AS $$
    INSERT INTO fairshare.job (cluster, job_id, raw_job_id, submit_time, account, user_name, partition, start_time, end_time, alloc_tres)
    SELECT 'c' || n % 2, n, n, start_time, 'a' || n % 3, 'u' || n % 7, 'p' || n % 5, CASE WHEN n % 40 > 0 THEN start_time END,
        CASE WHEN n % 50 > 0 THEN start_time + random() ^ 5 * longest END, format('cpu=%s,energy=%s,mem=1G', 1 + n % sizes, n)
    FROM (SELECT nextval('id'), timestamptz '2026-01-01' + random() * interval '90 days' FROM generate_series(1, count)) j (n, start_time)
$$;
SELECT setseed(0.7) \gset

CALL add_jobs(5000);
SELECT agrees('after an insert');
SELECT is(sum(runs), 4900::bigint, 'every ended run is packed') FROM fairshare.pack_segment;
SELECT is_empty('TABLE fairshare.pack_mark', 'and none is marked');

INSERT INTO fairshare.association (cluster, account, parent_account) SELECT 'c' || c, 'a' || a, 'root' FROM generate_series(0, 1) c, generate_series(0, 2) a;
INSERT INTO fairshare.association (cluster, account, user_name, partition)
SELECT cluster, account, 'u' || u, CASE WHEN p THEN 'p1' END FROM fairshare.association, generate_series(0, 5) u, unnest('{t,f}'::bool[]) p WHERE u < 2 OR NOT p;
INSERT INTO fairshare.setting (cluster, name, value) VALUES ('c1', 'PriorityCalcPeriod', '5');
SELECT agrees('with associations for partitions');

UPDATE fairshare.job SET state = 'COMPLETED', max_rss = 1;
UPDATE fairshare.job SET end_time = start_time + interval '1 hour' WHERE end_time IS NULL;
SELECT is_empty('TABLE fairshare.pack_mark', 'ending a run, or changing what is not packed, marks nothing');
SELECT agrees('after runs have ended');

UPDATE fairshare.job SET end_time = end_time + interval '3 days', user_name = 'u1' WHERE job_id LIKE '%11';
DELETE FROM fairshare.job WHERE job_id LIKE '%22';
UPDATE fairshare.job SET end_time = NULL WHERE job_id LIKE '%33';
UPDATE fairshare.job SET cluster = 'c0' WHERE job_id LIKE '%45';
SELECT agrees('after updates and deletes');
SELECT fairshare.repack();
SELECT is_empty('TABLE fairshare.pack_mark', 'a repack leaves no marks');
SELECT agrees('after a repack');

DO 'BEGIN FOR i IN 1..40 LOOP CALL add_jobs(4); END LOOP; END';
SELECT fairshare.repack();
SELECT cmp_ok(count(*), '<=', 6::bigint, 'small segments are merged') FROM fairshare.pack_segment;
SELECT agrees('after a merge');

CALL add_jobs(140000, 1000000);
CALL add_jobs(2000, 9, '60 years');
SELECT agrees('with many shapes and long runs');

-- Old windows of large segments are not read again, unless the policy, the tree or the runs differ.
SELECT fairshare.repack();
SELECT is(count(DISTINCT cluster), 2::bigint, 'totals are kept') FROM fairshare.pack_total;
SELECT agrees('with totals');
UPDATE fairshare.association SET grp_tres_mins = 'CPU=5' WHERE user_name = 'u2';
SELECT count(*) AS kept FROM fairshare.pack_total \gset
SELECT fairshare.repack();
SELECT is(count(*), 2 * :kept::bigint, 'for a TRES that has a limit too') FROM fairshare.pack_total;
CREATE TABLE limits AS SELECT * FROM fairshare_limits('u2', 'a0', '2026-06-01', 'c0');
SET fairshare.use_pack = off;
SELECT results_eq('TABLE limits', $$SELECT * FROM fairshare_limits('u2', 'a0', '2026-06-01', 'c0') WHERE used > 0$$, 'whose counter they give');
RESET fairshare.use_pack;
CREATE TABLE pages AS TABLE fairshare.pack_page;
DELETE FROM fairshare.pack_page;
SELECT cmp_ok(min(raw_usage), '>', 0::float8, 'which are used') FROM fairshare_rank('2026-06-01') WHERE depth = 0;
INSERT INTO fairshare.pack_page TABLE pages;
INSERT INTO fairshare.override (cluster, change) VALUES ('c0', 'TRESBillingWeights=CPU=3'), ('c1', 'PriorityDecayHalfLife=900-0');
SELECT agrees('totals of another policy are not');
SELECT agrees('but a connection makes its own for what it is asked again');
DELETE FROM fairshare.pack_page;
SELECT cmp_ok(min(raw_usage), '>', 0::float8, 'and uses them') FROM fairshare_rank('2026-06-01') WHERE depth = 0;
INSERT INTO fairshare.pack_page TABLE pages;
SELECT fairshare.repack();
UPDATE fairshare.association SET partition = 'p2' WHERE partition = 'p1';
SELECT agrees('nor those of other associations');
SELECT fairshare.repack();
DELETE FROM fairshare.job WHERE job_id LIKE '%555';
SELECT agrees('nor those of runs that are gone');
INSERT INTO fairshare.setting (cluster, name, value) VALUES ('c0', 'PriorityMaxAge', 'broken');
SELECT lives_ok('SELECT fairshare.repack()', 'a broken policy does not stop a repack');
DELETE FROM fairshare.setting WHERE value = 'broken';

INSERT INTO fairshare.job (cluster, job_id, raw_job_id, submit_time, account, user_name, start_time, end_time, alloc_tres)
SELECT 'c0', 'm' || n, 'm' || n, '2026-03-01', 'a0', 'many' || n, '2026-03-01', '2026-03-02', 'cpu=1' FROM generate_series(1, 66000) n;
SELECT isnt_empty('SELECT FROM fairshare.pack_segment WHERE is_full', 'a full dictionary ends a segment');
SELECT agrees('with many users');

TRUNCATE fairshare.job;
SELECT is_empty('SELECT FROM fairshare_rank() WHERE raw_usage > 0', 'TRUNCATE empties the pack');

ALTER TABLE fairshare.job DISABLE TRIGGER pack_inserts;
CALL add_jobs(100);
ALTER TABLE fairshare.job ENABLE TRIGGER pack_inserts;
SELECT agrees('after a restore with triggers disabled');
CALL add_jobs(100);
SELECT agrees('and the next insert');
SELECT fairshare.repack();

SET session_replication_role = replica;
CALL add_jobs(100);
DELETE FROM fairshare.job WHERE job_id LIKE '%7';
SELECT agrees('as a replica');
SELECT fairshare.repack(rebuild => true);
RESET session_replication_role;
SELECT agrees('after a rebuild');

CREATE VIEW packed AS SELECT (SELECT sum(runs) FROM fairshare.pack_segment) = count(end_time) AS wholly FROM fairshare.job;
ALTER TABLE fairshare.job DISABLE TRIGGER pack_inserts;
CALL add_jobs(100);
SELECT agrees('while a trigger is disabled');
ALTER TABLE fairshare.job ENABLE TRIGGER pack_inserts;
CALL add_jobs(100);
SELECT agrees('and when it has been enabled again');
SELECT fairshare.repack();
SELECT ok(wholly, 'the next repack packs what it missed') FROM packed;

CREATE VIEW trigger_state AS SELECT tgname, tgenabled FROM pg_trigger WHERE tgrelid = 'fairshare.job'::regclass;
CREATE TABLE installed_state AS TABLE trigger_state;
ALTER TABLE fairshare.job ENABLE TRIGGER ALL;
SET session_replication_role = replica;
CALL add_jobs(100);
RESET session_replication_role;
SELECT agrees('as a replica whose triggers were all enabled alike');
SELECT fairshare.repack();
SELECT set_eq('TABLE trigger_state', 'TABLE installed_state', 'a repack puts the triggers back');
SELECT ok(wholly, 'and packs all runs') FROM packed;
SELECT agrees('which are right');

-- From within a statement, before our triggers have seen its rows.
CREATE VIEW standing_is_right AS
SELECT (SELECT array_agg(raw_usage ORDER BY association_key) FROM fairshare.standing)
    = (SELECT array_agg(raw_usage ORDER BY association_key) FROM scanned('2026-06-01')) AS yes;
CREATE FUNCTION refresh() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM fairshare_refresh('2026-06-01'); RETURN NULL; END $$;
CREATE TRIGGER a_refresh AFTER INSERT ON fairshare.job EXECUTE FUNCTION refresh();
UPDATE fairshare.job SET alloc_tres = 'cpu=7';
CALL add_jobs(10);
DROP TRIGGER a_refresh ON fairshare.job;
SELECT ok(yes, 'a refresh from a trigger stores the new runs') FROM standing_is_right;
SELECT agrees('and does not pack them twice');
WITH changed AS (UPDATE fairshare.job SET alloc_tres = 'cpu=9' RETURNING 1) SELECT count(*), fairshare_refresh('2026-06-01') FROM changed \gset
SELECT ok(yes, 'one within an UPDATE stores its changes') FROM standing_is_right;
INSERT INTO fairshare.job (cluster, account, user_name, start_time, end_time, alloc_tres)
VALUES ('c0', 'a0', 'u0', '2026-05-01', '2026-05-02', 'cpu=1') RETURNING fairshare.repack(rebuild => true) \gset
SELECT agrees('after a rebuild in RETURNING');
SELECT fairshare.repack();
SELECT ok(wholly, 'which the next repack completes') FROM packed;

SELECT throws_like($$UPDATE fairshare.job SET alloc_tres = 'cpu=lots' WHERE end_time IS NULL$$, 'invalid TRES list "cpu=lots"%');
SELECT throws_like($$UPDATE fairshare.job SET end_time = '2200-01-01'$$, '%has the time 2200-01-01%');

SELECT * FROM finish();
ROLLBACK;
