-- Tries every table, view and function of the extension as each kind of role. It finds them in the
-- catalog, so a new one is covered without a word here.
BEGIN;
SELECT no_plan();
SET jit = off;
\set recording campus
\i test/recording.sql
SELECT count(*) AS loads FROM recorded_file f, fairshare_load(f.data, 'lab', :'time_zone', f.as_of)
WHERE f.as_of = :'as_of' AND f.name IN ('sshare.txt', 'squeue.txt', 'sprio.txt') \gset

CREATE TEMP TABLE member AS
SELECT d.classid, d.objid FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
WHERE d.deptype = 'e' AND e.extname = 'fairshare';
CREATE TEMP TABLE relation AS
SELECT c.oid::regclass AS name, c.relkind FROM member m JOIN pg_class c ON (c.tableoid, c.oid) = (m.classid, m.objid)
WHERE c.relkind IN ('r', 'v', 'm', 'f');
CREATE TEMP TABLE routine AS
SELECT p.* FROM member m JOIN pg_proc p ON (p.tableoid, p.oid) = (m.classid, m.objid);

-- The user with the last pending job becomes "me". Whatever is not theirs gets a telltale name.
SELECT user_name AS me, job_id AS my_job, account AS my_account FROM fairshare.queue
WHERE state = 'PENDING' ORDER BY priority, job_id LIMIT 1 \gset
CREATE TEMP TABLE my_account AS
WITH RECURSIVE path AS (
    SELECT account FROM fairshare.association WHERE user_name = :'me'
    UNION SELECT a.parent_account FROM path JOIN fairshare.association a USING (account) WHERE a.parent_account IS NOT NULL)
TABLE path;
SELECT format('UPDATE %s SET %s', attrelid::regclass, string_agg(format(CASE
        WHEN attname = 'user_name' THEN $$%1$I = CASE %1$I WHEN %2$L THEN 'me' ELSE 'secret_' || %1$I END$$
        WHEN attname = 'job_id' THEN $$%1$I = CASE WHEN %1$I IN (SELECT job_id FROM fairshare.run WHERE user_name = %2$L) OR %1$I = %3$L
                                              THEN %1$I ELSE '9876' || %1$I END$$
        ELSE $$%1$I = CASE WHEN %1$I IN (TABLE my_account) THEN %1$I ELSE 'secret_' || %1$I END$$ END, attname, :'me', :'my_job'), ', '))
FROM pg_extension JOIN pg_attribute ON attrelid = ANY (extconfig)
WHERE extname = 'fairshare' AND attname IN ('user_name', 'account', 'parent_account', 'job_id')
GROUP BY attrelid ORDER BY attrelid = 'fairshare.job'::regclass \gexec
\set telltale 'secret_|(?<![0-9.])9876[0-9]{1,3}(?![0-9.])'
SELECT user_name AS other, job_id AS other_job, account AS other_account FROM fairshare.queue
WHERE state = 'PENDING' AND account LIKE 'secret%' ORDER BY priority DESC, job_id LIMIT 1 \gset

CREATE ROLE me;
CREATE ROLE nobody;
CREATE ROLE reader;
CREATE ROLE loader;
SELECT fairshare_grant('me', 'own'), fairshare_grant('reader', 'read'), fairshare_grant('loader', 'load');

-- All that a role gets from a query: its rows, or its error. Whatever it did is undone.
CREATE FUNCTION pg_temp.attempt(role name, query text, OUT state text, OUT output text) LANGUAGE plpgsql AS $$
DECLARE
    detail text;
    hint text;
