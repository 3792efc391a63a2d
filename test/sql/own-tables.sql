-- The examples of docs/own-tables.md
BEGIN;
SET timezone = 'UTC';
SET datestyle = 'ISO';
\set ON_ERROR_ROLLBACK on

CREATE TABLE my_job (account, user_name, start_time, end_time, billing) AS VALUES
    ('lab_a', 'ana', NULL, NULL, 1),
    ('lab_a', 'bo', timestamptz '2026-01-01 00:00Z', timestamptz '2026-01-01 09:00Z', 1),
    ('lab_b', 'cy', timestamptz '2026-01-01 08:00Z', timestamptz '2026-01-01 09:00Z', 1);
SELECT account, user_name, floor(raw_usage) AS raw_usage, rank FROM fairshare_rank('2026-01-02Z', jobs => 'my_job');

SELECT days, round(100 - fairshare_decayed_usage(100, '2026-01-01 00:00:00Z', '2026-01-01 00:00:01Z',
           timestamptz '2026-01-01Z' + days * interval '1 day', '28 days')::numeric, 1) AS percent_gone
FROM unnest(ARRAY[1, 7, 28]) days GROUP BY days ORDER BY days;

SELECT times, round(fairshare_classic_factor(times * 0.001, 0.001, 1)::numeric, 6) AS factor,
       round(fairshare_classic_factor(times * 0.001, 0.001, 5)::numeric, 6) AS with_dampening_5
FROM unnest(ARRAY[10, 100]) times;

ROLLBACK;
