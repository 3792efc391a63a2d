CREATE TABLE fairshare.job (
    cluster text NOT NULL,
    job_id text NOT NULL,
    raw_job_id text COLLATE "C" NOT NULL,
    account text NOT NULL,
    user_name text NOT NULL,
    partition text,
    qos text,
    state text,
    submit_time timestamptz NOT NULL,
    eligible_time timestamptz,
    start_time timestamptz,
    end_time timestamptz,
    last_seen timestamptz,
    lost boolean NOT NULL DEFAULT false,
    suspended interval,
    time_limit interval,
    req_tres text,
    alloc_tres text,
    total_cpu interval,
    max_rss bigint,
    PRIMARY KEY (cluster, raw_job_id, submit_time),
    CONSTRAINT job_ends_after_start CHECK (end_time >= start_time)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.job', '');

-- Finds the open runs, and those of a period.
CREATE INDEX job_end_time ON fairshare.job (cluster, end_time);
CREATE INDEX job_user_name ON fairshare.job (user_name);

COMMENT ON TABLE fairshare.job IS 'One row for each run of a job';
COMMENT ON COLUMN fairshare.job.last_seen IS 'When an open run was last seen running; NULL if it is running still';
COMMENT ON COLUMN fairshare.job.lost IS 'The run is open, but the controller no longer knows it';
COMMENT ON COLUMN fairshare.job.time_limit IS 'NULL if the job has no limit of its own';
COMMENT ON COLUMN fairshare.job.max_rss IS 'The highest MaxRSS of its steps, in bytes';