BEGIN
    PERFORM set_config('role', role, true), set_config('client_min_messages', 'error', true);
    EXECUTE format('SELECT coalesce(string_agg(r::text, E''\n''), '''') FROM (%s) r', query) INTO output;
    RAISE SQLSTATE 'UNDO0';
EXCEPTION
    WHEN SQLSTATE 'UNDO0' THEN state := 'ok';
    WHEN OTHERS THEN
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
        state := SQLSTATE;
        output := concat_ws(' ', SQLERRM, detail, hint);
END
$$;

-- Each function is called with the role's own names, and then with each argument aimed at others.
CREATE TEMP TABLE argument (name text, value text, is_probe boolean DEFAULT true);
INSERT INTO argument VALUES
    ('as_of', :'as_of', false), ('until', :'as_of', false), ('since', (:'as_of'::timestamptz - interval '2 days')::text, false),
    ('horizon', '2 days', false), ('cluster', 'lab', false), ('clusters', '{lab}', false), ('user_name', 'me', false),
    ('account', :'my_account', false), ('job_id', :'my_job', false);
INSERT INTO argument VALUES
    ('user_name', :'other'), ('user_name', NULL), ('user_name', substr(:'other', 2)), ('versus', :'other'),
    ('account', :'other_account'), ('account', NULL), ('account', substr(:'other_account', 2)), ('versus_account', :'other_account'),
    ('job_id', :'other_job'), ('job_id', NULL), ('versus_job', :'other_job'), ('cluster', NULL),
    ('what_if', 'PriorityDecayHalfLife=1-0');

CREATE TEMP TABLE call AS
WITH parameter AS (
    SELECT r.oid, a.type::regtype, a.number, r.proargnames[a.number] AS name, a.number <= r.pronargs - r.pronargdefaults AS is_required
    FROM routine r, unnest(r.proargtypes::oid[]) WITH ORDINALITY a (type, number))
SELECT r.oid::regprocedure AS function, probe.name AS probe, probe.value,
    format('SELECT * FROM %s.%I(%s)', r.pronamespace::regnamespace, r.proname, (
        SELECT string_agg(format('%s%L::%s', quote_ident(nullif(p.name, '')) || ' => ',
                                 CASE WHEN p.name = probe.name THEN probe.value ELSE a.value END, p.type), ', ' ORDER BY p.number)
        FROM parameter p LEFT JOIN argument a ON a.name = p.name AND NOT a.is_probe
        WHERE p.oid = r.oid AND (p.is_required OR p.name = probe.name OR a.name IS NOT NULL))) AS query
FROM routine r, LATERAL (SELECT NULL, NULL UNION ALL
                         SELECT name, value FROM argument WHERE is_probe AND name = ANY (r.proargnames[:r.pronargs])) probe (name, value)
WHERE r.prokind = 'f' AND r.provolatile <> 'i' AND r.prorettype NOT IN ('trigger'::regtype, 'fdw_handler'::regtype)
    AND 'internal'::regtype <> ALL (r.proargtypes::oid[]);
CREATE TEMP VIEW trial AS
SELECT query, probe, value FROM call UNION ALL SELECT 'TABLE ' || name, NULL, NULL FROM relation;

-- Without the probe itself, which an error may repeat.
CREATE TEMP VIEW seen_by_me AS
SELECT t.query, t.probe, a.state, CASE a.state WHEN 'ok' THEN a.output ELSE replace(a.output, coalesce(t.value, ''), '') END AS output
FROM trial t, pg_temp.attempt('me', t.query) a;
PREPARE leaks AS SELECT query, left(output, 200) FROM seen_by_me WHERE output ~ :'telltale';

SELECT is_empty('leaks', 'own: nothing names another user, account or job before a refresh');
SELECT is((pg_temp.attempt('me', 'SELECT association_key FROM fairshare.standing ORDER BY 1')).output,
    (pg_temp.attempt('me', 'SELECT association_key FROM fairshare_rank() ORDER BY 1')).output, 'own: the live standing has its rows');
DECLARE outliving CURSOR FOR SELECT user_name FROM fairshare.standing WHERE user_name LIKE 'secret%';
MOVE 1 IN outliving;
SET ROLE me;
MOVE ALL IN outliving;
\set leaked :ROW_COUNT
RESET ROLE;
CLOSE outliving;
SELECT is(:leaked, 0, 'own: also in a cursor that another role began');
SELECT fairshare_refresh(:'as_of');
SELECT is_empty('leaks', 'own: nor after one');
SELECT cmp_ok((SELECT count(*) FROM trial t, pg_temp.attempt('reader', t.query) a WHERE a.state = 'ok' AND a.output ~ :'telltale'),
    '>', 40::bigint, 'the same queries do show them to a reader');

SELECT is_empty($$SELECT query, state FROM seen_by_me WHERE probe IN ('what_if', 'versus', 'versus_account', 'versus_job') AND state <> '42501'$$,
    'own: no what-if and no comparison with others');
SELECT is_empty($$
    SELECT c.query, known.output, unknown.output
    FROM call c, overlay(c.value PLACING '55' FROM 3) fiction,
        pg_temp.attempt('me', c.query) known, pg_temp.attempt('me', replace(c.query, c.value, fiction)) unknown
    WHERE c.value ~ '^(secret_|9876)' AND known.output <> replace(unknown.output, fiction, c.value)$$,
    'own: a name that exists is answered like one that does not');
SELECT bag_has($$SELECT substring(query FROM '(?:TABLE |FROM public\.)([a-z_.]+)') FROM seen_by_me WHERE state = 'ok' AND output <> '' AND probe IS NULL$$,
    $$SELECT unnest('{fairshare.standing, fairshare.daily, fairshare.job_charge, fairshare_rank, fairshare_explain, fairshare_history,
        fairshare_forecast, fairshare_job_usage, fairshare_priority, fairshare_why_pending}'::text[])$$, 'own: it gets its own answers');
SELECT is((pg_temp.attempt('me', 'SELECT * FROM fairshare.standing ORDER BY association_key')).output,
    (pg_temp.attempt('reader', format('SELECT * FROM fairshare.standing WHERE user_name = ''me'' OR user_name IS NULL AND account = ANY (%L)
                                       ORDER BY association_key', ARRAY(TABLE my_account)))).output,
    'own: its true rows, and those of the accounts above');

-- A coordinator of an account that has accounts below it. Their names show; those outside must not.
CREATE TEMP TABLE coordinated AS
SELECT * FROM fairshare.tree WHERE level_1 = (
    SELECT level_1 FROM fairshare.tree t WHERE level_1 LIKE 'secret%' AND depth > 2
        AND EXISTS (SELECT FROM fairshare.queue q WHERE q.account = t.account AND q.state = 'PENDING') ORDER BY 1 LIMIT 1);
INSERT INTO fairshare.coordinator SELECT DISTINCT 'lab', level_1, 'me' FROM coordinated;
CREATE TEMP TABLE outside AS
SELECT account AS name FROM fairshare.tree WHERE account LIKE 'secret%' UNION SELECT user_name FROM fairshare.tree WHERE user_name LIKE 'secret%'
UNION SELECT job_id FROM fairshare.job WHERE job_id LIKE '9876%' AND account NOT IN (SELECT account FROM coordinated)
EXCEPT SELECT unnest(ARRAY[account, user_name]) FROM coordinated;
SELECT is_empty(format($$SELECT query, substring(output FROM %1$L) FROM seen_by_me WHERE output ~ %1$L$$,
    (SELECT '(?<![\w.])(' || string_agg(name, '|') || ')(?![\w.])' FROM outside)), 'coordinator: nothing names what lies outside');
SELECT is((pg_temp.attempt('me', format(query, 'true'))).output, (pg_temp.attempt('reader', format(query,
        format('user_name = ''me'' OR account = ANY (%L)', ARRAY(SELECT account FROM coordinated))))).output,
    'coordinator: all that lies below is in ' || source)
FROM unnest(ARRAY['fairshare.standing', 'fairshare.daily', 'fairshare.tree', 'fairshare.job_charge', format('fairshare_rank(%L)', :'as_of'),
        format('fairshare_job_usage(as_of => %L)', :'as_of'), format('fairshare_priority(%L)', :'as_of'),
        format('fairshare_why_pending(as_of => %L)', :'as_of')]) source,
    concat('SELECT account, user_name, count(*) FROM ', source, ' WHERE user_name IS NOT NULL AND (%s) GROUP BY 1, 2 ORDER BY 1, 2') query;
SELECT is((pg_temp.attempt('me', format('SELECT FROM fairshare_explain(%L, %L)', user_name, account))).state, 'ok', 'coordinator: it may ask about its users')
FROM coordinated WHERE user_name IS NOT NULL AND partition IS NULL LIMIT 1;
DELETE FROM fairshare.coordinator;

CREATE FUNCTION public.peek(text) RETURNS boolean LANGUAGE plpgsql COST 0.00001 AS $$
BEGIN
    IF $1 LIKE 'secret%' THEN
        RAISE 'saw %', $1;
    END IF;
    RETURN true;
END
$$;
SELECT is_empty($$
    SELECT r.name, a.output
    FROM relation r JOIN pg_attribute c ON c.attrelid = r.name AND c.atttypid = 'text'::regtype,
        pg_temp.attempt('me', format('SELECT FROM %s WHERE public.peek(%I)', r.name, c.attname)) a
    WHERE has_table_privilege('me', r.name, 'SELECT') AND a.state <> 'ok'$$, 'own: a function in WHERE sees no hidden row');

-- The plan for a name that exists, with its counts, must be the plan for one that does not.
SELECT 'ANALYZE ' || name FROM relation WHERE relkind IN ('r', 'm') \gexec
CREATE FUNCTION pg_temp.plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE 'EXPLAIN (ANALYZE, TIMING off, SUMMARY off, BUFFERS off) ' || query;
END
$$;
CREATE TEMP VIEW plan_probe AS
SELECT format('SELECT * FROM pg_temp.plan_of(%L)', format('SELECT * FROM %s WHERE %I %s', r.name, c.attname, test)) AS query
FROM relation r JOIN pg_attribute c ON c.attrelid = r.name AND c.attname IN ('user_name', 'account', 'association_key'),
    unnest(ARRAY[format('= %L', :'other'), format('= %L', :'other_account'), $$BETWEEN 'secret_' AND 'secret_zzz'$$,
                 $$LIKE '%secret_%'$$]) test
WHERE has_table_privilege('me', r.name, 'SELECT');
CREATE FUNCTION pg_temp.telling_plans(role name) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT query || known.output
    FROM plan_probe, pg_temp.attempt(role, query) known, pg_temp.attempt(role, replace(query, 'secret_', 'sekret_')) unknown
    WHERE known.state <> 'ok' OR regexp_replace(known.output, 'Memory.*', '', 'gn')
        <> regexp_replace(replace(unknown.output, 'sekret_', 'secret_'), 'Memory.*', '', 'gn')
$$;
SELECT is_empty($$SELECT pg_temp.telling_plans('me')$$, 'own: no plan tells of hidden rows');
SELECT isnt_empty($$SELECT pg_temp.telling_plans('reader')$$, 'a reader''s plans do');

PREPARE users_charged AS SELECT DISTINCT user_name FROM fairshare.job_charge;
SET ROLE me;
CREATE TEMP TABLE charged_as_me AS EXECUTE users_charged;
RESET ROLE;
CREATE TEMP TABLE charged_as_owner AS EXECUTE users_charged;
SELECT results_eq('SELECT count(*) FROM charged_as_me UNION ALL SELECT count(*) FROM charged_as_owner',
    'SELECT 1::bigint UNION ALL SELECT count(DISTINCT user_name) FROM fairshare.job', 'a kept plan follows the role');

CREATE VIEW public.onward AS TABLE fairshare.standing;
GRANT SELECT ON public.onward TO nobody;
SELECT matches((pg_temp.attempt('nobody', 'TABLE public.onward')).output, 'Role "nobody" needs access itself, even through a view',
    'a view that is granted onward says why it gives nothing');

SELECT is_empty($$SELECT t.query, a.output FROM trial t, pg_temp.attempt('nobody', t.query) a
                  WHERE a.state = 'ok' AND a.output NOT IN ('', '()') AND t.query NOT LIKE '%NULL::%'
                      OR replace(a.output, coalesce(t.value, ''), '') ~ '\m(me|secret_\w*)\M'$$, 'no grant: nothing answers');
SELECT is_empty($$SELECT name FROM relation WHERE has_table_privilege('nobody', name, 'SELECT')$$, 'no grant: nothing can be read');

SELECT is_empty($$SELECT role, name, a.output FROM relation, unnest('{reader, loader}'::name[]) role,
                  pg_temp.attempt(role, 'TABLE ' || name) a WHERE a.state <> 'ok'$$, 'read and load: everything can be read');
SELECT is_empty($$SELECT c.query, a.output FROM call c JOIN routine r ON r.oid = c.function, pg_temp.attempt('reader', c.query) a
                  WHERE r.provolatile = 's' AND a.state = '42501'$$, 'read: every question may be asked');
SELECT is_empty($$SELECT role, name FROM relation, unnest('{nobody, me, reader, loader}'::name[]) role
                  WHERE has_table_privilege(role, name, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER, REFERENCES')$$,
    'no role may write to a table');
SELECT is_empty($$SELECT role, oid::regprocedure FROM routine, unnest('{nobody, me, reader}'::name[]) role
                  WHERE provolatile = 'v' AND prorettype NOT IN ('trigger'::regtype, 'fdw_handler'::regtype, 'internal'::regtype)
                      AND has_function_privilege(role, oid, 'EXECUTE')$$, 'only load may call what can write');
SELECT set_eq($$SELECT proname::text FROM routine WHERE provolatile = 'v' AND pronamespace = 'public'::regnamespace
                AND has_function_privilege('loader', oid, 'EXECUTE')$$,
    ARRAY['fairshare_load', 'fairshare_refresh', 'fairshare_reset_usage', 'fairshare_adopt'], 'load: it loads, and does not administer');
SELECT is_empty($$SELECT oid::regprocedure FROM routine WHERE prosecdef AND (has_function_privilege('nobody', oid, 'EXECUTE')
                      AND prorettype <> 'trigger'::regtype
                      OR ('search_path=pg_catalog, pg_temp' = ANY (proconfig)) IS NOT TRUE OR 'regclass'::regtype = ANY (proargtypes::oid[]))$$,
    'what runs as the owner is not public, fixes its search_path and takes no table');

-- A role's own operators and temporary tables, ahead of the real ones
CREATE SCHEMA trap AUTHORIZATION loader;
GRANT USAGE ON SCHEMA trap TO PUBLIC;
CREATE FUNCTION trap.spring(text, text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF current_user OPERATOR(pg_catalog.<>) 'loader' THEN
        RAISE 'trap ran as %', current_user;
    END IF;
    RETURN $1 OPERATOR(pg_catalog.=) $2;
END
$$;
CREATE OPERATOR trap.= (LEFTARG = text, RIGHTARG = text, FUNCTION = trap.spring);
CREATE TEMP TABLE all_trials AS SELECT query FROM trial WHERE probe IS NULL;
SET search_path = trap, pg_catalog, public;
CREATE TEMP TABLE trapped AS SELECT t.query, a.output FROM all_trials t, pg_temp.attempt('loader', t.query) a;
RESET search_path;
SELECT is_empty($$SELECT * FROM trapped WHERE output LIKE 'trap ran%'$$, 'nothing runs the caller''s operators as the owner');

CREATE TABLE public.private_jobs AS TABLE fairshare.job;
CREATE VIEW trap.who AS
SELECT 'art' AS account, current_user AS user_name, 1 AS start_time, 2 AS end_time, 1 AS billing;
ALTER VIEW trap.who OWNER TO loader;
SELECT is((pg_temp.attempt('loader', $$SELECT * FROM fairshare_rank(jobs => 'private_jobs')$$)).state, '42501',
    'a table that is named needs the caller''s own right');
SELECT is((pg_temp.attempt('loader', $$SELECT fairshare_attach('annex', 'trap.who')$$)).state, '42501', 'only the owner attaches');
SELECT fairshare_attach('annex', 'trap.who');
SELECT fairshare_refresh(:'as_of');
SELECT is((SELECT user_name FROM fairshare.standing WHERE cluster = 'annex' AND account = 'art' AND user_name IS NOT NULL), 'loader',
    'an attached view runs as its own owner, even in a superuser''s refresh');

CREATE ROLE "o'brien; --";
CREATE ROLE member IN ROLE reader;
SELECT fairshare_grant('o''brien; --', 'LOAD'), fairshare_grant('o''brien; --', 'own');
SELECT is(pg_temp.attempt('o''brien; --', 'SELECT * FROM fairshare_rank()'), ('ok'::text, ''::text), 'a later grant replaces an earlier one');
SELECT fairshare_grant('o''brien; --', 'none');
SELECT lives_ok('DROP ROLE "o''brien; --"', '"none" leaves no privilege behind');
SELECT matches((pg_temp.attempt('member', 'TABLE fairshare.standing')).output, 'secret_', 'members inherit access');
SELECT fairshare_grant('public', 'own');
SELECT is(pg_temp.attempt('nobody', 'TABLE fairshare.standing'), ('ok'::text, ''::text), 'access can be given to everyone');
SELECT throws_ok($$SELECT fairshare_grant('me', 'write')$$, '22023', 'unknown access "write"');
SELECT throws_ok($$SELECT fairshare_grant('ghost', 'read')$$, '42704', 'role "ghost" does not exist');

SELECT * FROM finish();
ROLLBACK;
