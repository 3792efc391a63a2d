-- The example of docs/dashboards.md
BEGIN;
SET DateStyle = 'ISO';
\set recording campus
\i test/recording.sql

CREATE TABLE price (partition text, months daterange, per_cpu_hour numeric, per_gpu_hour numeric);
INSERT INTO price VALUES ('cpu', '[2026-01-01,)', 0.02, 0), ('gpu', '[2026-01-01,)', 0.02, 0.90);

SELECT m.month, m.level_1 AS department, round(sum(m.cpu_hours * p.per_cpu_hour + m.gpu_hours * p.per_gpu_hour)::numeric, 2) AS due,
    count(*) FILTER (WHERE p.partition IS NULL OR m.cpu_hours IS NULL) AS unpriced_rows
FROM fairshare.monthly m LEFT JOIN price p ON p.partition = m.partition AND p.months @> m.month
GROUP BY 1, 2 ORDER BY 1, 2;
ROLLBACK;
