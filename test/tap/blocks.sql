-- The building blocks.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';

SELECT is(fairshare_billing('cpu=4,mem=32G,gres/gpu=1', 'CPU=1,Mem=0.25G,GRES/gpu=8', flags), rate, 'billing under ' || flags)
FROM (VALUES ('', 20::float8), ('max_tres', 8), ('MAX_TRES_GRES', 16)) t (flags, rate);
SELECT is(fairshare_billing('cpu=4,license/x=2,gres/gpu=1', 'CPU=1,License/x=3,GRES/gpu=8', 'MAX_TRES'), 14::float8,
    'licenses add to the largest');
SELECT is(fairshare_billing('cpu=4,mem=30G,billing=11', 'CPU=1.0,Mem=0.25G,billing=9'), 11.5::float8,
    'the rate is not rounded, and billing itself never counts');
SELECT is(fairshare_billing('cpu=1,gres/gpu=8'), 1::float8, 'without weights a job costs its CPUs');
SELECT is(fairshare_billing('gres/gpu=2,gres/gpu:a=2', 'GRES/gpu=1,GRES/gpu:a=10'), 22::float8, 'a type has its own weight');
SELECT is(fairshare_billing('mem=7,node=3,cpu=1', 'Node=0.3,CPU=0.1,Mem=0.2'), fairshare_billing('cpu=1,mem=7,node=3', 'CPU=0.1,Mem=0.2,Node=0.3'),
    'the order of a list does not change the last bit');
SELECT throws_like($$SELECT fairshare_billing('cpu=1', 'CPU=-1')$$, '%"CPU=-1"%negative');
SELECT throws_like($$SELECT fairshare_billing('cpu=nan')$$, '%"cpu=nan"%not a number');
SELECT throws_like($$SELECT fairshare_billing('cpu=1', 'CPU=1', 'MAXTRES')$$, '%"MAXTRES"');

SELECT is(fairshare_tres(tres, name), n, format('%s in %s', name, tres))
FROM (VALUES ('mem=62.50G', 'mem', 64000::float8), ('mem=1.50T', 'Mem', 1572864), ('mem=512K', 'mem', 0.5), ('cpu=1', 'node', 0), ('', 'cpu', 0),
    ('gres/gpu=2,gres/gpu:zx1=2', 'gres/gpu', 2), ('gres/gpu:zx1=1,gres/gpu:zx2.5g=2', 'gres/gpu', 3),
    ('gres/gpumem=8G', 'gres/gpu', 0), ('node=2K', 'node', 2048), ('energy=18446744073709551614', 'energy', 0)) t (tres, name, n);

SELECT is(fairshare_level_fs(1, 2, 100, 1000), 5::float8, 'Level FS is shares over usage');
SELECT is(fairshare_level_fs(1, 2, 0, 0), 'Infinity', 'infinite without usage');
SELECT is(fairshare_level_fs(0, 2, 0, 5), 0::float8, 'zero without shares');
SELECT throws_like('SELECT fairshare_level_fs(3, 2, 1, 1)', 'shares 3 is more than sibling_shares 2');
SELECT throws_like($$SELECT fairshare_level_fs(1, 2, 'NaN', 1)$$, 'usage %NaN');

SELECT is(round(fairshare_classic_factor(usage, 0.01, dampening)::numeric, 6), factor, format('classic at %s with dampening %s', usage, dampening))
FROM (VALUES (0.1, 1, 0.000977), (1, 1, 0.000000), (0.1, 5, 0.250000), (0, 1, 1.000000)) t (usage, dampening, factor);
SELECT is(fairshare_classic_factor(0.5, 0, 1), 0::float8, 'and zero without shares');
SELECT throws_like('SELECT fairshare_classic_factor(1, 1, 0)', 'dampening must be%');

CREATE FUNCTION pg_temp.left_of(start_s float8, end_s float8, as_of_s float8, half_life interval) RETURNS float8 LANGUAGE sql
RETURN (SELECT fairshare_decayed_usage(1, to_timestamp(start_s), to_timestamp(end_s), to_timestamp(as_of_s), half_life));

SELECT is(round(pg_temp.left_of(0, 604800, 604800, '2 days')::numeric, -3), 227000.0, 'usage decays while the job runs');
SELECT is(round(100 * (1 - pg_temp.left_of(0, 60, 60 + days * 86400, '28 days') / pg_temp.left_of(0, 60, 60, '28 days'))::numeric, 1),
    fall, format('with 28 days, usage falls by %s%% in %s', fall, days))
FROM (VALUES (1, 2.4), (7, 15.9), (28, 50.0)) t (days, fall);
SELECT is(pg_temp.left_of(0, 100.25, 500, '0'), 100.25::float8, 'a half-life of 0 keeps all, fractions too');
SELECT is(pg_temp.left_of(100, NULL, 500, '0'), 400::float8, 'a NULL end is still running');
SELECT is(pg_temp.left_of(NULL, 100, 500, '0'), 0::float8, 'a NULL start never ran');
SELECT is(pg_temp.left_of(600, 700, 500, '1 day'), 0::float8, 'a later run does not count');
SELECT cmp_ok(pg_temp.left_of(0, 1, 4e9, '1 minute'), '>', 0::float8, 'usage never rounds to zero');
SELECT throws_like($$SELECT pg_temp.left_of(5, 1, 9, '1 day')$$, 'end_time 1970-01-01 00:00:01+00 is before start_time%');
SELECT throws_like($$SELECT pg_temp.left_of(1, 5, 9, '-1 day')$$, 'half_life must be%-86400 seconds');
SELECT throws_like($$SELECT pg_temp.left_of(1, 5, 'Infinity', '1 day')$$, 'as_of is out of range: "infinity"');
SELECT throws_like(format($$SELECT fairshare_decayed_usage(%L, now(), now(), now(), '1 day')$$, bad), 'billing %' || bad)
FROM unnest(ARRAY['-2', 'NaN', 'Infinity']) bad;

