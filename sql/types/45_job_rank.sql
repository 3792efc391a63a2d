CREATE TYPE fairshare.job_rank_row AS (
    job_id text,
    account text,
    user_name text,
    partition text,
    association_key text,
    submit_time timestamptz,
    start_time timestamptz,
    rank_at_submit integer,
    fairshare_at_submit float8,
    rank_at_start integer,
    fairshare_at_start float8,
    user_count integer,
    cluster text
);

COMMENT ON TYPE fairshare.job_rank_row IS 'A run, with the rank of its association when it was submitted and when it started';
COMMENT ON COLUMN fairshare.job_rank_row.job_id IS 'JobID; a requeued job has a row for each run';
COMMENT ON COLUMN fairshare.job_rank_row.account IS 'The account that is charged';
COMMENT ON COLUMN fairshare.job_rank_row.user_name IS 'The user who submitted it';
COMMENT ON COLUMN fairshare.job_rank_row.partition IS 'The job''s partition';
COMMENT ON COLUMN fairshare.job_rank_row.association_key IS 'The association at its start, or else at its submission; the account, if the user was not in the tree';
COMMENT ON COLUMN fairshare.job_rank_row.submit_time IS 'NULL if the table has none';
COMMENT ON COLUMN fairshare.job_rank_row.start_time IS 'NULL if it has not started';
COMMENT ON COLUMN fairshare.job_rank_row.rank_at_submit IS '1 goes first; NULL if the user was not in the tree then';
COMMENT ON COLUMN fairshare.job_rank_row.fairshare_at_submit IS 'The factor at submit_time';
COMMENT ON COLUMN fairshare.job_rank_row.rank_at_start IS 'The rank at start_time';
COMMENT ON COLUMN fairshare.job_rank_row.fairshare_at_start IS 'The factor at start_time';
COMMENT ON COLUMN fairshare.job_rank_row.user_count IS 'User associations in the whole tree at its start, or else at its submission';
COMMENT ON COLUMN fairshare.job_rank_row.cluster IS 'ClusterName';
