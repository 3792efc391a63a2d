BEGIN;
SELECT no_plan();
SET LOCAL client_min_messages = warning;
SELECT is(fairshare_purge(now()), 0::bigint, 'an empty database has nothing to purge');

-- Twelve digits: a balance is a float8, and the engine's sums are wider.
CREATE FUNCTION pg_temp.answers(as_of timestamptz) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT concat_ws(' ', association_key, rank, fairshare::real, to_char(raw_usage, '9.999999999EEEE')) FROM fairshare_rank(as_of)
    UNION ALL
    SELECT concat_ws(' ', account, user_name, partition, qos, limit_name, tres, used::real, running::real) FROM fairshare_limits(as_of => as_of)
$$;

-- Purges at each of these parts of the way from the first run to "as_of".
CREATE FUNCTION pg_temp.purge_keeps_answers(name text, as_of timestamptz, VARIADIC parts float8[] DEFAULT '{0.3, 0.77, 1}')
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    first constant timestamptz := min(start_time) FROM fairshare.job;
    expected constant text[] := ARRAY(SELECT pg_temp.answers(as_of));
    part float8;
    removed bigint := 0;
BEGIN
    FOREACH part IN ARRAY parts LOOP
        removed := removed + fairshare_purge(first + (as_of - first) * part);
        RETURN NEXT set_eq(format('SELECT pg_temp.answers(%L)', as_of), expected, format('%s: the same after a purge at %s', name, part));
    END LOOP;
    RETURN NEXT cmp_ok(removed, '>', 0::bigint, name || ': runs were removed');
    PERFORM fairshare_load(f.data, 'lab', as_of => f.as_of) FROM recorded_file f WHERE f.name = 'sacct-epoch.txt';
    RETURN NEXT set_eq(format('SELECT pg_temp.answers(%L)', as_of), expected, name || ': the old export counts no second time');
END
$$;
CREATE PROCEDURE pg_temp.limit_everything() LANGUAGE sql AS $$
    UPDATE fairshare.association SET grp_tres_mins = 'cpu=9999999,mem=99999999999,billing=9999999,gres/gpu=9999999';
    UPDATE fairshare.qos SET grp_tres_mins = 'cpu=9999999,billing=9999999';
$$;

\set recording ties
\i test/recording.sql
SELECT pg_temp.purge_keeps_answers(:'recording', :'as_of');
\set recording near-ties
\i test/recording.sql
SELECT pg_temp.purge_keeps_answers(:'recording', :'as_of');
\set recording weekly-reset
\i test/recording.sql
SELECT pg_temp.purge_keeps_answers(:'recording', :'as_of');
\set recording no-limits
\i test/recording.sql
SELECT pg_temp.purge_keeps_answers(:'recording', :'as_of');
\set recording policy-change
\i test/recording.sql
CALL pg_temp.limit_everything();
SELECT pg_temp.purge_keeps_answers(:'recording', :'as_of');
\set recording lifecycle
\i test/recording.sql
CALL pg_temp.limit_everything();
SELECT pg_temp.purge_keeps_answers(:'recording', :'as_of', 0.1, 0.5, 0.6, 0.9);

\set recording campus
\i test/recording.sql
DELETE FROM fairshare.association;
SELECT pg_temp.purge_keeps_answers('no tree', :'as_of');

\i test/recording.sql
CALL pg_temp.limit_everything();
INSERT INTO fairshare.balance (cluster, at, account, raw_usage, tres_minutes)
SELECT 'lab', min(start_time) + interval '1 day', min(account), 1e9, 'cpu=1e6' FROM fairshare.job;
UPDATE fairshare.association SET valid_from = :'as_of'::timestamptz - interval '1 day'
WHERE user_name = (SELECT max(user_name) FROM fairshare.job);
SELECT pg_temp.purge_keeps_answers('an account''s own usage, and a user who joins late', :'as_of', 0.3, 0.77);

SELECT is((SELECT count(DISTINCT at) FROM fairshare.balance WHERE kept_usage IS NOT NULL), 1::bigint, 'each purge replaces the balances of the last');
CREATE TEMP TABLE answers AS SELECT pg_temp.answers(:'as_of');
SELECT is(fairshare_purge(purged_before - interval '1 day'), 0::bigint, 'an earlier purge finds nothing to remove') FROM fairshare.cluster;
SELECT bag_eq(format('SELECT pg_temp.answers(%L)', :'as_of'), 'TABLE answers', 'and changes no answer');
SELECT isnt_empty($$SELECT FROM fairshare.health WHERE topic = 'purge'$$, 'health tells of it');

SELECT throws_ok($$SELECT fairshare_purge(now() + '1 min')$$, '22023', NULL, 'the future cannot be purged');
SELECT throws_ok('SELECT fairshare_purge(NULL)', '22023', 'cannot purge the runs before NULL');
CREATE TABLE own_jobs AS TABLE fairshare.job;
SELECT fairshare_attach('lab', 'own_jobs');
SELECT throws_like(format('SELECT fairshare_purge(%L)', :'as_of'), '%attached table public.own_jobs%', 'nor an attached table');

SELECT * FROM finish();
ROLLBACK;
