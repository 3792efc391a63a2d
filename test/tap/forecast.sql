-- What a forecast takes the others to do.
BEGIN;
SELECT no_plan();
SET TimeZone = 'UTC';
\set t '2026-06-01Z'

-- In each of nine weeks "me" ran at rate 1. So did "crew" at rate 6, though each of its users ran in only three.
CREATE TABLE tree (account, user_name, parent_account, shares) AS
VALUES ('mine', NULL, 'root', 1), ('crew', NULL, 'root', 1), ('other', NULL, 'root', 1),
       ('mine', 'me', NULL, 1), ('crew', 'c0', NULL, 1), ('crew', 'c1', NULL, 1), ('crew', 'c2', NULL, 1), ('other', 'o', NULL, 1);
CREATE TABLE job (account text, user_name text, billing float8, start_time timestamptz, end_time timestamptz, time_limit interval);
CREATE PROCEDURE pg_temp.run(account text, who text, rate float8, weeks_ago int[])
BEGIN ATOMIC
    INSERT INTO job SELECT account, who, rate, :'t'::timestamptz - w * interval '7 days', :'t'::timestamptz - (w - 1) * interval '7 days'
    FROM unnest(weeks_ago) w;
END;
CALL pg_temp.run('mine', 'me', 1, '{1, 2, 3, 4, 5, 6, 7, 8, 9}');
CALL pg_temp.run('crew', 'c0', 6, '{1, 4, 7}');
CALL pg_temp.run('crew', 'c1', 6, '{2, 5, 8}');
CALL pg_temp.run('crew', 'c2', 6, '{3, 6, 9}');
DO $$ BEGIN PERFORM fairshare_attach('hpc', 'job', 'tree'); END $$;

-- The classic factor of an account's only user tells the site's whole usage, and without decay its growth is the others' rate.
CREATE FUNCTION pg_temp.weekly_rates() RETURNS numeric[]
RETURN ARRAY(
    SELECT round(rate::numeric, 1) FROM (
        SELECT at, (total - lag(total) OVER (ORDER BY at)) / (7 * 86400) AS rate
        FROM fairshare_forecast('me', horizon => '28 days', step => '7 days', as_of => :'t',
                                what_if => 'PriorityFlags=NO_FAIR_TREE PriorityDecayHalfLife=0 PriorityUsageResetPeriod=NONE'),
             LATERAL (SELECT 3 * raw_usage / (-ln(fairshare) / ln(2))) x(total)) s
    WHERE rate IS NOT NULL ORDER BY at);

SELECT is(pg_temp.weekly_rates(), '{6, 6, 6, 6}', 'a steady account stays steady, and the user''s own rate ends');

SAVEPOINT steady;
CALL pg_temp.run('other', 'o', 30, '{1}');
SELECT is(pg_temp.weekly_rates(), '{16, 16, 16, 16}', 'a burst in the last week counts a third');
ROLLBACK TO steady;
CALL pg_temp.run('other', 'o', 3000, '{8, 9}');
SELECT is(pg_temp.weekly_rates(), '{6.6, 6.6, 6.6, 6.6}', 'old bursts hardly count');
ROLLBACK TO steady;
CALL pg_temp.run('other', 'o', 30, '{2, 3, 4, 5, 6, 7}');
SELECT is(pg_temp.weekly_rates(), '{26, 26, 26, 26}', 'who has paused comes back');
ROLLBACK TO steady;
CALL pg_temp.run('other', 'stranger', 3, '{1, 2, 3, 4, 5, 6, 7, 8, 9}');
SELECT is(pg_temp.weekly_rates(), '{9, 9, 9, 9}', 'a user without an association counts for the account');
ROLLBACK TO steady;
INSERT INTO job VALUES ('other', 'o', 90, '2026-05-18Z', NULL, '21 days');
SELECT is(pg_temp.weekly_rates(), '{96, 46, 46, 46}', 'a running job goes on to its limit, and is not counted twice');
ROLLBACK TO steady;
DELETE FROM job WHERE end_time > '2026-05-25Z';
SELECT is(pg_temp.weekly_rates(), '{6, 6, 6, 6}', 'stale data is not taken for idleness');

SELECT * FROM finish();
ROLLBACK;
