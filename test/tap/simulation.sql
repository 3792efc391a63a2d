-- Seeded random sites: the closed form against a controller that is simulated tick by tick, with
-- eras, restarts, daily and manual resets; and the laws that every ranking obeys.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';

CREATE TABLE era (since int, until int, half_life int, period int, boot int, limits bool, daily bool, factor float8, weight float8);
CREATE TABLE run (n int, user_name text, s int, e int, cpus int);
CREATE TABLE pardon (at int, user_name text);
\set t0 1767225600

CREATE PROCEDURE make_site(seed float8, t0 int) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM setseed(seed);
    TRUNCATE era, run, pardon, fairshare.job, fairshare.setting, fairshare.partition, fairshare.qos, fairshare.balance,
        fairshare.association, fairshare.cluster;

    INSERT INTO era
    SELECT since, lead(since, 1, t0 + 999999) OVER (ORDER BY since), (ARRAY[0, 3600, 86400, 604800])[1 + floor(random() * 4)],
        60 * (10 + floor(random() * 50)), since, random() < 0.7, random() < 0.3, floor(random() * 8) / 4, 0.5 + floor(random() * 9) / 4
    FROM (SELECT t0 + i * 50000 + (random() * 40000)::int * sign(i)::int FROM generate_series(0, 3) i) e (since);
    INSERT INTO run
    SELECT n, 'u' || floor(random() * 6), s, s + floor(random() ^ 4 * 90000), 1 + floor(random() * 16)
    FROM (SELECT n, t0 + 1 + floor(random() * 230000) FROM generate_series(1, 60) n) r (n, s);
    INSERT INTO pardon SELECT t0 + floor(random() * 230000), 'u' || i FROM generate_series(0, 1) i;

    INSERT INTO fairshare.cluster (name, time_zone) VALUES ('c', 'UTC');
    INSERT INTO fairshare.association (cluster, account, parent_account) VALUES ('c', 'a0', 'root'), ('c', 'a1', 'a0');
    INSERT INTO fairshare.association (cluster, account, user_name, shares) SELECT 'c', 'a' || i % 2, 'u' || i, 1 + i FROM generate_series(0, 5) i;
    INSERT INTO fairshare.setting (cluster, name, value, valid_from, valid_until)
    SELECT 'c', name, value, to_timestamp(since), to_timestamp(until)
    FROM era, LATERAL (VALUES ('PriorityDecayHalfLife', (half_life / 60)::text), ('PriorityCalcPeriod', (period / 60)::text), ('BOOT_TIME', boot::text),
        ('AccountingStorageEnforce', CASE WHEN limits THEN 'limits' ELSE 'none' END),
        ('PriorityUsageResetPeriod', CASE WHEN daily THEN 'DAILY' ELSE 'NONE' END)) s (name, value);
    INSERT INTO fairshare.partition (cluster, name, billing_weights, valid_from, valid_until)
    SELECT 'c', 'p', 'CPU=' || weight, to_timestamp(since), to_timestamp(until) FROM era;
    INSERT INTO fairshare.qos (cluster, name, usage_factor, valid_from, valid_until)
    SELECT 'c', 'q', factor, to_timestamp(since), to_timestamp(until) FROM era;
    INSERT INTO fairshare.job (cluster, job_id, account, user_name, partition, qos, start_time, end_time, alloc_tres)
    SELECT 'c', n, 'a' || right(user_name, 1)::int % 2, user_name, 'p', 'q', to_timestamp(s), to_timestamp(e), 'cpu=' || cpus FROM run;
    INSERT INTO fairshare.balance (cluster, at, account, user_name)
    SELECT 'c', to_timestamp(at), 'a' || right(user_name, 1)::int % 2, user_name FROM pardon;
END
$$;

-- Each user's usage after every tenth tick.
CREATE FUNCTION simulate() RETURNS TABLE (tick int, user_name text, usage float8) LANGUAGE plpgsql AS $$
DECLARE
    used float8[] := array_fill(0, ARRAY[6], ARRAY[0]);
    previous int := (SELECT min(since) FROM era);
    ticks int := 0;
    runs run[] := ARRAY(SELECT r FROM run r);
    event record;
    r run;
    x int;
