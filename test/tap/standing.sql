BEGIN;
SELECT no_plan();

SELECT is_empty('TABLE fairshare.standing', 'an empty database has no standing');
SELECT is_empty('TABLE fairshare.health', 'and nothing to report');
SELECT is(fairshare_refresh(), 0::bigint, 'but can be refreshed');

\set recording campus
\i test/recording.sql

CREATE FUNCTION pg_temp.ranking(as_of timestamptz) RETURNS text LANGUAGE sql AS $$
    SELECT format('SELECT association_key, raw_usage, nullif(level_fs, ''inf''), fairshare, rank, %1$L::timestamptz
                   FROM fairshare_rank(%1$L)', as_of)
$$;
PREPARE standing AS SELECT association_key, raw_usage, level_fs, fairshare, rank, as_of FROM fairshare.standing;

SELECT bag_eq('standing', pg_temp.ranking(now()), 'before any refresh, the standing is computed');
SAVEPOINT large;
INSERT INTO fairshare.association (cluster, account, user_name) SELECT 'lab', 'root', 'more' || n FROM generate_series(1, 2000) n;
SET work_mem = '64kB';
SELECT count(*) = (SELECT count(*) FROM fairshare_rank()) AS whole FROM fairshare.standing \gset
ROLLBACK TO large;
SELECT ok(:'whole', 'even if its rows do not fit in memory');
SET DateStyle = 'SQL, DMY';
SET TimeZone = 'Asia/Kolkata';
SELECT is(fairshare_refresh(:'as_of'), (SELECT count(*) FROM fairshare_rank(:'as_of')), 'a refresh counts its rows');
RESET ALL;
SELECT bag_eq('standing', pg_temp.ranking(:'as_of'), 'it stores the ranking of its time, under any DateStyle');
SELECT is((SELECT DISTINCT data_through FROM fairshare.standing), :'as_of', 'with how far the jobs reach');
SELECT ok((SELECT bool_or(level_fs = 'inf') FROM fairshare_rank(:'as_of')), 'some Level FS was infinite');
SELECT throws_ok($$SELECT fairshare_refresh('infinity')$$, '22023', 'as_of must be finite, not "infinity"');

CREATE TEMP TABLE stored AS TABLE fairshare.standing;
UPDATE fairshare.job SET alloc_tres = 'cpu=1';
SELECT bag_eq('TABLE fairshare.standing', 'TABLE stored', 'changes wait for the next refresh');

CREATE TABLE annex_jobs AS
SELECT 'art' AS account, 'ana' AS user_name, now() - interval '3 hours' AS start_time, now() - interval '1 hour' AS end_time, 4 AS billing;
SELECT fairshare_attach('annex', 'annex_jobs');
SELECT results_eq($$SELECT as_of, data_through FROM fairshare.standing WHERE cluster = 'annex' AND user_name = 'ana'$$,
    $$VALUES (now(), now() - interval '1 hour')$$, 'a new cluster is computed beside the stored one');

-- Each index, with the stored cluster and the computed one, and again for each outer row.
CREATE TEMP TABLE whole AS TABLE fairshare.standing;
SELECT bag_eq(format(query, 'fairshare.standing', test), format(query, 'whole', test), 'a look-up by ' || test)
FROM unnest(ARRAY['s.user_name = w.user_name', 'w.association_key = s.association_key', 's.account = w.parent_account',
        's.cluster = w.cluster AND s.account = w.parent_account', 's.user_name IN (w.user_name, ''u01'', ''u01'', NULL)', 's.user_name = ANY (NULL::text[])',
        's.cluster = ANY (ARRAY[w.cluster, ''x'']) AND s.account = ANY (''{root,art}''::varchar[])', 's.user_name = w.user_name AND s.user_name = ''ana''']) test,
    (VALUES ('SELECT w.association_key AS asked, s.* FROM whole w, LATERAL (SELECT * FROM %s s WHERE %s OFFSET 0) s')) q (query);

SET client_min_messages = error;
UPDATE annex_jobs SET billing = -4;
SELECT lives_ok('SELECT fairshare_refresh()', 'a broken cluster does not fail the refresh');
SELECT results_eq('SELECT DISTINCT cluster, as_of FROM fairshare.standing', $$VALUES ('lab', now())$$, 'nor hide the others');
SELECT alike((SELECT message FROM fairshare.health WHERE cluster = 'annex' AND severity = 'error' AND topic = 'refresh'),
    '%-4%', 'health says what broke');

UPDATE annex_jobs SET billing = 4;
SELECT fairshare_refresh(now() - interval '1 min');
SELECT is_empty($$SELECT * FROM fairshare.health WHERE severity = 'error'$$, 'a good refresh clears that');
UPDATE annex_jobs SET billing = -4;
SELECT fairshare_refresh();
SELECT results_eq('SELECT DISTINCT cluster, as_of FROM fairshare.standing ORDER BY 1',
    $$VALUES ('annex', now() - interval '1 min'), ('lab', now())$$, 'a cluster that breaks keeps its last rows');
UPDATE fairshare.association SET parent_account = account WHERE user_name IS NULL AND account <> 'root';
SELECT throws_like('SELECT fairshare_refresh()', 'cycle in the tree%', 'if no cluster can be ranked, the refresh fails');

CREATE FUNCTION pg_temp.estimate(query text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    RETURN plan #>> '{0, Plan, Plan Rows}';
END
$$;
ANALYZE fairshare.stored_standing;
SELECT is(pg_temp.estimate('TABLE fairshare.standing'), (SELECT count(*) FROM fairshare.standing)::float8,
    'the planner knows its size');
SELECT is(pg_temp.estimate($$SELECT FROM fairshare.standing WHERE cluster = 'lab' AND user_name = 'u01'$$), 1::float8, 'and that of a look-up');
SELECT is(pg_temp.estimate('SELECT FROM fairshare.standing WHERE depth = 3'),
    (SELECT count(*) FROM fairshare.standing WHERE depth = 3)::float8, 'and of a filter');

SELECT * FROM finish();
ROLLBACK;
