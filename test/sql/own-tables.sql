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

CREATE TABLE site_job (id bigint PRIMARY KEY, lab text, login text, submitted timestamptz, started timestamptz, ended timestamptz, tres text);

CREATE FUNCTION copy_jobs() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM fairshare.job WHERE cluster = 'lab';
    ELSIF TG_OP IN ('UPDATE', 'DELETE') THEN
        DELETE FROM fairshare.job j USING old_rows o WHERE j.cluster = 'lab' AND j.raw_job_id = o.id::text;
    END IF;
    IF TG_OP IN ('INSERT', 'UPDATE') THEN
        INSERT INTO fairshare.job (cluster, job_id, raw_job_id, account, user_name, submit_time, start_time, end_time, alloc_tres)
        SELECT 'lab', id, id, lab, login, submitted, started, ended, tres FROM new_rows;
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER copy_inserts AFTER INSERT ON site_job REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION copy_jobs();
CREATE TRIGGER copy_updates AFTER UPDATE ON site_job REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION copy_jobs();
CREATE TRIGGER copy_deletes AFTER DELETE ON site_job REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION copy_jobs();
CREATE TRIGGER copy_truncate AFTER TRUNCATE ON site_job EXECUTE FUNCTION copy_jobs();

-- The rows that are there already
INSERT INTO fairshare.job (cluster, job_id, raw_job_id, account, user_name, submit_time, start_time, end_time, alloc_tres)
SELECT 'lab', id, id, lab, login, submitted, started, ended, tres FROM site_job;

CREATE ROLE job_writer;
GRANT ALL ON site_job TO job_writer;
SET ROLE job_writer;
INSERT INTO site_job VALUES
    (1, 'lab_a', 'ana', '2026-01-01 00:00', '2026-01-01 01:00', NULL, 'cpu=4'),
    (2, 'lab_a', 'bo', '2026-01-01 00:00', '2026-01-01 01:00', '2026-01-01 02:00', 'cpu=1'),
    (3, 'lab_b', 'cy', '2026-01-01 00:00', '2026-01-01 01:00', '2026-01-01 02:00', 'cpu=1');
UPDATE site_job SET ended = '2026-01-01 03:00' WHERE id = 1;
UPDATE site_job SET id = 4, tres = 'cpu=2' WHERE id = 2;
DELETE FROM site_job WHERE id = 3;
RESET ROLE;
SELECT user_name, raw_usage FROM fairshare_rank('2026-01-02', what_if => 'PriorityDecayHalfLife=0') WHERE depth = 2;
TRUNCATE site_job;
SELECT count(*) FROM fairshare.job;

SELECT days, round(100 - fairshare_decayed_usage(100, '2026-01-01 00:00:00Z', '2026-01-01 00:00:01Z',
           timestamptz '2026-01-01Z' + days * interval '1 day', '28 days')::numeric, 1) AS percent_gone
FROM unnest(ARRAY[1, 7, 28]) days GROUP BY days ORDER BY days;

SELECT times, round(fairshare_classic_factor(times * 0.001, 0.001, 1)::numeric, 6) AS factor,
       round(fairshare_classic_factor(times * 0.001, 0.001, 5)::numeric, 6) AS with_dampening_5
FROM unnest(ARRAY[10, 100]) times;

ROLLBACK;
