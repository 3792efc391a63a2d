-- A long history of the policy: what is skipped changes no answer, and a change dates from when Slurm took it up.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';

-- One CPU runs all the time and nothing decays, so the usage is the sum of each second's price.
INSERT INTO fairshare.cluster (name, time_zone) VALUES ('hpc', 'UTC');
INSERT INTO fairshare.job (cluster, account, user_name, partition, qos, start_time, end_time, alloc_tres)
VALUES ('hpc', 'bio', 'ana', 'cpu', 'project7', '2026-01-01', '2027-01-01', 'cpu=1');
INSERT INTO fairshare.setting (cluster, name, value) VALUES ('hpc', 'PriorityDecayHalfLife', '0');
CREATE FUNCTION usage_at(as_of timestamptz, what_if text DEFAULT NULL) RETURNS float8 LANGUAGE sql
RETURN (SELECT raw_usage FROM fairshare_rank(as_of, what_if => what_if) WHERE user_name = 'ana');

-- The size changes every 5 minutes, and the weight comes back to its old values in stretches of any length.
CREATE TABLE sync AS
SELECT n, timestamptz '2026-01-01 00:00:01' + n * interval '5 min' AS at, 1 + floor(sqrt(n))::int * 7 % 11 % 3 AS weight
FROM generate_series(0, 10499) n;
INSERT INTO fairshare.partition (cluster, name, billing_weights, total_tres, valid_from, valid_until)
SELECT 'hpc', name, 'CPU=' || weight + extra, 'cpu=' || 100 + n, at, coalesce(lead(at) OVER (PARTITION BY name ORDER BY n), 'infinity')
FROM sync, (VALUES ('cpu', 0), ('debug', 5)) partition (name, extra);
INSERT INTO fairshare.setting (cluster, name, value, valid_from, valid_until)
SELECT 'hpc', 'ClusterCPUs', 100 + n, at, coalesce(lead(at) OVER (ORDER BY n), 'infinity') FROM sync;

SELECT is(usage_at(at - interval '1s'), (SELECT 300 * sum(weight)::float8 FROM sync s WHERE s.n < sync.n), 'usage after ' || n || ' syncs')
FROM sync WHERE n IN (1, 500, 10499);
SELECT is((SELECT value FROM fairshare.settings_in_force('hpc', at) WHERE name = 'ClusterCPUs'), (100 + n)::text, 'the size at sync ' || n)
FROM sync WHERE n IN (0, 7001, 10499);
SELECT is((SELECT value FROM fairshare.settings_in_force('hpc', '2020-01-01') WHERE name = 'ClusterCPUs'), '100', 'and before the first');
SELECT is((SELECT total_tres FROM fairshare.current_partitions('hpc') WHERE name = 'cpu'), 'cpu=10599', 'today''s partition has the last size');
DELETE FROM fairshare.partition;

INSERT INTO fairshare.qos (cluster, name, valid_from) SELECT 'hpc', 'project' || n, at FROM sync WHERE n < 3000 AND n <> 7;
INSERT INTO fairshare.qos (cluster, name, usage_factor, valid_from, valid_until)
VALUES ('hpc', 'project7', 1, '2026-01-01', '2026-01-02 00:00:01'), ('hpc', 'project7', 3, '2026-01-02 00:00:01', '2026-01-03 00:00:01'),
       ('hpc', 'project7', 1, '2026-01-03 00:00:01', 'infinity');
SELECT is(usage_at('2026-01-04'), 5 * 86400::float8, 'one QOS of thousands had a factor for a day');
SELECT is(usage_at('2026-01-04', 'QOS=project8 UsageFactor=2'), 5 * 86400::float8, 'a what-if may name one that never had');
SELECT throws_like($$SELECT usage_at('2026-01-04', 'QOS=project3000 UsageFactor=2')$$, 'unknown QOS "project3000"%');
DELETE FROM fairshare.qos;

-- A snapshot on 10 January shows a restart on the 5th, and a new weight and half-life.
INSERT INTO fairshare.setting (cluster, name, value, valid_from, valid_until) VALUES
    ('hpc', 'BOOT_TIME', extract(epoch FROM timestamptz '2025-12-01')::bigint, '2026-01-01', '2026-01-10'),
    ('hpc', 'BOOT_TIME', extract(epoch FROM timestamptz '2026-01-05')::bigint, '2026-01-10', 'infinity'),
    ('hpc', 'SLURM_VERSION', '23.02.7', '2026-01-01', 'infinity'),
    ('hpc', 'PriorityMaxAge', '7-0', '2026-01-01', '2026-01-10'), ('hpc', 'PriorityMaxAge', '1-0', '2026-01-10', 'infinity');
INSERT INTO fairshare.partition (cluster, name, billing_weights, valid_from, valid_until)
VALUES ('hpc', 'cpu', 'CPU=0', '2026-01-01', '2026-01-10'), ('hpc', 'cpu', 'CPU=1', '2026-01-10', 'infinity');
CREATE VIEW on_the_seventh AS
SELECT value, round(usage_at('2026-01-07') / 86400)::int AS days FROM fairshare.settings_in_force('hpc', '2026-01-07') WHERE name = 'PriorityMaxAge';
SELECT results_eq('TABLE on_the_seventh', $$VALUES ('7-0', 0)$$, 'before 23.11 a change dates from its snapshot');
UPDATE fairshare.setting SET value = '23.11.1' WHERE name = 'SLURM_VERSION';
SELECT results_eq('TABLE on_the_seventh', $$VALUES ('1-0', 2)$$, 'from 23.11 it dates from the restart');

INSERT INTO fairshare.setting (cluster, name, value) VALUES ('hpc', 'PriorityFlags', 'ACCRUE_ALWAYS,INCR_ONLY');
INSERT INTO fairshare.override (cluster, change)
VALUES ('hpc', 'PriorityFlags+=MAX_TRES PriorityFlags-=incr_only PriorityType=priority/basic; PriorityMaxAge=2-0 Until=2026-01-01');
SELECT results_eq($$SELECT * FROM fairshare.settings_in_force('hpc') WHERE name ~ 'Flags|Type|Age' ORDER BY 1$$,
    $$VALUES ('PriorityFlags', 'ACCRUE_ALWAYS,MAX_TRES'), ('PriorityMaxAge', '1-0'), ('PriorityType', 'priority/basic')$$,
    'the settings in force include the overrides that hold');
SELECT isnt_empty($$SELECT FROM fairshare.health WHERE topic = 'priority type'$$, 'and so does health');

SELECT * FROM finish();
ROLLBACK;
