-- A small cluster "c" in which no audit finds anything, and ways to spoil it.
--
-- Accounts bio (3 shares: ana, bo) and chem (1 share: cy, di). Everyone ran yesterday and 40 days ago.
\o /dev/null
SET LOCAL TimeZone = 'UTC';
INSERT INTO fairshare.cluster (name, time_zone) VALUES ('c', 'UTC');
INSERT INTO fairshare.association (cluster, account, user_name, parent_account, shares, valid_from)
SELECT 'c', *, now() - interval '100 days'
FROM (VALUES ('root', NULL, NULL, 1), ('bio', NULL, 'root', 3), ('chem', NULL, 'root', 1),
    ('bio', 'ana', NULL, 1), ('bio', 'bo', NULL, 1), ('chem', 'cy', NULL, 1), ('chem', 'di', NULL, 1)) v;
INSERT INTO fairshare.setting (cluster, name, value, valid_from)
SELECT 'c', *, now() - interval '100 days'
FROM (VALUES ('PriorityType', 'priority/multifactor'), ('PriorityDecayHalfLife', '7-0'), ('PriorityWeightFairshare', '10000'),
    ('PriorityWeightAge', '1000'), ('PriorityCalcPeriod', '5'), ('AccountingStorageEnforce', 'associations,limits')) v;
INSERT INTO fairshare.partition (cluster, name, billing_weights, total_tres, valid_from)
VALUES ('c', 'main', 'CPU=1,GRES/gpu=10', 'cpu=64,gres/gpu=4', now() - interval '100 days');

-- Noon, some days ago
CREATE FUNCTION pg_temp.ago(days integer) RETURNS timestamptz LANGUAGE sql
RETURN date_trunc('day', now(), 'UTC') + interval '12 hours' - days * interval '24 hours';

CREATE TEMP SEQUENCE job_number;
CREATE FUNCTION pg_temp.run(account text, user_name text, start timestamptz, length interval, tres text DEFAULT 'cpu=1',
    wait interval DEFAULT '1 min', partition text DEFAULT 'main') RETURNS text LANGUAGE sql AS $$
    INSERT INTO fairshare.job (cluster, job_id, raw_job_id, account, user_name, partition, submit_time, start_time, end_time, alloc_tres)
    SELECT 'c', n, n, $1, $2, $7, $3 - $6, $3, $3 + $4, $5 FROM nextval('job_number') n RETURNING job_id
$$;

SELECT pg_temp.run(account, user_name, pg_temp.ago(days), '1 hour', 'cpu=' || cpus)
FROM (VALUES ('bio', 'ana', 1), ('bio', 'bo', 2), ('chem', 'cy', 3), ('chem', 'di', 4)) u (account, user_name, cpus),
    unnest('{1,40}'::integer[]) days;

-- Moves the jobs into a table of the site's own.
CREATE PROCEDURE pg_temp.attach() LANGUAGE sql AS $$
    CREATE TABLE public.site_job AS
    SELECT job_id, account, user_name, partition, qos, submit_time, start_time, end_time, last_seen, time_limit, alloc_tres, total_cpu, max_rss
    FROM fairshare.job WHERE cluster = 'c';
    DELETE FROM fairshare.job WHERE cluster = 'c';
    SELECT fairshare_attach('c', 'public.site_job'::text::regclass);
$$;
\o
