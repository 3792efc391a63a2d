-- Attached tables as sites have them: with repeated ids, odd values and bad rows.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';

CREATE TABLE job (job_id text, account text, user_name text, partition text, state text, submit_time timestamptz,
    start_time timestamptz, end_time timestamptz, time_limit bigint, alloc_tres text);
INSERT INTO job VALUES
    ('1', 'a', 'ana', 'p', 'FAILED', '2026-01-01', '2026-01-01 01:00', '2026-01-01 02:00', 90, 'cpu=1'),
    ('1', 'a', 'ana', 'p', 'FAILED', '2026-01-01', '2026-01-01 01:00', '2026-01-01 02:00', 90, 'cpu=1'),
    ('1', 'a', 'ana', 'p', 'COMPLETED', '2026-01-01', '2026-01-01 03:00', '2026-01-01 04:00', 90, 'cpu=1'),
    ('2', 'b', 'secret', 'p', 'COMPLETED', '2026-01-01', '2026-01-01 01:00', '2026-01-01 05:00', 4294967294, 'cpu=1'),
    (NULL, 'b', 'secret', 'p', 'COMPLETED', '2026-01-01', '2026-01-01 01:00', '2026-01-01 05:00', 0, 'cpu=1');
CREATE TABLE tree (account, user_name, parent_account, shares) AS
VALUES ('a', NULL, 'root', '1'), ('b', NULL, 'root', '1'), ('a', 'ana', NULL, '1'), ('b', 'secret', NULL, '1');
SELECT fairshare_attach('c', 'job', 'tree') \gset

SELECT bag_eq('SELECT run_key FROM fairshare.job_charge',
    ARRAY['c/1/1767225600', 'c/1/1767225600/2', 'c/1/1767225600/3', 'c/2/1767225600', NULL], 'runs with one id have different keys');
SELECT bag_eq($$SELECT run_key FROM fairshare.job_charge WHERE end_time > '2026-01-01 03:00'$$,
    ARRAY['c/1/1767225600/3', 'c/2/1767225600', NULL], 'which no filter changes');
SELECT is(state, 'COMPLETED', 'a run is found by its key, with its state') FROM fairshare.run WHERE run_key = 'c/1/1767225600/3';
SELECT is(count(to_jsonb(r) -> 'alloc_tres'), 5::bigint, 'whole rows can be read') FROM fairshare.attached_run r;

SELECT bag_eq('SELECT DISTINCT time_limit FROM fairshare.run', ARRAY[interval '90 minutes', NULL], '0 and 4294967294 minutes are no limit');
INSERT INTO fairshare.partition (cluster, name, max_time) VALUES ('c', 'p', '1 hour');
INSERT INTO job (job_id, account, user_name, partition, submit_time, time_limit, alloc_tres)
SELECT n, 'a', 'ana', 'p', '2026-01-01', minutes, 'cpu=1' FROM (VALUES (3, NULL), (4, 4294967294), (5, 4294967295)) j (n, minutes);
ALTER TABLE tree ADD grp_tres_mins text DEFAULT 'cpu=100000';
INSERT INTO fairshare.setting (cluster, name, value) VALUES ('c', 'AccountingStorageEnforce', 'limits,safe');
SELECT is(array_agg(w.reason), '{None,Priority,Priority}', 'nor for a pending job, which no limit holds') FROM unnest('{3,4,5}'::text[]) id, fairshare_why_pending(id, as_of => '2026-01-02') w;

