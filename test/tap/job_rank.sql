-- fairshare_job_rank() steps usage forward and ranks one path at a time. It must equal fairshare_rank() at each
-- job's two times, on seeded random sites with every kind of tie and change.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';
\i test/job_rank_differences.sql

CREATE FUNCTION one_of(VARIADIC choices anycompatiblearray) RETURNS anycompatible LANGUAGE sql AS $$
    SELECT choices[1 + floor(random() * cardinality(choices))]
$$;
CREATE FUNCTION some_time() RETURNS timestamptz LANGUAGE sql
RETURN timestamptz '2026-01-01' + floor(random() * 250000) * interval '1s';

CREATE TABLE user_job (job_id text, account text, user_name text, partition text, qos text, submit_time timestamptz,
    start_time timestamptz, end_time timestamptz, time_limit interval, alloc_tres text);

CREATE PROCEDURE make_site(seed float8) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM setseed(seed);
    DELETE FROM user_job; DELETE FROM fairshare.job; DELETE FROM fairshare.setting; DELETE FROM fairshare.qos;
    DELETE FROM fairshare.balance; DELETE FROM fairshare.association;

    INSERT INTO fairshare.association (cluster, account, parent_account, shares)
    SELECT 'c', 'a' || i, CASE WHEN i < 3 THEN 'root' ELSE 'a' || floor(random() * i) END, one_of(1, 1, 1, 2, 0, NULL)
    FROM generate_series(0, 9) i;
    -- Some users join late, some leave, and some of those come back.
    INSERT INTO fairshare.association (cluster, account, user_name, shares, valid_from, valid_until)
    SELECT 'c', 'a' || i % 8, 'u' || i, one_of(1, 1, 1, 1, 3, 0, NULL),
           CASE WHEN i % 7 = 1 THEN some_time() ELSE '-infinity' END, CASE WHEN i % 7 = 2 THEN some_time() ELSE 'infinity' END
    FROM generate_series(0, 23) i;
    INSERT INTO fairshare.association (cluster, account, user_name, valid_from)
    SELECT 'c', account, user_name, valid_until + interval '5 hours' FROM fairshare.association WHERE user_name IN ('u2', 'u9');
    INSERT INTO fairshare.association (cluster, account, user_name, partition, valid_from, valid_until)
    VALUES ('c', 'a3', 'u3', 'gpu', some_time(), 'infinity'), ('c', 'a4', 'u4', 'gpu', '-infinity', some_time());

    WITH era AS (
        SELECT since, lead(since, 1, 'infinity') OVER (ORDER BY since) AS until
        FROM (VALUES ('-infinity'), (some_time()), (some_time())) e (since)),
    qos AS (
        INSERT INTO fairshare.qos (cluster, name, usage_factor, valid_from, valid_until)
        SELECT 'c', 'q', one_of(0, 0.5, 1, 1, 2), since, until FROM era)
    INSERT INTO fairshare.setting (cluster, name, value, valid_from, valid_until)
    SELECT 'c', name, one_of(VARIADIC choices), since, until FROM era, (VALUES
        ('PriorityDecayHalfLife', '{0,60,1-0,7-0}'::text[]), ('PriorityCalcPeriod', '{1,5,37}'),
        ('AccountingStorageEnforce', '{limits,limits,none}'), ('PriorityUsageResetPeriod', '{NONE,NONE,DAILY}')) s (name, choices);

    -- Users u16 to u23 are idle, and u24 is not in the tree. Open jobs become runaways an hour after their limit.
    INSERT INTO user_job
    SELECT n, 'a' || i % 8, 'u' || i, one_of('cpu'::text, 'gpu'), 'q', submit, start,
           CASE WHEN n % 9 > 0 THEN start + floor(random() ^ 4 * 90000) * interval '1s' END, '3 hours', 'cpu=' || one_of(1, 2, 3, 7)
    FROM (SELECT *, CASE WHEN n % 20 > 0 THEN submit + floor(random() ^ 4 * 40000) * interval '1s' END
          FROM (SELECT n, CASE WHEN n % 25 = 0 THEN 24 ELSE floor(random() * 16)::int END, some_time()
                FROM generate_series(1, 70) n) j (n, i, submit)) j (n, i, submit, start);
    -- Twins, who must tie.
    DELETE FROM user_job WHERE user_name = 'u8';
    INSERT INTO user_job SELECT job_id || 't', account, 'u8', partition, qos, submit_time, start_time, end_time, time_limit, alloc_tres
    FROM user_job WHERE user_name = 'u0';
    INSERT INTO fairshare.job (cluster, job_id, account, user_name, partition, qos, submit_time, start_time, end_time, time_limit, alloc_tres)
    SELECT 'c', * FROM user_job;
    INSERT INTO fairshare.balance (cluster, at, account, user_name, raw_usage)
    VALUES ('c', some_time(), 'a5', 'u5', 0), ('c', some_time(), 'a6', 'u6', 5000), ('c', some_time(), 'a7', NULL, 0);
