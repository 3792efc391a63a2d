-- fairshare_change(): each cause on a small site, and the sum of the causes on recordings.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';

-- On 10 January the order is ana, bo (of bio), cy, di (of geo), as each has run an hour more than the one before.
INSERT INTO fairshare.cluster (name, time_zone) VALUES ('c', 'UTC');
INSERT INTO fairshare.association (cluster, account, user_name)
VALUES ('c', 'bio', NULL), ('c', 'geo', NULL), ('c', 'bio', 'ana'), ('c', 'bio', 'bo'), ('c', 'geo', 'cy'), ('c', 'geo', 'di');
CREATE PROCEDURE run(id text, name text, day int, hours int, qos text DEFAULT NULL) LANGUAGE sql AS $$
    INSERT INTO fairshare.job (cluster, job_id, account, user_name, qos, start_time, end_time, alloc_tres)
    SELECT 'c', $1, CASE WHEN name < 'c' THEN 'bio' ELSE 'geo' END, name, $5, start, start + hours * interval '1h', 'cpu=1'
    FROM make_timestamptz(2026, 1, day, 0, 0, 0) start
$$;
CALL run('1', 'ana', 9, 1); CALL run('2', 'bo', 9, 2); CALL run('3', 'cy', 9, 3); CALL run('4', 'di', 9, 4);

CREATE FUNCTION causes(name text) RETURNS text LANGUAGE sql AS $$
    SELECT coalesce(string_agg(cause || ' ' || places, ', '), '')
    FROM fairshare_change(name, since => '2026-01-10', as_of => '2026-01-17') WHERE places <> 0
$$;
CREATE FUNCTION said(name text, wanted text) RETURNS text LANGUAGE sql AS $$
    SELECT explanation FROM fairshare_change(name, as_of => '2026-01-17') WHERE cause = wanted
$$;

-- Makes a change, checks one user's causes and one explanation, and undoes it.
CREATE FUNCTION after(change text, name text, causes text, cause text, explanation text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    got text[];
BEGIN
    BEGIN
        EXECUTE change;
        got := ARRAY[causes(name), said(name, cause)];
        RAISE SQLSTATE 'UNDO1';
    EXCEPTION WHEN SQLSTATE 'UNDO1' THEN
    END;
    RETURN NEXT is(got[1], causes, split_part(change, E'\n', 1));
    RETURN NEXT alike(got[2], explanation);
END
$$;

SELECT after('SELECT', 'ana', '', 'own jobs', 'Your jobs used nothing.');
SELECT after($$CALL run('5', 'ana', 12, 20); CALL run('6', 'ana', 13, 2)$$, 'ana', 'own jobs -3', 'own jobs',
             'Your jobs used 22 billing-hours. The largest: job 5 (20) and job 6 (2.0).');
SELECT after($$CALL run('5', 'bo', 12, 20)$$, 'ana', 'same account -2', 'same account', '%The largest: job 5 of bo (20).%');
SELECT after($$CALL run('5', 'bo', 12, 20)$$, 'cy', 'others 2', 'others', 'All other users used 20 billing-hours.%');
SELECT after($$CALL run('5', 'ana', 12, 20); CALL run('6', 'di', 12, 60)$$, 'ana', 'own jobs -3, others 2', 'reset', 'No usage was reset.');
SELECT after($$SELECT fairshare_reset_usage('geo', 'di', '2026-01-12')$$, 'di', 'reset 1', 'reset', 'Your usage, or%');
SELECT after($$INSERT INTO fairshare.setting (cluster, name, value) VALUES ('c', 'PriorityUsageResetPeriod', 'WEEKLY')$$,
             'di', 'reset 3', 'reset', 'Everyone''s usage was cleared%');
SELECT after($$CALL run('5', 'ana', 12, 20, 'q'); INSERT INTO fairshare.override (cluster, change) VALUES ('c', 'QOS=q UsageFactor=0 Since=2026-01-11')$$,
             'ana', 'own jobs -3, policy 3', 'policy', 'This changed: UsageFactor of QOS q.');
SELECT after($$INSERT INTO fairshare.override (cluster, change) VALUES ('c', 'Account=geo Fairshare=9 Since=2026-01-11')$$,
             'cy', 'tree 2', 'tree', 'The shares of geo went from 1 to 9.');
SELECT after($$UPDATE fairshare.association SET valid_until = '2026-01-11' WHERE user_name = 'di';
               INSERT INTO fairshare.association (cluster, account, user_name, valid_from) VALUES ('c', 'geo', 'di', '2026-01-12')$$,
             'di', 'tree 1', 'tree', 'Your association is a new one%');

INSERT INTO fairshare.association (cluster, account, user_name, valid_from) VALUES ('c', 'geo', 'eve', '2026-01-13');
SELECT results_eq($$SELECT DISTINCT since, rank_before FROM fairshare_change('eve', as_of => '2026-01-17')$$,
                  $$VALUES (timestamptz '2026-01-13', 3)$$, 'a newcomer''s change begins when they joined');
SELECT throws_ok($$SELECT fairshare_change('ana', since => '2026-02-01', as_of => '2026-01-17')$$, '22023');
SELECT throws_ok($$SELECT fairshare_change('nobody')$$, '42704');

CALL run('7', 'change_user', 12, 5); CALL run('8', 'cy', 12, 50); CALL run('9', 'bo', 12, 50);
INSERT INTO fairshare.association (cluster, account, user_name) VALUES ('c', 'geo', 'change_user');
CREATE ROLE change_user;
SELECT fairshare_grant('change_user', 'own') \gset
SET ROLE change_user;
SELECT string_agg(explanation, ' ') AS seen FROM fairshare_change(as_of => '2026-01-17') \gset
SELECT throws_ok($$SELECT fairshare_change('ana')$$, '42501');
RESET ROLE;
SELECT alike(:'seen'::text, '%job 7 (5.0)%', 'an own role is told of its jobs');
SELECT doesnt_match(:'seen'::text, '\m(cy|bo|50|job 8|job 9)\M', 'and of no others');

CREATE FUNCTION wrong_sums(as_of timestamptz, span interval) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT association_key
    FROM (SELECT * FROM fairshare_rank(as_of, 'lab') WHERE user_name IS NOT NULL OFFSET 0) later
         JOIN fairshare_rank(as_of - span, 'lab') earlier USING (association_key),
         LATERAL (SELECT sum(places) FROM fairshare_change(later.user_name, later.account, as_of - span, as_of,
                                                           coalesce(later.partition, ''), 'lab') OFFSET 0) c (places)
    WHERE places <> earlier.rank - later.rank
$$;
\set recording rough-life
\i test/recording.sql
SELECT is_empty(format($$SELECT wrong_sums(%L, '23 hours')$$, :'as_of'), 'the places add up as the tree and the prices change');
\set recording classic
\i test/recording.sql
SELECT is_empty(format($$SELECT wrong_sums(%L, '2 days')$$, :'as_of'), 'and under the classic algorithm');

SELECT * FROM finish();
ROLLBACK;