-- A researcher's errors quote no row.
CREATE ROLE ana;
SELECT fairshare_grant('ana', 'own') \gset
CREATE FUNCTION error_for(reader name, change text, query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
    context text;
BEGIN
    EXECUTE change;
    EXECUTE format('SET LOCAL ROLE %I', reader);
    EXECUTE query;
    RAISE 'no error';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, context = PG_EXCEPTION_CONTEXT;
    RETURN concat_ws(' ', SQLERRM, detail, context);
END
$$;
SELECT ok(error_for(current_user, change, query) ~ 'secret' AND error_for('ana', change, query) !~ 'secret|no error', change || '; ' || query)
FROM unnest(ARRAY[
    $$UPDATE job SET end_time = '2025-01-01' WHERE job_id = '2'$$,
    $$UPDATE job SET alloc_tres = 'cpu=secret' WHERE job_id = '2'$$,
    $$ALTER TABLE job ADD billing text; UPDATE job SET billing = 'secret' WHERE job_id = '2'$$,
    $$UPDATE tree SET shares = NULL WHERE user_name = 'secret'$$,
    $$INSERT INTO tree VALUES ('b', 'secret', NULL, '2')$$,
    $$UPDATE tree SET account = 'lost' WHERE user_name = 'secret'$$]) change,
    unnest(ARRAY['SELECT FROM fairshare_rank()', 'SELECT FROM fairshare_explain()']) query;

-- A table beside a cluster that does not know its users.
CREATE VIEW other_job (account, user_name, start_time, end_time, billing) AS
SELECT account, user_name, timestamptz '2026-01-01', timestamptz '2026-01-01 01:00', 1 FROM (VALUES ('a', 'ana'), ('a', 'new'), ('x', 'ana')) j (account, user_name);
SET client_min_messages = error;
SELECT results_eq($$SELECT account, user_name, raw_usage, rank FROM fairshare_rank('2026-01-02', what_if => 'PriorityDecayHalfLife=0', jobs => 'other_job')
    WHERE user_name <> 'secret'$$, $$VALUES ('a', 'ana', 3600::float8, 2), ('a', 'new', 3600, NULL), ('x', 'ana', 3600, NULL)$$,
    'users outside the cluster''s tree have usage, but no rank');
RESET client_min_messages;
SELECT is(count(rank), 3::bigint, 'under a new name, all have one') FROM fairshare_rank(cluster => 'alone', jobs => 'other_job');

-- Views that call the site's functions.
CREATE TABLE price AS SELECT 2 AS rate;
CREATE FUNCTION rate() RETURNS integer LANGUAGE plpgsql STABLE AS 'BEGIN RETURN (SELECT rate FROM price); END';
CREATE VIEW priced_job AS SELECT account, user_name, start_time, end_time, rate() AS billing FROM job;
SELECT is(raw_usage, 2 * 3 * 3600::float8, 'a view that is named finds what its caller finds')
FROM fairshare_rank('2026-01-02', what_if => 'PriorityDecayHalfLife=0', jobs => 'priced_job') WHERE user_name = 'ana';
CREATE FUNCTION hint_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    EXECUTE query;
    RAISE 'no error';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN hint;
END
$$;
SELECT alike(hint_of($$SELECT fairshare_attach('d', 'priced_job')$$), '%ALTER FUNCTION ... SET search_path%', 'an attached one says what it needs');
ALTER FUNCTION rate SET search_path FROM CURRENT;
SELECT lives_ok($$SELECT fairshare_attach('d', 'priced_job')$$, 'and then works');

ALTER TABLE job RENAME TO renamed_job;
SELECT alike(hint_of('SELECT FROM fairshare_rank()'), 'Attach it under its new name%', 'a renamed table says what to do');
SELECT lives_ok($$SELECT fairshare_attach('c', 'renamed_job', 'tree'); SELECT FROM fairshare_rank()$$, 'which helps');

-- Questions in one snapshot share a scan. A sequence counts the rows that the view gives.
CREATE TABLE old_job AS
SELECT 'a' || n % 3 AS account, 'u' || n % 7 AS user_name, timestamptz '2023-01-01' + n * interval '1 day' AS start_time,
    timestamptz '2023-01-03' + n * interval '1 day' AS end_time, format('cpu=%s', 1 + n % 5) AS alloc_tres
FROM generate_series(1, 1000) n;
CREATE SEQUENCE rows_read;
CREATE FUNCTION counted(name text) RETURNS text LANGUAGE plpgsql STABLE AS $$ BEGIN PERFORM nextval('public.rows_read'); RETURN name; END $$;
CREATE VIEW counted_job AS SELECT counted(account) AS account, user_name, start_time, end_time, alloc_tres FROM old_job;
CREATE VIEW old_tree AS SELECT DISTINCT account, user_name, NULL AS parent_account, 1 AS shares FROM old_job UNION SELECT account, NULL, 'root', 1 FROM old_job;
DELETE FROM fairshare.cluster;
SELECT fairshare_attach('e', 'counted_job', 'old_tree'), setval('rows_read', 1) \gset
\set now 2025-09-29T12:00Z
CREATE VIEW differences AS
SELECT count(*) FILTER (WHERE a.raw_usage IS DISTINCT FROM b.raw_usage) AS count
FROM fairshare_rank(:'now') a FULL JOIN fairshare_rank(:'now', jobs => 'old_job') b USING (association_key);
SELECT count(*) AS points FROM fairshare_explain('u1', 'a1', as_of => :'now'), fairshare_rank(:'now'),
    fairshare_history(user_name => 'u1', since => :'now'::timestamptz - interval '7 days', until => :'now') \gset
SELECT cmp_ok(currval('rows_read'), '<', 1200::bigint, 'three questions read the old runs once');
SELECT is(count, 0::bigint, 'and a fourth gets the same bits as a scan') FROM differences;
SAVEPOINT before_change;
UPDATE old_job SET alloc_tres = 'cpu=99' WHERE start_time < '2023-06-01';
SELECT count AS while_changed FROM differences \gset
ROLLBACK TO before_change;
SELECT is(:while_changed + count, 0::bigint, 'a change is seen, and so is its rollback') FROM differences;

SELECT fairshare_refresh(:'now'::timestamptz - interval '1 hour'), setval('rows_read', 1) \gset
SELECT fairshare_refresh(:'now') \gset
SELECT cmp_ok(currval('rows_read'), '<', 1200::bigint, 'a routine refresh reads them once');
SELECT is(fairshare.extend_daily(:'now', 'e'), 0::bigint, 'no day is stored twice');
UPDATE old_job SET alloc_tres = 'cpu=99' WHERE start_time = '2025-09-20';
SELECT is(fairshare.extend_daily(:'now', 'e'), 10::bigint, 'a changed run renews the days from its start');
UPDATE old_job SET alloc_tres = 'cpu=98' WHERE start_time < '2024-06-01';
SELECT fairshare_refresh(:'now') \gset
SELECT set_eq('SELECT association_key, raw_usage FROM fairshare.standing', format($$SELECT association_key, raw_usage FROM fairshare_rank(%L, jobs => 'old_job')$$, :'now'),
    'the next refresh sees old runs that have changed');

-- Shards compare their protocol.
SELECT throws_like($$SELECT fairshare.tally('1.0.0\000', 'a', 'u', NULL, NULL, NULL, 1, NULL, now(), now(), NULL)$$, '%protocol, and was asked in version 1.0.0');

-- Times in text depend on no setting.
SET timezone = 'Asia/Tokyo';
SET timezone_abbreviations = 'India';
SELECT is(fairshare.time_from_text(written, zone), '2026-07-01 10:00Z', written || ' in ' || zone)
FROM (VALUES ('2026-07-01T12:00:00', 'Europe/Berlin'), ('2026-07-01 12:00 CEST', 'Europe/Berlin'), ('2026-07-01T10:00:00Z', 'Europe/Berlin'),
    ('2026-07-01 10:00 utc', 'Europe/Berlin'), ('2026-07-01 11:00 IST', 'Europe/Dublin'), ('2026-07-01 15:30 IST', 'Asia/Kolkata'),
    ('2026-07-01 06:00-04', 'UTC'), ('2026-07-01 06:00 America/New_York', 'UTC')) t (written, zone);
SELECT throws_like($$SELECT fairshare.time_from_text('2026-07-01 10:00 IST', 'UTC')$$, 'invalid or ambiguous time%');
SELECT throws_like($$SELECT fairshare.time_from_text('2026-07-01 10:00', 'Bogus/Zone')$$, 'unknown time zone "Bogus/Zone"');

SELECT * FROM finish();
ROLLBACK;