END
$$;

CREATE FUNCTION check_site(seed int) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    flags text := (ARRAY[NULL, 'PriorityFlags=NO_FAIR_TREE', NULL, 'PriorityFlags=DEPTH_OBLIVIOUS', 'PriorityCalcPeriod=0'])[1 + seed % 5];
    since timestamptz := CASE WHEN seed % 3 = 0 THEN '2026-01-02 07:07' END;
    jobs regclass := CASE WHEN seed % 2 = 0 THEN 'user_job' END;
BEGIN
    CALL make_site(seed / 1000.0);
    RETURN NEXT is_empty(format('SELECT * FROM pg_temp.job_rank_differences(%L, %L, %L)', since, flags, jobs), format('seed %s equals fairshare_rank()', seed));
    RETURN NEXT set_eq(format('SELECT job_id, submit_time, start_time FROM fairshare_job_rank(%L, jobs => %L)', since, jobs),
        format('SELECT job_id, submit_time, start_time FROM user_job WHERE submit_time >= coalesce(%L, submit_time)', since), 'and has every job');
END
$$;

INSERT INTO fairshare.cluster (name, time_zone) VALUES ('c', 'UTC');
SET client_min_messages = error;
SELECT check_site(seed) FROM generate_series(1, 12) seed;
RESET client_min_messages;

CREATE TABLE every_job AS SELECT * FROM fairshare_job_rank();
SELECT bag_eq($$SELECT * FROM fairshare_job_rank(user_name => 'u3')$$, $$SELECT * FROM every_job WHERE user_name = 'u3'$$,
              'one user''s jobs are ranked among everyone''s');
SELECT bag_eq($$SELECT * FROM fairshare_job_rank('2026-01-02', '2026-01-03', 'a0')$$,
              $$SELECT * FROM every_job WHERE account = 'a0' AND submit_time >= '2026-01-02' AND submit_time < '2026-01-03'$$,
              'so are an account''s jobs of one day, wherever they started');
SELECT results_eq($$SELECT DISTINCT association_key, rank_at_submit FROM every_job WHERE user_name = 'u24'$$, $$VALUES ('c/a0', NULL::int)$$,
                  'a user who is not in the tree has no rank');
SELECT is_empty($$SELECT * FROM fairshare_job_rank('2020-01-01', '2021-01-01')$$, 'a period without jobs');
SELECT throws_ok($$SELECT fairshare_job_rank('2021-01-01', '2020-01-01')$$, '22023');

CREATE VIEW bare_job AS SELECT account, user_name, start_time, end_time, alloc_tres FROM user_job;
SELECT results_eq($$SELECT count(*), count(rank_at_submit), count(user_count) FROM fairshare_job_rank(jobs => 'bare_job')$$,
                  'SELECT count(start_time), 0::bigint, count(start_time) FROM user_job', 'a table without submit_time has ranks at the start');
DELETE FROM fairshare.association;
SELECT is_empty('SELECT * FROM pg_temp.job_rank_differences()', 'a tree that is made of the jobs'' names');

SELECT * FROM finish();
ROLLBACK;