SELECT is(floor(fairshare_decayed_usage(11, to_timestamp(100), to_timestamp(1000), to_timestamp(1250), '7 days', '5 min', 'epoch', limits)),
    usage, 'Slurm''s steps, with limits ' || limits)
FROM (VALUES (true, 9891::float8), (false, 8791)) t (limits, usage) GROUP BY limits, usage;

SELECT setseed(0.3) \gset
CREATE TABLE run AS
SELECT n, n % 5 AS owner, random() * 10 ^ (random() * 6) AS billing, start_time, start_time + random() ^ 4 * interval '30 days' AS end_time
FROM (SELECT n, timestamptz '2026-01-01' + random() * interval '300 days' FROM generate_series(1, 25000) n) s (n, start_time);

SELECT cmp_ok(abs(fairshare_decayed_usage(billing, start_time, end_time, '2026-12-01 00:00:00.5', '14 days')
    / sum(billing * 1209600 / ln(2::float8) * (0.5 ^ (date_part('epoch', timestamptz '2026-12-01 00:00:00.5' - end_time) / 1209600)
        - 0.5 ^ (date_part('epoch', timestamptz '2026-12-01 00:00:00.5' - start_time) / 1209600))) - 1), '<', 1e-11::float8,
    'the aggregate is the integral')
FROM run;

PREPARE in_order(float8) AS
SELECT owner, fairshare_decayed_usage(billing, start_time, end_time, '2026-09-01', '14 days' ORDER BY sin(n * $1)) FROM run GROUP BY 1 ORDER BY 1;
SELECT results_eq('EXECUTE in_order(1)', 'EXECUTE in_order(7.7)', 'any row order gives the same bits');

SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
ANALYZE run;
\set grouped 'SELECT owner, fairshare_decayed_usage(billing, start_time, end_time, ''2026-09-01'', ''14 days'') FROM run GROUP BY 1 ORDER BY 1'
CREATE FUNCTION pg_temp.plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY EXECUTE 'EXPLAIN ' || query; END $$;
SELECT matches(string_agg(line, ' '), 'Partial \w*Aggregate', 'it runs in parallel') FROM pg_temp.plan_of(:'grouped') line;
CREATE TABLE in_parallel AS :grouped;
SELECT results_eq('TABLE in_parallel ORDER BY 1', 'EXECUTE in_order(1)', 'with the same bits');

SELECT results_eq(
    $$SELECT fairshare_decayed_usage(billing, start_time, end_time, '2026-09-01', '14 days') OVER (ORDER BY n ROWS 2 PRECEDING) FROM run WHERE n <= 20 ORDER BY n$$,
    $$SELECT (SELECT fairshare_decayed_usage(billing, start_time, end_time, '2026-09-01', '14 days') FROM run WHERE n BETWEEN i - 2 AND i)
      FROM generate_series(1, 20) i$$,
    'as a window function it gives each frame''s sum');

-- Citus calls the transition function through a new FmgrInfo for each row, as EXECUTE does here.
CREATE FUNCTION pg_temp.row_by_row(half_lives interval[]) RETURNS float8[] LANGUAGE plpgsql AS $$
DECLARE
    states point[] := array_fill(point(0, 0), ARRAY[cardinality(half_lives)]);
    state point;
    r record;
BEGIN
    FOR r IN SELECT * FROM run WHERE n <= 40 LOOP
        FOR i IN 1..cardinality(half_lives) LOOP
            EXECUTE $q$SELECT fairshare.decayed_usage_add($1, $2, $3, $4, '2026-09-01', $5)$q$
            INTO state USING states[i], r.billing, r.start_time, r.end_time, half_lives[i];
            states[i] := state;
        END LOOP;
    END LOOP;
    RETURN ARRAY(SELECT fairshare.decayed_usage_final(s) FROM unnest(states) s);
END
$$;
SELECT is(pg_temp.row_by_row(half_lives),
    ARRAY(SELECT fairshare_decayed_usage(billing, start_time, end_time, '2026-09-01', h) FROM run, unnest(half_lives) h WHERE n <= 40 GROUP BY h ORDER BY h),
    format('calls that share nothing give the same sums for %s half-lives', count))
FROM unnest(ARRAY[2, 20]) count, LATERAL (SELECT ARRAY(SELECT d * interval '1 day' FROM generate_series(1, count) d)) l (half_lives);

CREATE FUNCTION pg_temp.tables_kept() RETURNS bigint LANGUAGE sql
RETURN (SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'fairshare decay');
SELECT pg_temp.tables_kept() AS kept \gset
SELECT fairshare.decayed_usage_add('(0,0)', billing, start_time, end_time, '2026-09-01', '20 days') AS one,
    fairshare.decayed_usage_add('(0,0)', billing, start_time, end_time, '2026-09-02', '20 days') AS other,
    pg_temp.tables_kept() AS kept_in_query FROM run WHERE n = 1 \gset
SELECT is(:kept_in_query, :kept, 'and such a call makes no tables of its own');

SELECT * FROM finish();
ROLLBACK;
