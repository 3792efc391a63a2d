BEGIN;
SELECT no_plan();
\set recording lifecycle
\i test/recording.sql
SELECT count(*) AS loads FROM recorded_file f, fairshare_load(f.data, 'lab', :'time_zone', f.as_of)
WHERE f.path LIKE 'at/20260112%' AND f.name IN ('sshare.txt', 'sshare-tres.txt') \gset
SELECT rejected FROM fairshare_load(E'JobID|User|Account|Start|End|AllocCPUS|WorkDir
901|leaver|chem|1768202409|soon|1|/home/Leaver/run
902|cleaver|chem|1768202409|soon|1|/tmp\n', 'lab', as_of => :'as_of', file_name => 'leaver.txt') \gset
SELECT fairshare_reset_usage('chem', 'leaver', '2026-01-12 09:00Z');
INSERT INTO fairshare.override (cluster, change) VALUES ('lab', 'Account=chem User=leaver Fairshare=2 Until=2026-01-13T00:00:00');
SELECT fairshare_refresh('2026-01-13 00:00Z');

-- Every table, the packed copy included
CREATE FUNCTION pg_temp.places(name text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    tab regclass;
BEGIN
    SET LOCAL bytea_output = escape;
    FOR tab IN SELECT oid FROM pg_class WHERE relnamespace = 'fairshare'::regnamespace AND relkind IN ('r', 'm') LOOP
        RETURN QUERY EXECUTE format('SELECT DISTINCT %L FROM %s r WHERE r::text ~* $1', tab, tab) USING '(?<!c)' || name;
    END LOOP;
END
$$;
CREATE TEMP VIEW answers AS
SELECT at, account, coalesce(user_name, '') AS user_name, raw_usage, rank
FROM fairshare_history('2026-01-12 12:00Z', :'as_of', '6 hours')
UNION ALL SELECT as_of, account, coalesce(user_name, ''), raw_usage, rank FROM fairshare.standing
UNION ALL SELECT as_of, account, coalesce(user_name, ''), raw_usage, rank FROM fairshare.daily;
CREATE TEMP TABLE before AS TABLE answers;

SELECT set_has($$SELECT pg_temp.places('leaver')$$,
    $$SELECT 'fairshare.' || unnest('{job, association, balance, override, load, load_problem, reported_share, stored_standing, daily_association}'::text[])$$,
    'the name is in many places');
SELECT fairshare_rename_user('leaver') AS name \gset
SELECT matches(:'name'::text, '^former-[0-9a-f]{8}$', 'the new name is made up');
SELECT is_empty($$SELECT pg_temp.places('leaver')$$, 'the old one is nowhere');
SELECT bag_eq('TABLE answers', format($$SELECT at, account, replace(user_name, 'leaver', %L), raw_usage, rank FROM before$$, :'name'),
    'all usage and all ranks stay');
SELECT results_eq('SELECT split_part(content, ''|'', 2) FROM fairshare.load_problem WHERE rejected ORDER BY line', ARRAY[:'name', 'cleaver'],
    'only the whole word is replaced');

SELECT is(fairshare_rename_user(:'name', 'o''b.\1(x'), 'o''b.\1(x', 'a name may be given');
SELECT is(fairshare_rename_user('o''b.\1(x', 'gone'), 'gone', 'and is never taken for a pattern');
SELECT alike((SELECT change FROM fairshare.override), '% User=gone %', 'in a stored what-if either');
SELECT throws_like($$SELECT fairshare_rename_user('gone', 'chem0')$$, 'user "chem0" already exists%', 'two users are not merged');
SELECT throws_ok($$SELECT fairshare_rename_user('leaver')$$, '42704', 'no loaded data names user "leaver"');
SELECT throws_ok($$SELECT fairshare_rename_user('gone', '')$$, '22023');

SELECT * FROM finish();
ROLLBACK;
