-- Periodic resets and restarts that no recording has. One CPU runs all the time and nothing decays,
-- so the usage is the number of seconds since the last reset.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';

SELECT throws_ok($$SELECT fairshare_reset_usage('root')$$, '55000', 'the database has no cluster yet');

INSERT INTO fairshare.cluster (name, time_zone) VALUES ('hpc', 'Europe/Berlin');
INSERT INTO fairshare.job (cluster, account, user_name, start_time, end_time, alloc_tres)
VALUES ('hpc', 'bio', 'ana', '2025-06-01', '2027-06-01', 'cpu=1');
INSERT INTO fairshare.setting (cluster, name, value) VALUES ('hpc', 'PriorityDecayHalfLife', '0');

CREATE FUNCTION charged_from(as_of timestamptz, what_if text DEFAULT NULL) RETURNS timestamptz LANGUAGE sql
RETURN (SELECT as_of - raw_usage * interval '1s' FROM fairshare_rank(as_of, what_if => what_if) WHERE user_name = 'ana');

SELECT is(charged_from(as_of::timestamptz, 'PriorityUsageResetPeriod=' || period), midnight::timestamptz, period || ' at ' || as_of)
FROM (VALUES
    ('DAILY', '2026-03-29 12:00', '2026-03-29 00:00+01'),
    ('DAILY', '2026-10-25 22:30', '2026-10-25 00:00+02'),
    ('WEEKLY', '2026-04-01 12:00', '2026-03-29 00:00+01'),
    ('MONTHLY', '2026-03-31 21:55', '2026-03-01 00:00+01'),
    ('MONTHLY', '2026-03-31 22:05', '2026-04-01 00:00+02'),
    ('QUARTERLY', '2026-12-15 00:00', '2026-10-01 00:00+02'),
    ('YEARLY', '2026-12-31 22:55', '2026-01-01 00:00+01')) t (period, as_of, midnight);
SELECT is(charged_from('2026-05-10', 'PriorityUsageResetPeriod=MONTHLY PriorityCalcPeriod=5'), '2026-04-30 23:55+02',
          'the reset tick keeps its own slice');
SELECT is(charged_from('2026-05-10', 'PriorityUsageResetPeriod=MONTHLY Since=2026-05-02'), '2025-06-01',
          'a new period waits for its first boundary');
SELECT is(charged_from('2026-05-10', 'PriorityUsageResetPeriod=NOW Since=2026-05-02T00:00Z'), '2026-05-02', 'NOW does not wait');

-- Snapshots of 1 February, 1 April and 1 June. The controller was started in January, March and May.
INSERT INTO fairshare.setting (cluster, name, value, valid_from, valid_until)
SELECT 'hpc', 'BOOT_TIME', extract(epoch FROM seen - interval '1 month')::bigint, seen, seen + interval '2 months'
FROM generate_series(timestamptz '2026-02-01', '2026-06-01', '2 months') seen;
INSERT INTO fairshare.setting (cluster, name, value, valid_from, valid_until)
VALUES ('hpc', 'PriorityUsageResetPeriod', 'NONE', '2026-02-01', '2026-04-01'),
       ('hpc', 'PriorityUsageResetPeriod', 'NOW', '2026-04-01', 'infinity');

SELECT is(charged_from('2026-02-20'), '2025-06-01', 'a restart alone clears nothing');
SELECT is(charged_from('2026-04-10'), '2026-03-01', 'NOW clears at the restart with which it is first seen');
SELECT is(charged_from('2026-06-10'), '2026-05-01', 'and at each later one');
SELECT results_eq(
    $$SELECT at - raw_usage * interval '1s' FROM fairshare_history('2026-02-15', '2026-06-15', '1 month', user_name => 'ana')$$,
    '{2025-06-01, 2026-03-01, 2026-03-01, 2026-05-01, 2026-05-01}'::timestamptz[], 'in a history too');

UPDATE fairshare.setting SET valid_until = '2026-04-05' WHERE value = 'NONE';
UPDATE fairshare.setting SET valid_from = '2026-04-05' WHERE value = 'NOW';
SELECT is(charged_from('2026-04-10'), '2026-04-05', 'without a restart, NOW clears when it comes into force');

SELECT * FROM finish();
ROLLBACK;
