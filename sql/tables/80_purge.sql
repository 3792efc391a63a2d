CREATE TABLE fairshare.purged_jobs (
    cluster text,
    ended_before timestamptz,
    job_numbers int8multirange NOT NULL,
    first_submit timestamptz NOT NULL DEFAULT '-infinity',
    PRIMARY KEY (cluster, ended_before)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.purged_jobs', '');

COMMENT ON TABLE fairshare.purged_jobs IS 'Which jobs each purge removed, to tell an old export from jobs that arrive late';
COMMENT ON COLUMN fairshare.purged_jobs.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.purged_jobs.ended_before IS 'The time of the purge''s balances';
COMMENT ON COLUMN fairshare.purged_jobs.job_numbers IS 'Their JobID and JobIDRaw, as fairshare.job_number() numbers them';
COMMENT ON COLUMN fairshare.purged_jobs.first_submit IS 'When the first of them was submitted. A job from before then only shares its number';
