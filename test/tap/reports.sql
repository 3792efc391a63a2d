-- fairshare_entitlement(), fairshare.job_charge and fairshare.tree
BEGIN;
SELECT no_plan();
\i test/sound_site.sql

INSERT INTO fairshare.qos (cluster, name, usage_factor) VALUES ('c', 'high', 2);
SELECT pg_temp.run('bio', 'ana', pg_temp.ago(21), '48 hours', 'cpu=1,gres/gpu=1') AS straddling,
    pg_temp.run('bio', 'ana', pg_temp.ago(15), '1 hour', 'cpu=4', '10 min') AS doubled,
    pg_temp.run('bio', 'bo', pg_temp.ago(15), '1 hour', 'cpu=8', '30 min') AS plain,
    pg_temp.run('chem', 'leaver', pg_temp.ago(15), '10 hours', 'cpu=2', '2 hours') AS unmatched \gset
UPDATE fairshare.job SET qos = 'high' WHERE job_id = :'doubled';

CREATE TEMP VIEW report AS
SELECT coalesce(user_name, account) AS name, * FROM fairshare_entitlement(pg_temp.ago(20), pg_temp.ago(10));
SELECT results_eq('SELECT name, billing_hours, cpu_hours, gpu_hours, runs, median_wait, in_tree FROM report',
    $$VALUES ('root', 300::float8, 56::float8, 24::float8, 3::bigint, interval '30 min', true), ('bio', 280, 36, 24, 2, '20 min', true),
        ('ana', 272, 28, 24, 1, '10 min', true), ('bo', 8, 8, 0, 1, '30 min', true), ('chem', 20, 20, 0, 1, '2 hours', true),
        ('cy', 0, 0, 0, 0, NULL, true), ('di', 0, 0, 0, 0, NULL, true), ('leaver', 20, 20, 0, 1, '2 hours', false)$$,
    'hours are cut at the period''s ends and not decayed; who is not in the tree keeps a row');
SELECT results_eq($$SELECT usage_share, entitled_share, usage_ratio FROM report WHERE name = 'chem'$$,
    'VALUES (20 / 300::float8, 0.25::float8, 80 / 300::float8)', 'the share used stands against the share due');
SELECT is((SELECT entitled_share FROM fairshare_entitlement(pg_temp.ago(20), pg_temp.ago(10),
        what_if => format('Account=chem Fairshare=9 Since=%s', to_char(pg_temp.ago(15), 'YYYY-MM-DD"T"HH24:MI:SS'))) WHERE user_name = 'cy'),
    0.25::float8, 'shares that changed are averaged over the period');
SELECT results_eq($$SELECT coalesce(user_name, account), entitled_share FROM fairshare_entitlement(
        what_if => 'Account=bio Fairshare=parent; Account=chem Fairshare=2; Account=chem User=di Fairshare=parent') WHERE in_tree$$,
    $$VALUES ('root', 1::float8), ('bio', 0.5), ('ana', 0.25), ('bo', 0.25), ('chem', 0.5), ('cy', 0.5), ('di', NULL)$$,
    'a parent account has its members'' shares, and a parent user none of their own');
SELECT throws_like('SELECT fairshare_entitlement(now(), pg_temp.ago(3))', 'since (%) must be before until', 'a backward period is refused');

