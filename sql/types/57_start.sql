CREATE TYPE fairshare.start_estimate AS (
    job_id text,
    expected_start timestamptz,
    earliest timestamptz,
    latest timestamptz,
    slurm_start timestamptz,
    account text,
    user_name text,
    partition text,
    cluster text,
    known_at timestamptz
);

COMMENT ON TYPE fairshare.start_estimate IS 'When a pending job is likely to start';
COMMENT ON COLUMN fairshare.start_estimate.job_id IS 'The job, as squeue prints it; for an array, the times are those of its next task';
COMMENT ON COLUMN fairshare.start_estimate.expected_start IS 'As likely too early as too late. NULL if the job is held, depends on another, cannot run, or would wait over 30 more days';
COMMENT ON COLUMN fairshare.start_estimate.earliest IS 'Four starts in five should lie between this and latest';
COMMENT ON COLUMN fairshare.start_estimate.latest IS 'NULL if that is over 30 days away';
COMMENT ON COLUMN fairshare.start_estimate.slurm_start IS 'Slurm''s own estimate, which takes every job to run to its time limit';
COMMENT ON COLUMN fairshare.start_estimate.account IS 'The job''s account';
COMMENT ON COLUMN fairshare.start_estimate.user_name IS 'The job''s user';
COMMENT ON COLUMN fairshare.start_estimate.partition IS 'The job''s partitions; the estimate is for the first';
COMMENT ON COLUMN fairshare.start_estimate.cluster IS 'The cluster';
COMMENT ON COLUMN fairshare.start_estimate.known_at IS 'The time of the data from which it was made';
