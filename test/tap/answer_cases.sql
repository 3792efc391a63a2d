-- The answers on a site small enough to work out by hand: their words, errors and secrecy.
BEGIN;
SELECT no_plan();
SET TimeZone = 'UTC';
\set t '2026-03-10 00:00Z'

SELECT throws_ok($$SELECT fairshare_explain('ana')$$, '55000', 'the database has no cluster yet');
SELECT is_empty('SELECT fairshare_history() UNION ALL SELECT NULL FROM fairshare_compare() UNION ALL SELECT NULL FROM fairshare_job_usage()',
    'an empty database has nothing to list');

CREATE FUNCTION pg_temp.hint(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
    hint text;
BEGIN
    EXECUTE query;
    RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    RETURN concat_ws(' | ', SQLERRM, nullif(detail, ''), nullif(hint, ''));
END
$$;

CREATE FUNCTION pg_temp.words(who text, rival text DEFAULT NULL, change text DEFAULT NULL) RETURNS text
RETURN (SELECT string_agg(explanation, ' ' ORDER BY depth)
        FROM fairshare_explain(who, versus => rival, what_if => change, as_of => :'t'));

INSERT INTO fairshare.cluster (name, time_zone) VALUES ('hpc', 'UTC');
INSERT INTO fairshare.setting (cluster, name, value)
VALUES ('hpc', 'PriorityType', 'priority/multifactor'), ('hpc', 'AccountingStorageEnforce', 'limits');
INSERT INTO fairshare.association (cluster, account, user_name, parent_account, valid_from)
SELECT 'hpc', *, '2026-03-05Z'
FROM (VALUES ('root', NULL, NULL), ('lab_a', NULL, 'root'), ('lab_b', NULL, 'root'),
             ('lab_a', 'ana', NULL), ('lab_a', 'answers_bo', NULL), ('lab_b', 'cy', NULL)) v;
CREATE PROCEDURE pg_temp.run(id text, account text, who text, cpus int, since timestamptz, until timestamptz, time_limit interval DEFAULT NULL)
BEGIN ATOMIC
    INSERT INTO fairshare.job (cluster, job_id, raw_job_id, account, user_name, alloc_tres, submit_time, start_time, end_time, time_limit)
    VALUES ('hpc', id, id, account, who, 'cpu=' || cpus, since, since, until, time_limit);
END;
CALL pg_temp.run('1', 'lab_a', 'answers_bo', 9, '2026-03-08Z', '2026-03-09Z');
CALL pg_temp.run('2', 'lab_b', 'cy', 1, '2026-03-08Z', '2026-03-09Z');

-- Explanations
SELECT results_eq(format($$SELECT account, user_name, place, sibling_count, users_ahead, round(level_fs::numeric, 6) FROM fairshare_explain('answers_bo', as_of => %L)$$, :'t'),
    $$VALUES ('root', NULL, NULL::int, NULL::int, 0, NULL), ('lab_a', NULL, 2, 2, 1, 0.555556), ('lab_a', 'answers_bo', 2, 2, 1, 0.5)$$, 'a row for each level');
SELECT alike(pg_temp.words('answers_bo'), '%2 of 3 users are ahead of you, so your factor is 1/3 = 0.333333.', 'the countdown');
SELECT alike(pg_temp.words('ana', 'cy'), '%You ran nothing, but lab_a is behind lab_b.%', 'versus names the level');
SELECT is((SELECT account || depth FROM fairshare_explain('ana', NULL, 'cy', as_of => :'t') WHERE separates), 'lab_a1', 'and marks its row');
SELECT alike(pg_temp.words('cy', 'ana'), '%You used more than ana, but lab_b is ahead of lab_a.%', 'versus, from the other side');
SELECT alike(pg_temp.words('ana', 'answers_bo'), '%You are ahead of answers_bo.%', 'versus within an account');
SELECT alike(pg_temp.words('ana', 'cy', 'Account=* Fairshare=parent'), '%lab_a has Fairshare=parent%directly in the cluster%You are ahead of cy.%', 'a parent account');
SELECT alike(pg_temp.words('answers_bo', NULL, 'Account=lab_a User=answers_bo Fairshare=parent'), '%You have Fairshare=parent%tied with ana%share your rank with 1 other user.%', 'a parent user');
SELECT alike(pg_temp.words('cy', NULL, 'Account=lab_b Fairshare=0'), '%lab_b has zero shares%2 of 3 users are ahead%', 'zero shares');
SELECT alike(pg_temp.words('ana', NULL, 'PriorityFlags=NO_FAIR_TREE FairShareDampeningFactor=2'),
    '%moved 50.0\% of the way to the 90.0\% of lab_a: an effective usage of 45.0\%%2^(-0.450000/0.250000/2) = 0.535887%', 'the classic steps');
SELECT alike(pg_temp.words('answers_bo', NULL, 'PriorityFlags=DEPTH_OBLIVIOUS'), '%lab_a stands at 1.80 times its share%2.00 times that%3.60 times your share%', 'the depth-oblivious steps');
SELECT alike((SELECT explanation FROM fairshare_explain('cy', as_of => '2026-03-07Z') WHERE rank IS NOT NULL),
    '%through the tie of lab_a and lab_b.%', 'a tie of accounts that decides a rank');

-- Names
SELECT is(pg_temp.hint(format('SELECT %s(user_name => ''anna'')', f)), 'user "anna" is not in the tree of cluster "hpc" | Did you mean "ana"?', f || ' gives the nearest user')
FROM unnest('{fairshare_explain, fairshare_history, fairshare_forecast, fairshare_job_usage}'::text[]) f;
SELECT alike(pg_temp.hint($$SELECT fairshare_history(account => 'LAB_B')$$), '%Did you mean "lab_b"?', 'and the nearest account');
SELECT alike(pg_temp.hint($$SELECT fairshare_job_usage('lab_b')$$), '%That is the name of an account.%', 'an account in place of a user');
SELECT alike(pg_temp.hint($$SELECT fairshare_explain('ana', 'lab_b')$$), '%The user has: account "lab_a".', 'the wrong account');
SELECT throws_ok($$SELECT fairshare_explain('ana', versus => 'ana')$$, '22023', NULL, 'versus oneself');

-- History
SELECT results_eq($$SELECT at::date::text, tree_assumed FROM fairshare_history('2026-01-31Z', '2026-04-01Z', '1 month', user_name => 'cy')$$,
    $$VALUES ('2026-01-31', true), ('2026-02-28', true), ('2026-03-31', false)$$, 'monthly steps, and the time before the first tree');
SELECT results_eq($$SELECT count(*), max(at) FROM fairshare_history(user_name => 'cy')$$, 'SELECT 91::bigint, now()', 'by default, 90 days up to now');
SELECT throws_ok($$SELECT fairshare_history('1995-01-01Z', '2027-01-01Z', '1 second')$$, '54000', NULL, 'a billion points are refused');
SELECT throws_ok(format('SELECT fairshare_history(step => %L)', step), '22023', NULL, 'a step of ' || step)
FROM unnest('{0, -1 day, 1 ms, 1000 years}'::text[]) step;
SELECT throws_ok($$SELECT fairshare_history('2026-02-01Z', '2026-03-01Z', '1 month -29 days')$$, '22023', NULL, 'a step that goes back');
SELECT throws_ok($$SELECT fairshare_history('2026-03-02Z', '2026-03-01Z')$$, '22023', NULL, 'a period that ends before it begins');

-- Comparisons
SELECT results_eq(format($$SELECT user_name, rank_change FROM fairshare_compare('Account=* Fairshare=parent', %L) WHERE user_name > ''$$, :'t'),
    $$VALUES ('ana', 1), ('answers_bo', 0), ('cy', -1)$$, 'a gain is positive');
SELECT results_eq(format($$SELECT rank_before, rank_after, rank_change FROM fairshare_compare('Account=lab_b User=cy Remove=yes', %L) WHERE user_name = 'cy'$$, :'t'),
    'VALUES (1, NULL::int, NULL::int)', 'a user whom the what-if removes');

-- Forecasts. Over the last week, lab_a ran 9 times as much as lab_b.
CREATE FUNCTION pg_temp.ahead(who text, billing float8 DEFAULT NULL, length interval DEFAULT NULL, change text DEFAULT NULL)
RETURNS SETOF fairshare.forecast_point
BEGIN ATOMIC
    SELECT * FROM fairshare_forecast(who, NULL, '60 days', NULL, billing, length, :'t', what_if => change);
END;
SELECT results_eq($$SELECT DISTINCT rank FROM pg_temp.ahead('answers_bo') ORDER BY 1$$, 'VALUES (2), (3)', 'who stops recovers, as others go on');
SELECT ok(abs(raw_usage / (1 / 7.0 * 7 * 86400 / 0.693) - 1) < 0.01, 'a steady rate levels off where decay matches it')
FROM pg_temp.ahead('cy', 1 / 7.0, '60 days') ORDER BY at DESC LIMIT 1;
SELECT is((SELECT count(*) FROM fairshare_forecast('cy')), 31::bigint, 'by default, 30 days');
SELECT alike(min(assumption), 'You start one job of 64 billing units for 48 hours%Others go on%', 'the assumption') FROM pg_temp.ahead('cy', 64, '2 days');
SELECT results_eq($$SELECT at::date::text, raw_usage > 0, assumption ~ 'reset' FROM pg_temp.ahead('cy', change => 'PriorityUsageResetPeriod=MONTHLY')
                    WHERE at BETWEEN '2026-03-31Z' AND '2026-04-01Z'$$,
    $$VALUES ('2026-03-31', true, false), ('2026-04-01', false, true)$$, 'resets are honoured');
SELECT throws_ok(format('SELECT pg_temp.ahead(''cy'', %s)', plan), '22023', NULL, 'a planned job of ' || plan)
FROM unnest(ARRAY['4', $$NULL, '1 day'$$, $$-1, '1 day'$$, $$'NaN', '1 day'$$, $$1, '-1 day'$$]) plan;

CREATE TEMP TABLE foreseen AS SELECT * FROM pg_temp.ahead('answers_bo');
CALL pg_temp.run('3', 'lab_b', 'cy', 500, '2026-03-11Z', '2026-03-12Z');
SELECT set_eq($$SELECT * FROM pg_temp.ahead('answers_bo')$$, 'TABLE foreseen', 'a forecast knows of no later job');

CALL pg_temp.run('4', 'lab_a', 'ana', 10, '2026-03-09 12:00Z', '2026-03-10 01:00Z', '60 hours');
SELECT is(at, '2026-03-12Z', 'a running job goes on to its limit, whenever it really ended') FROM pg_temp.ahead('ana') ORDER BY raw_usage DESC LIMIT 1;

SELECT alike(min(assumption), '%may be stale.', 'a forecast without recent jobs says so') FROM fairshare_forecast('cy', as_of => '2026-06-01Z');

-- Jobs
SELECT results_eq(format($$SELECT job_id, rate, charged, end_time FROM fairshare_job_usage('ana', as_of => %L)$$, :'t'),
    $$VALUES ('4', 10::float8, 432000::float8, NULL::timestamptz)$$, 'a job that was running then');
INSERT INTO fairshare.balance (cluster, at, account, user_name, raw_usage) VALUES ('hpc', '2026-03-03Z', 'lab_b', 'cy', 1000000);
SELECT results_eq(format($$SELECT kind, job_id, start_time, round(remains / 1000) FROM fairshare_job_usage('cy', as_of => %L) ORDER BY start_time$$, :'t'),
    $$VALUES ('balance', NULL, timestamptz '2026-03-03Z', 500::float8), ('run', '2', '2026-03-08Z', 75)$$, 'an opening balance is a row of its own');

-- A researcher sees nothing of others.
CREATE ROLE answers_bo;
DO $$ BEGIN PERFORM fairshare_grant('answers_bo', 'own'); END $$;
SET ROLE answers_bo;
CREATE TEMP VIEW seen AS
SELECT e::text AS line FROM unnest(ARRAY[:'t', '2026-03-07Z']::timestamptz[]) t, fairshare_explain(as_of => t) e
UNION ALL SELECT h::text FROM fairshare_history(until => :'t') h
UNION ALL SELECT f::text FROM fairshare_forecast(as_of => :'t') f
UNION ALL SELECT j::text FROM fairshare_job_usage(account => 'lab_a', as_of => :'t') j
UNION ALL SELECT pg_temp.hint(format('SELECT %s(account => ''lab_bb'')', f))
FROM unnest('{fairshare_explain, fairshare_history, fairshare_forecast, fairshare_job_usage}'::text[]) f;
SELECT ok(count(*) > 300 AND NOT bool_or(line ~ '\m(ana|cy|lab_b|tied?)\M'), 'own rows, with no other name and no tie') FROM seen;
SELECT is(sum(users_ahead) + 1, 3::bigint, 'but the true rank') FROM fairshare_explain(as_of => :'t');
SELECT throws_ok('SELECT ' || call, '42501', NULL, 'refused: ' || call)
FROM unnest(ARRAY[$$fairshare_explain('ana')$$, $$fairshare_explain('nobody')$$, $$fairshare_explain(versus => 'cy')$$,
                  $$fairshare_history(user_name => 'ana')$$, $$fairshare_forecast('ana')$$, $$fairshare_job_usage('ana')$$,
                  $$fairshare_compare()$$, $$fairshare_forecast(what_if => 'PriorityDecayHalfLife=1-0')$$]) call;
RESET ROLE;

-- Several associations
INSERT INTO fairshare.association (cluster, account, user_name, partition, valid_from)
VALUES ('hpc', 'lab_b', 'ana', NULL, '2026-03-05Z'), ('hpc', 'lab_b', 'ana', 'gpu', '2026-03-05Z');
SELECT alike(pg_temp.hint($$SELECT fairshare_forecast('ana')$$),
    'user "ana" has several associations | The user has: account "lab_a", account "lab_b", account "lab_b" with partition "gpu".%', 'they are listed');
SELECT results_eq($$SELECT e.partition FROM unnest('{NULL, cpu, gpu}'::text[]) p, fairshare_explain('ana', 'lab_b', partition => p) e WHERE rank > 0$$,
    $$VALUES (NULL), (NULL), ('gpu')$$, 'a partition leads where a job in it would go');
SELECT is(count(*), 3::bigint, 'as a filter, a name covers them all') FROM fairshare_history(:'t', :'t', user_name => 'ana');

SELECT * FROM finish();
ROLLBACK;
