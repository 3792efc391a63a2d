-- What Slurm last said of its queue and its shares. Each load replaces a cluster's rows.

CREATE TABLE fairshare.queue (
    cluster text NOT NULL,
    job_id text NOT NULL,
    account text,
    user_name text,
    partition text,
    qos text,
    state text,
    reason text,
    submit_time timestamptz,
    eligible_time timestamptz,
    accrue_time timestamptz,
    start_time timestamptz,
    time_limit interval,
    nice bigint,
    tres text,
    priority bigint,
    as_of timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (cluster, job_id)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.queue', '');

-- Limits need only the jobs that run.
CREATE INDEX queue_not_pending ON fairshare.queue (cluster) WHERE state <> 'PENDING';

COMMENT ON TABLE fairshare.queue IS 'The latest squeue, with jobs in every state that it showed';
COMMENT ON COLUMN fairshare.queue.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.queue.job_id IS 'The job id as printed, such as 17 or 12_[5-99%5]';
COMMENT ON COLUMN fairshare.queue.account IS 'The job''s account';
COMMENT ON COLUMN fairshare.queue.user_name IS 'The job''s user';
COMMENT ON COLUMN fairshare.queue.partition IS 'Its partition, or several with commas between them';
COMMENT ON COLUMN fairshare.queue.qos IS 'Its QOS, or several with commas between them';
COMMENT ON COLUMN fairshare.queue.state IS 'The state in full, such as PENDING; NULL counts as pending';
COMMENT ON COLUMN fairshare.queue.reason IS 'Why it waits, in squeue''s words';
COMMENT ON COLUMN fairshare.queue.submit_time IS 'When it was submitted';
COMMENT ON COLUMN fairshare.queue.eligible_time IS 'From when it could have started';
COMMENT ON COLUMN fairshare.queue.accrue_time IS 'From when it gains priority by age';
COMMENT ON COLUMN fairshare.queue.start_time IS 'When it started, or is expected to';
COMMENT ON COLUMN fairshare.queue.time_limit IS 'Its time limit; NULL if it has none';
COMMENT ON COLUMN fairshare.queue.nice IS 'What is taken off its priority';
COMMENT ON COLUMN fairshare.queue.tres IS 'What it holds or, while it waits, asks for';
COMMENT ON COLUMN fairshare.queue.priority IS 'Its priority as Slurm gave it';
COMMENT ON COLUMN fairshare.queue.as_of IS 'When squeue was run';

CREATE TABLE fairshare.reported_priority (
    cluster text NOT NULL,
    job_id text NOT NULL,
    partition text NOT NULL DEFAULT '',
    qos_name text NOT NULL DEFAULT '',
    priority bigint,
    site bigint,
    age float8,
    assoc float8,
    fairshare float8,
    job_size float8,
    partition_factor float8,
    qos float8,
    nice bigint,
    tres text,
    as_of timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (cluster, job_id, partition, qos_name)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.reported_priority', '');

-- The few rows that tell what squeue does not: a site factor, or a priority that is no sum of terms.
CREATE INDEX reported_priority_adjusted ON fairshare.reported_priority (cluster)
WHERE site <> 0 OR greatest(age, assoc, fairshare, job_size, partition_factor, qos) = 0;

COMMENT ON TABLE fairshare.reported_priority IS 'The latest sprio, with a row for each partition and QOS of a job';
COMMENT ON COLUMN fairshare.reported_priority.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.reported_priority.job_id IS 'The job id as printed; the waiting tasks of an array have that of the array';
COMMENT ON COLUMN fairshare.reported_priority.partition IS 'The partition that the row is for; empty if sprio did not print it';
COMMENT ON COLUMN fairshare.reported_priority.qos_name IS 'The QOS that the row is for; empty if sprio did not print it';
COMMENT ON COLUMN fairshare.reported_priority.priority IS 'The job''s priority';
COMMENT ON COLUMN fairshare.reported_priority.site IS 'The site factor';
COMMENT ON COLUMN fairshare.reported_priority.age IS 'The weighted term AGE; NULL if sprio did not print it';
COMMENT ON COLUMN fairshare.reported_priority.assoc IS 'The weighted term ASSOC; NULL if sprio did not print it';
COMMENT ON COLUMN fairshare.reported_priority.fairshare IS 'The weighted term FAIRSHARE; NULL if sprio did not print it';
COMMENT ON COLUMN fairshare.reported_priority.job_size IS 'The weighted term JOBSIZE; NULL if sprio did not print it';
COMMENT ON COLUMN fairshare.reported_priority.partition_factor IS 'The weighted term PARTITION; NULL if sprio did not print it';
COMMENT ON COLUMN fairshare.reported_priority.qos IS 'The weighted term QOS; NULL if sprio did not print it';
COMMENT ON COLUMN fairshare.reported_priority.nice IS 'What is taken off the priority';
COMMENT ON COLUMN fairshare.reported_priority.tres IS 'The weighted term of each TRES, such as cpu=125,mem=1';
COMMENT ON COLUMN fairshare.reported_priority.as_of IS 'When sprio was run';

CREATE TABLE fairshare.reported_share (
    cluster text NOT NULL,
    line integer NOT NULL,
    account text NOT NULL,
    user_name text,
    partition text,
    parent_account text,
    raw_shares bigint,
    norm_shares float8,
    raw_usage float8,
    norm_usage float8,
    effective_usage float8,
    fairshare float8,
    level_fs float8,
    as_of timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (cluster, line)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.reported_share', '');

COMMENT ON TABLE fairshare.reported_share IS 'The latest sshare that had shares or usage; its GrpTRESRaw is in reported_tres';
COMMENT ON COLUMN fairshare.reported_share.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.reported_share.line IS 'The row''s position in sshare, from 1';
COMMENT ON COLUMN fairshare.reported_share.account IS 'The account';
COMMENT ON COLUMN fairshare.reported_share.user_name IS 'The user; NULL for an account';
COMMENT ON COLUMN fairshare.reported_share.partition IS 'The partition, if the association is for one';
COMMENT ON COLUMN fairshare.reported_share.parent_account IS 'The parent of an account; NULL for root and for users';
COMMENT ON COLUMN fairshare.reported_share.raw_shares IS 'RawShares; NULL for "parent" and for root';
COMMENT ON COLUMN fairshare.reported_share.norm_shares IS 'NormShares';
COMMENT ON COLUMN fairshare.reported_share.raw_usage IS 'RawUsage, in billing-seconds';
COMMENT ON COLUMN fairshare.reported_share.norm_usage IS 'NormUsage';
COMMENT ON COLUMN fairshare.reported_share.effective_usage IS 'EffectvUsage';
COMMENT ON COLUMN fairshare.reported_share.fairshare IS 'FairShare';
COMMENT ON COLUMN fairshare.reported_share.level_fs IS 'LevelFS, which may be infinite';
COMMENT ON COLUMN fairshare.reported_share.as_of IS 'When sshare was run';

CREATE TABLE fairshare.reported_tres (
    cluster text NOT NULL,
    line integer NOT NULL,
    account text NOT NULL,
    user_name text,
    partition text,
    tres_minutes text,
    as_of timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (cluster, line)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.reported_tres', '');

COMMENT ON TABLE fairshare.reported_tres IS 'The latest sshare that had GrpTRESRaw';
COMMENT ON COLUMN fairshare.reported_tres.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.reported_tres.line IS 'The row''s position in sshare, from 1';
COMMENT ON COLUMN fairshare.reported_tres.account IS 'The account';
COMMENT ON COLUMN fairshare.reported_tres.user_name IS 'The user; NULL for an account';
COMMENT ON COLUMN fairshare.reported_tres.partition IS 'The partition, if the association is for one';
COMMENT ON COLUMN fairshare.reported_tres.tres_minutes IS 'GrpTRESRaw, such as cpu=90,billing=120';
COMMENT ON COLUMN fairshare.reported_tres.as_of IS 'When sshare was run';

CREATE TABLE fairshare.report (
    cluster text NOT NULL,
    topic text NOT NULL,
    as_of timestamptz NOT NULL,
    detail integer NOT NULL,
    digest bigint NOT NULL,
    PRIMARY KEY (cluster, topic)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.report', '');

COMMENT ON TABLE fairshare.report IS 'When the latest squeue, sprio and sshare were taken, even if they were empty';
COMMENT ON COLUMN fairshare.report.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.report.topic IS 'The table that holds its rows';
COMMENT ON COLUMN fairshare.report.as_of IS 'When it was taken';
COMMENT ON COLUMN fairshare.report.detail IS 'How much it told; decides between two of one moment';
COMMENT ON COLUMN fairshare.report.digest IS 'A hash of its rows';