BEGIN
    FOR event IN
        SELECT e.*, era.*, CASE WHEN half_life = 0 THEN 1 ELSE 1 - 0.693::float8 / half_life END AS d
        FROM (SELECT t, 1, NULL::int, NULL::run FROM era, generate_series(since, least(until - 1, previous + 260000), period) t
              UNION ALL SELECT e, 2, right(j.user_name, 1)::int, j FROM run j
              UNION ALL SELECT at, 3, right(p.user_name, 1)::int, NULL FROM pardon p) e (at, kind, owner, job)
        JOIN era ON at >= since AND at < until
        ORDER BY at, kind
    LOOP
        IF event.kind = 1 THEN
            FOR i IN 0..5 LOOP
                used[i] := CASE WHEN event.daily AND event.at / 86400 > previous / 86400 THEN 0 ELSE used[i] * event.d ^ (event.at - previous) END;
            END LOOP;
            FOREACH r IN ARRAY runs LOOP
                CONTINUE WHEN r.s >= event.at OR r.e < event.at;
                x := event.at - greatest(r.s, previous);
                used[right(r.user_name, 1)::int] := used[right(r.user_name, 1)::int] + x * event.d ^ x * r.cpus * event.weight * event.factor;
            END LOOP;
            previous := event.at;
            ticks := ticks + 1;
            IF ticks % 10 = 0 OR event.at = event.since THEN
                RETURN QUERY SELECT event.at, 'u' || i, used[i] FROM generate_series(0, 5) i;
            END IF;
        ELSIF event.kind = 2 AND event.limits THEN
            x := event.at - greatest((event.job).s, previous);
            used[event.owner] := used[event.owner] + x * event.d ^ x * (event.job).cpus * event.weight * event.factor;
        ELSIF event.kind = 3 THEN
            used[event.owner] := 0;
        END IF;
    END LOOP;
END
$$;

CREATE VIEW own_job AS SELECT * FROM fairshare.job ORDER BY md5(job_id);

CREATE FUNCTION check_site(seed float8, t0 int) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    CALL make_site(seed, t0);
    CREATE TABLE simulated AS SELECT * FROM simulate();
    CREATE TABLE ranked AS SELECT tick, r.* FROM (SELECT DISTINCT tick FROM simulated) t, fairshare_rank(to_timestamp(tick)) r;

    RETURN NEXT cmp_ok((SELECT count(*) FROM simulated WHERE usage > 0), '>', 20::bigint, format('seed %s: the simulation has usage', seed));
    RETURN NEXT is_empty($q$
        SELECT tick, user_name, usage, raw_usage FROM simulated LEFT JOIN ranked USING (tick, user_name)
        WHERE (abs(usage - raw_usage) <= 1e-9 * usage) IS NOT TRUE$q$, 'the closed form equals it');
    RETURN NEXT is_empty($q$
        SELECT a.tick, a.account FROM ranked a JOIN ranked c ON c.tick = a.tick AND c.parent_account = a.account
        WHERE a.user_name IS NULL GROUP BY a.tick, a.account, a.raw_usage
        HAVING abs(sum(c.raw_usage) - a.raw_usage) > 1e-12 * a.raw_usage$q$, 'an account''s usage is the sum of what lies below it');
    RETURN NEXT set_eq('TABLE ranked',
        $q$SELECT tick, r.* FROM (SELECT DISTINCT tick FROM simulated) t, fairshare_rank(to_timestamp(tick), jobs => 'own_job') r$q$,
        'the same rows in another order, as an own table, give the same bits');
    DROP TABLE simulated, ranked;
END
$$;

SELECT check_site(seed / 20.0, :t0) FROM generate_series(1, 12) seed;

-- Twins have the same jobs, so they must tie under any plan.
TRUNCATE fairshare.setting, fairshare.balance, fairshare.association, fairshare.job;
SELECT setseed(0.5) \gset
CREATE TABLE twin_job AS
SELECT 'lab' AS account, 'u' || pair || twin AS user_name, start_time, end_time, billing
FROM (SELECT n % 10 AS pair, start_time, start_time + random() ^ 3 * interval '9 days' AS end_time, random() * 100 AS billing
      FROM (SELECT n, timestamptz '2026-01-01' + random() * interval '90 days' FROM generate_series(1, 30000) n) s (n, start_time)) j,
     unnest(ARRAY['a', 'b']) twin
ORDER BY random();
ANALYZE twin_job;

SET max_parallel_workers_per_gather = 0;
CREATE TABLE serial AS SELECT * FROM fairshare_rank('2026-04-01', jobs => 'twin_job');
SELECT is(count(DISTINCT rank), 10::bigint, 'twins tie') FROM serial;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 3;
SELECT results_eq($$SELECT * FROM fairshare_rank('2026-04-01', jobs => 'twin_job')$$, 'TABLE serial', 'workers change no bit');

INSERT INTO fairshare.job (cluster, job_id, raw_job_id, submit_time, account, user_name, start_time, end_time, alloc_tres)
SELECT 'c', ctid::text, ctid::text, start_time, account, user_name, start_time, end_time, 'billing=' || billing FROM twin_job;
SELECT results_eq($$SELECT * FROM fairshare_rank('2026-04-01')$$, 'TABLE serial', 'nor does the packed copy');

SELECT * FROM finish();
ROLLBACK;
