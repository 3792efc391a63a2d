-- A connection remembers the tree, and that never shows in an answer.
BEGIN;
SELECT no_plan();

CREATE FUNCTION users(what_if text DEFAULT NULL) RETURNS text LANGUAGE sql RETURN (
    SELECT string_agg(format('%s:%s:%s', user_name, raw_shares, round(raw_usage / 3600)), ' ')
    FROM fairshare_rank('2026-02-01Z', 'c', what_if) WHERE user_name IS NOT NULL);
CREATE PROCEDURE add_user(name text, shares int DEFAULT 1) LANGUAGE sql AS
    $$INSERT INTO fairshare.association (cluster, account, user_name, shares) VALUES ('c', 'root', name, shares)$$;

INSERT INTO fairshare.setting (cluster, name, value) VALUES ('c', 'PriorityDecayHalfLife', '0');
INSERT INTO fairshare.job (cluster, job_id, raw_job_id, submit_time, account, user_name, start_time, end_time, alloc_tres)
SELECT 'c', n, n, '2026-01-01Z', 'root', 'u' || n, '2026-01-01Z', '2026-01-01 01:00Z', 'cpu=' || n FROM generate_series(1, 3) n;
CALL add_user('u1');
SELECT is(users(), 'u1:1:1', 'the first call');
SELECT is(users(), 'u1:1:1', 'and the second');

SELECT is(users('Account=root User=u3 Add=yes'), 'u1:1:1 u3:1:3', 'a what-if adds a user who has run');
SELECT is(users('Account=root User=u2 Add=yes'), 'u1:1:1 u2:1:2', 'and the next one another');
SELECT is(users('Account=root User=u1 Fairshare=9'), 'u1:9:1', 'or it changes shares');
SELECT is(users(), 'u1:1:1', 'and none of that stays');

SAVEPOINT before;
CALL add_user('u2');
SELECT users() AS added \gset
ROLLBACK TO before;
SELECT is(:'added'::text, 'u1:1:1 u2:1:2', 'an insert shows');
SELECT is(users(), 'u1:1:1', 'until it is rolled back');

DECLARE earlier CURSOR FOR SELECT user_name, raw_shares FROM fairshare_rank('2026-02-01Z', 'c') WHERE depth = 1;
UPDATE fairshare.association SET shares = 5;
SELECT is(users(), 'u1:5:1', 'an update shows');
SELECT results_eq('earlier'::refcursor, $$VALUES ('u1', 1::bigint)$$, 'but not in an older snapshot');
CLOSE earlier;

-- The second TRUNCATE of a transaction keeps the file, so the new row takes the old one's place.
TRUNCATE fairshare.association;
CALL add_user('u2');
SELECT is(users(), 'u2:1:2', 'after TRUNCATE');
TRUNCATE fairshare.association;
CALL add_user('u3');
SELECT is(users(), 'u3:1:3', 'and after another');

-- The inner ranking runs while the outer one has the tree, and finds it changed.
CREATE FUNCTION meddle() RETURNS float8 LANGUAGE plpgsql AS $$
BEGIN
    CALL public.add_user('u1', 7);
    RETURN length(public.users());
END
$$;
CREATE VIEW meddling AS SELECT account, user_name, start_time, end_time, (SELECT meddle()) AS billing FROM fairshare.job;
SELECT results_eq($$SELECT user_name, round(raw_usage / 3600) FROM fairshare_rank('2026-02-01Z', 'c', jobs => 'meddling') WHERE depth = 1$$,
    $$VALUES ('u3', 13::float8)$$, 'a tree that is in use outlasts its rows');
SELECT is(users(), 'u1:7:1 u3:1:3', 'and the next call has the new one');

-- Fair Tree sorts the siblings, whose usage another algorithm adds up.
INSERT INTO fairshare.association (cluster, account, parent_account) VALUES ('big', 'a', 'root'), ('big', 'b', 'root');
INSERT INTO fairshare.association (cluster, account, user_name, shares)
SELECT 'big', chr(97 + n % 2), 'u' || n, n FROM generate_series(1, 2000) n;
INSERT INTO fairshare.job (cluster, job_id, account, user_name, start_time, end_time, alloc_tres)
SELECT 'big', n, chr(97 + n % 2), 'u' || n, '2026-01-01Z', timestamptz '2026-01-01Z' + n * n % 9973 * interval '1 min', 'cpu=1'
FROM generate_series(1, 2000) n;
CREATE VIEW oblivious AS SELECT n, r.* FROM generate_series(1, 20) n,
    fairshare_rank(timestamptz '2026-01-01Z' + n * interval '7 hours', 'big', 'PriorityFlags=DEPTH_OBLIVIOUS') r;
CREATE TABLE at_first AS TABLE oblivious;
SELECT count(*) FROM fairshare_rank('2026-02-01Z', 'big', 'PriorityDecayHalfLife=3-0') \gset
SELECT is_empty('TABLE oblivious EXCEPT TABLE at_first', 'one algorithm leaves no trace in another');

SELECT * FROM finish();
ROLLBACK;
