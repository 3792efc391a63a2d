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

CREATE TABLE fairshare.reported_priority (
    cluster text NOT NULL,
    job_id text NOT NULL,
    partition text NOT NULL DEFAULT '',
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
    PRIMARY KEY (cluster, job_id, partition)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.reported_priority', '');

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
    tres_minutes text,
    as_of timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (cluster, line)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.reported_share', '');