SELECT results_eq(format('SELECT rate, usage_factor, billing_hours, cpu_hours, gpu_hours, wait_hours FROM fairshare.job_charge
        WHERE job_id IN (%L, %L) ORDER BY start_time', :'straddling', :'doubled'),
    'VALUES (11::float8, 1::float8, 528::float8, 48::float8, 48::float8, 1 / 60::float8), (4, 2, 8, 4, 0, 1 / 6::float8)',
    'job_charge prices each run');
SELECT results_eq(format('SELECT t.account, t.user_name FROM fairshare.job_charge j JOIN fairshare.tree t USING (association_key)
        WHERE job_id IN (%L, %L) ORDER BY 1', :'plain', :'unmatched'),
    $$VALUES ('bio', 'bo'), ('chem', NULL)$$, 'its key leads to the association that bears the charge');
SELECT is((SELECT sum(billing_hours) FROM fairshare.job_charge), (SELECT billing_hours FROM fairshare_entitlement() WHERE depth = 0),
    'the runs add up to the report');

SET LOCAL track_functions = 'all';
SELECT count(rate) FROM fairshare.job_charge WHERE user_name = 'leaver' \g /dev/null
SELECT count(rate) FROM fairshare.job_charge WHERE end_time BETWEEN pg_temp.ago(15) AND pg_temp.ago(14) \g /dev/null
SELECT count(rate) FROM fairshare.job_charge WHERE user_name LIKE 'lea%' AND start_time > current_date - 16 \g /dev/null
SELECT is(pg_stat_get_xact_function_calls('fairshare.charge_of'::regproc), 5::bigint, 'only the runs that pass a filter are priced');

CREATE TEMP TABLE loaded_report AS TABLE report;
CREATE TEMP TABLE loaded_charge AS TABLE fairshare.job_charge;
CALL pg_temp.attach();
SELECT bag_eq('TABLE report', 'TABLE loaded_report', 'attached jobs give the same report');
SELECT bag_eq('TABLE fairshare.job_charge', 'TABLE loaded_charge', 'and the same charges');
SET LOCAL DateStyle = 'SQL, DMY';
SET LOCAL TimeZone = 'Asia/Kolkata';
SELECT bag_eq('SELECT job_id FROM fairshare.job_charge WHERE ' || filter, 'SELECT job_id FROM loaded_charge WHERE ' || filter, filter)
FROM unnest(ARRAY['user_name = ''o''''brien; --''', 'user_name IN (''bo'', ''cy'') AND cluster = ''c''', 'cluster <> ''c''',
    'pg_temp.ago(15) <= start_time AND end_time <= pg_temp.ago(15) + interval ''1 hour''', 'qos IS NULL', 'end_time > current_date - 5',
    'account = (SELECT ''bio''::text)', 'account = (SELECT NULL::text)', 'user_name LIKE ''a%''', 'user_name > account']) filter;
SELECT results_eq($$SELECT (SELECT count(*) FROM fairshare.run r WHERE r.user_name = u.name) FROM unnest('{ana,leaver,ana}'::text[]) u (name)$$,
    'VALUES (4::bigint), (1), (4)', 'a filter may change from row to row');
RESET DateStyle;

CREATE FUNCTION pg_temp.plan(query text) RETURNS SETOF text LANGUAGE plpgsql AS
$$ BEGIN RETURN QUERY EXECUTE 'EXPLAIN (ANALYZE) ' || query; END $$;
SELECT is_empty($$SELECT * FROM pg_temp.plan('SELECT * FROM fairshare.job_charge WHERE user_name = ''bo'' AND end_time > now() - interval ''5 days''') line
    WHERE line LIKE '%Rows Removed by Filter%'$$, 'filters reach the attached table');

INSERT INTO fairshare.association (cluster, account, user_name, parent_account, valid_from)
SELECT 'c', 'd' || n, u, CASE WHEN u IS NULL THEN CASE n WHEN 1 THEN 'bio' ELSE 'd' || n - 1 END END, now() - interval '100 days'
FROM generate_series(1, 7) n, unnest(ARRAY[NULL, 'deep']) u;
SELECT results_eq($$SELECT account, depth, concat_ws('/', level_1, level_2, level_3, level_4, level_5, level_6), entitled_share
        FROM fairshare.tree WHERE user_name = 'cy' OR user_name = 'deep' AND account IN ('d1', 'd7') OR depth = 0$$,
    $$VALUES ('root', 0, '', 1::float8), ('d1', 3, 'bio/d1', 0.125), ('d7', 9, 'bio/d1/d2/d3/d4/d5', 0.25 / 64), ('chem', 2, 'chem', 0.125)$$,
    'the tree is flattened into levels');
SELECT bag_eq('SELECT t.association_key, t.parent_account, p.account AS above, t.depth, t.raw_shares
        FROM fairshare.tree t LEFT JOIN fairshare.tree p ON p.association_key = t.parent_key',
    'SELECT association_key, parent_account, parent_account AS above, depth, raw_shares FROM fairshare_rank()', 'it has the rows of a ranking');

SELECT is_empty($$SELECT c.relname, a.attname FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE c.relnamespace = 'fairshare'::regnamespace AND c.relname ~ '^(audit_|daily|job_charge|charge|tree|entitlement|.*run$)'
        AND c.relkind <> 'i' AND a.attnum > 0 AND col_description(c.oid, a.attnum) IS NULL$$, 'every column of the views has a comment');

-- An "own" role
SELECT 'reports_' || pg_backend_pid() AS me \gset
CREATE ROLE :me;
SELECT fairshare_grant(:'me', 'own') \g /dev/null
UPDATE fairshare.association SET user_name = :'me' WHERE user_name = 'cy';
UPDATE site_job SET user_name = :'me' WHERE user_name = 'cy';
CREATE FUNCTION pg_temp.seen() RETURNS SETOF text LANGUAGE sql AS $$
    SELECT string_agg(DISTINCT replace(coalesce(user_name, account), current_user, 'me'), ' ') FROM (
        SELECT 1, user_name, account FROM fairshare.daily UNION ALL SELECT 2, user_name, account FROM fairshare.tree
        UNION ALL SELECT 3, user_name, account FROM fairshare_entitlement()
        UNION ALL SELECT 4, user_name, account FROM fairshare.job_charge) v (n) GROUP BY n ORDER BY n
$$;
SET ROLE :me;
SELECT is(ARRAY(SELECT pg_temp.seen()), '{chem me root,chem me root,chem me root,me}', 'own sees itself and the accounts above');
SELECT is((SELECT count(median_wait) FROM fairshare_entitlement() WHERE user_name IS NULL), 0::bigint, 'but not how long others waited');
SELECT throws_ok($$SELECT fairshare.member_activity('c')$$, '42501', NULL, 'nor what is behind the audits');
RESET ROLE;
SELECT fairshare_refresh() \g /dev/null
SET ROLE :me;
SELECT is(ARRAY(SELECT pg_temp.seen()), '{chem me root,chem me root,chem me root,me}', 'the same after a refresh');
RESET ROLE;

SELECT * FROM finish();
ROLLBACK;
