CREATE TYPE fairshare.pending_row AS (
    reason text,
    explanation text,
    limit_clears_at timestamptz,
    job_id text,
    account text,
    user_name text,
    partition text,
    priority bigint,
    jobs_ahead integer,
    deciding_term text,
    limit_name text,
    freed_by_job text,
    freed_at timestamptz,
    reported_reason text,
    known_at timestamptz,
    cluster text
);

COMMENT ON TYPE fairshare.pending_row IS 'What holds one pending job';
COMMENT ON COLUMN fairshare.pending_row.reason IS 'The cause in squeue''s words; None if the data shows none, NULL if the job is not pending';
COMMENT ON COLUMN fairshare.pending_row.explanation IS 'The cause in sentences and numbers';
COMMENT ON COLUMN fairshare.pending_row.limit_clears_at IS 'The first calculation at which the job fits its limits on minutes, if nothing else starts; infinity for never';
COMMENT ON COLUMN fairshare.pending_row.job_id IS 'The job, as squeue prints it';
COMMENT ON COLUMN fairshare.pending_row.account IS 'The job''s account';
COMMENT ON COLUMN fairshare.pending_row.user_name IS 'The job''s user';
COMMENT ON COLUMN fairshare.pending_row.partition IS 'The job''s partitions; with priority, the one in which it stands best';
COMMENT ON COLUMN fairshare.pending_row.priority IS 'Its priority there; NULL unless it only waits for its turn';
COMMENT ON COLUMN fairshare.pending_row.jobs_ahead IS 'How many pending jobs go before it there';
COMMENT ON COLUMN fairshare.pending_row.deciding_term IS 'What puts those jobs, or the first of it and versus_job, ahead: a column of fairshare_priority(), expedited, submit_time or job_id';
COMMENT ON COLUMN fairshare.pending_row.limit_name IS 'The limit that holds the job, in sacctmgr''s word';
COMMENT ON COLUMN fairshare.pending_row.freed_by_job IS 'The running job whose end makes room, if jobs run to their time limits';
COMMENT ON COLUMN fairshare.pending_row.freed_at IS 'When the time limit of that job is up';
COMMENT ON COLUMN fairshare.pending_row.reported_reason IS 'The Reason in the loaded squeue';
COMMENT ON COLUMN fairshare.pending_row.known_at IS 'How far the loaded queue and jobs reach, if that is before as_of';
COMMENT ON COLUMN fairshare.pending_row.cluster IS 'The cluster';
