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
    guessed smallint NOT NULL DEFAULT 0,
    node_list text,
    constraints text,
    reservation text,
    nice integer,
    tasks integer,
    PRIMARY KEY (cluster, raw_job_id, submit_time),
    CONSTRAINT job_ends_after_start CHECK (end_time >= start_time)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.job', '');

-- Finds the open runs, and those of a period.
CREATE INDEX job_end_time ON fairshare.job (cluster, end_time);
CREATE INDEX job_open ON fairshare.job (cluster, start_time) WHERE end_time IS NULL;
CREATE INDEX job_user_name ON fairshare.job (user_name);
-- Finds an array task or a part of a heterogeneous job for an export that has no JobIDRaw.
CREATE INDEX job_job_id ON fairshare.job (cluster, job_id) WHERE job_id <> raw_job_id;
CREATE INDEX job_resized ON fairshare.job (cluster) WHERE state = 'RESIZING';

COMMENT ON TABLE fairshare.job IS 'One row for each run of a job';
COMMENT ON COLUMN fairshare.job.cluster IS 'The cluster''s name; an INSERT may omit it while there is only one';
COMMENT ON COLUMN fairshare.job.job_id IS 'JobID as sacct prints it, such as 17, 17_3 or 17+1; JobIDRaw if no export had it';
COMMENT ON COLUMN fairshare.job.raw_job_id IS 'JobIDRaw; job_id if no export had it, or if an INSERT omits it';
COMMENT ON COLUMN fairshare.job.account IS 'The account that is charged';
COMMENT ON COLUMN fairshare.job.user_name IS 'The user who submitted it';
COMMENT ON COLUMN fairshare.job.partition IS 'Where it ran; for a job that has not started, perhaps a comma list';
COMMENT ON COLUMN fairshare.job.qos IS 'Its QOS';
COMMENT ON COLUMN fairshare.job.state IS 'State without its tail, such as CANCELLED; the charge does not depend on it';
COMMENT ON COLUMN fairshare.job.submit_time IS 'Submit, which a requeue renews; if unknown the start, else the end, else 1970';
COMMENT ON COLUMN fairshare.job.eligible_time IS 'When it could first have started';
COMMENT ON COLUMN fairshare.job.start_time IS 'NULL if it has not started';
COMMENT ON COLUMN fairshare.job.end_time IS 'NULL if it has not ended';
COMMENT ON COLUMN fairshare.job.last_seen IS 'When an open run was last seen running; NULL if it is running still';
COMMENT ON COLUMN fairshare.job.lost IS 'The run is open, but the controller no longer knows it';
COMMENT ON COLUMN fairshare.job.suspended IS 'How long it was suspended, which is charged too';
COMMENT ON COLUMN fairshare.job.time_limit IS 'NULL if the job has no limit of its own';
COMMENT ON COLUMN fairshare.job.req_tres IS 'ReqTRES: what it asked for';
COMMENT ON COLUMN fairshare.job.alloc_tres IS 'AllocTRES: what it held, such as billing=4,cpu=4,mem=8192M,node=1; empty if it ran and no export says';
COMMENT ON COLUMN fairshare.job.total_cpu IS 'TotalCPU: the processor time that its steps used';
COMMENT ON COLUMN fairshare.job.max_rss IS 'The highest MaxRSS of its steps, in bytes';
COMMENT ON COLUMN fairshare.job.guessed IS 'What no export has settled yet, as a sum: 1 no Submit, 2 inexact Submit, 4 inexact Start and End, 8 End taken from Elapsed';
COMMENT ON COLUMN fairshare.job.node_list IS 'NodeList: the nodes that it ran on, as a host list such as c[1-4]';
COMMENT ON COLUMN fairshare.job.constraints IS 'Constraints: the features that it asked for, such as ib&(a100|h100)';
COMMENT ON COLUMN fairshare.job.reservation IS 'The reservation that it asked for';
COMMENT ON COLUMN fairshare.job.nice IS 'What was taken off its priority, from SubmitLine or from squeue while it waited; NULL if none is known';
COMMENT ON COLUMN fairshare.job.tasks IS 'The highest NTasks of its steps';
