-- The tree and the policy. A row is in force from valid_from until just before valid_until; the
-- earliest rows also cover all time before them.

CREATE TABLE fairshare.association (
    cluster text NOT NULL,
    account text NOT NULL,
    user_name text,
    partition text,
    parent_account text,
    shares bigint DEFAULT 1 CONSTRAINT association_shares_in_range CHECK (shares BETWEEN 0 AND 4294967295),
    valid_from timestamptz NOT NULL DEFAULT '-infinity',
    valid_until timestamptz NOT NULL DEFAULT 'infinity',
    priority bigint,
    grp_tres_mins text,
    grp_tres_run_mins text,
    grp_tres text,
    grp_jobs bigint,
    max_jobs bigint,
    qos text,
    id uuid PRIMARY KEY DEFAULT pg_catalog.gen_random_uuid(),
    max_wall interval,
    max_tres_mins text,
    max_tres text,
    max_tres_per_node text,
    grp_submit_jobs bigint,
    max_submit_jobs bigint,
    grp_jobs_accrue bigint,
    max_jobs_accrue bigint,
    CONSTRAINT association_period_not_empty CHECK (valid_from < valid_until)
);
CREATE UNIQUE INDEX association_name ON fairshare.association
    (cluster, account, coalesce(user_name, ''), coalesce(partition, ''), valid_from);
SELECT pg_catalog.pg_extension_config_dump('fairshare.association', '');

COMMENT ON TABLE fairshare.association IS 'The tree: one row for each account or user association, and each period in which it stayed the same';
COMMENT ON COLUMN fairshare.association.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.association.account IS 'The account';
COMMENT ON COLUMN fairshare.association.user_name IS 'The user; NULL for an account';
COMMENT ON COLUMN fairshare.association.partition IS 'The partition, if the association is for one';
COMMENT ON COLUMN fairshare.association.parent_account IS 'The parent of an account; NULL for root and for users';
COMMENT ON COLUMN fairshare.association.shares IS 'Fairshare; NULL for "parent"';
COMMENT ON COLUMN fairshare.association.valid_from IS 'When this came into force, as far as is known';
COMMENT ON COLUMN fairshare.association.valid_until IS 'When it was replaced or removed';
COMMENT ON COLUMN fairshare.association.priority IS 'The association''s Priority; NULL if it is inherited';
COMMENT ON COLUMN fairshare.association.grp_tres_mins IS 'GrpTRESMins: the limit on decayed usage, in TRES-minutes';
COMMENT ON COLUMN fairshare.association.grp_tres_run_mins IS 'GrpTRESRunMins: the limit on the TRES-minutes that running jobs have left';
COMMENT ON COLUMN fairshare.association.grp_tres IS 'GrpTRES: the limit on what running jobs hold';
COMMENT ON COLUMN fairshare.association.grp_jobs IS 'GrpJobs: the limit on running jobs';
COMMENT ON COLUMN fairshare.association.max_jobs IS 'MaxJobs: the limit on each user''s running jobs; NULL if it is inherited';
COMMENT ON COLUMN fairshare.association.qos IS 'The QOS that it may use, as the export lists them';
COMMENT ON COLUMN fairshare.association.id IS 'A key for replication; it has no meaning';
COMMENT ON COLUMN fairshare.association.max_wall IS 'MaxWall: the longest time limit of a job; NULL if it is inherited';
COMMENT ON COLUMN fairshare.association.max_tres_mins IS 'MaxTRESMins: the most TRES-minutes that a job may ask for; NULL if it is inherited';
COMMENT ON COLUMN fairshare.association.max_tres IS 'MaxTRES: the most that a job may ask for; NULL if it is inherited';
COMMENT ON COLUMN fairshare.association.max_tres_per_node IS 'MaxTRESPerNode: the most that a job may ask for on each node; NULL if it is inherited';
COMMENT ON COLUMN fairshare.association.grp_submit_jobs IS 'GrpSubmitJobs: the limit on jobs that wait or run';
COMMENT ON COLUMN fairshare.association.max_submit_jobs IS 'MaxSubmitJobs: the limit on jobs that wait or run, for each user; NULL if it is inherited';
COMMENT ON COLUMN fairshare.association.grp_jobs_accrue IS 'GrpJobsAccrue: the limit on waiting jobs that gain age';
COMMENT ON COLUMN fairshare.association.max_jobs_accrue IS 'MaxJobsAccrue: the limit on waiting jobs that gain age, for each user; NULL if it is inherited';

CREATE TABLE fairshare.setting (
    cluster text NOT NULL,
    name text NOT NULL,
    value text NOT NULL,
    valid_from timestamptz NOT NULL DEFAULT '-infinity',
    valid_until timestamptz NOT NULL DEFAULT 'infinity',
    PRIMARY KEY (cluster, name, valid_from),
    CONSTRAINT setting_period_not_empty CHECK (valid_from < valid_until)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.setting', '');

COMMENT ON TABLE fairshare.setting IS 'Settings as slurm.conf writes them, with the periods in which they were in force';
COMMENT ON COLUMN fairshare.setting.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.setting.name IS 'The key of slurm.conf, or BOOT_TIME, SLURM_VERSION, ClusterCPUs, ClusterNodes, ClusterTRES or NoNormalFlags (what scontrol''s NO_NORMAL_ALL stands for)';
COMMENT ON COLUMN fairshare.setting.value IS 'The value in the syntax of slurm.conf; BOOT_TIME is in Unix seconds';
COMMENT ON COLUMN fairshare.setting.valid_from IS 'When this came into force, as far as is known';
COMMENT ON COLUMN fairshare.setting.valid_until IS 'When it was replaced or removed';

CREATE TABLE fairshare.partition (
    cluster text NOT NULL,
    name text NOT NULL,
    billing_weights text,
    max_time interval,
    priority_job_factor bigint,
    priority_tier bigint,
    qos text,
    total_tres text,
    valid_from timestamptz NOT NULL DEFAULT '-infinity',
    valid_until timestamptz NOT NULL DEFAULT 'infinity',
    nodes text,
    over_subscribe text,
    state text,
    default_time interval,
    def_mem_per_cpu bigint,
    def_mem_per_node bigint,
    lln text,
    max_nodes bigint,
    min_nodes bigint,
    over_time_limit text,
    PRIMARY KEY (cluster, name, valid_from),
    CONSTRAINT partition_period_not_empty CHECK (valid_from < valid_until)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.partition', '');

COMMENT ON TABLE fairshare.partition IS 'Partitions, with the periods in which they stayed the same';
COMMENT ON COLUMN fairshare.partition.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.partition.name IS 'PartitionName';
COMMENT ON COLUMN fairshare.partition.billing_weights IS 'TRESBillingWeights; NULL if a job is billed for its CPUs';
COMMENT ON COLUMN fairshare.partition.max_time IS 'MaxTime; NULL if unlimited';
COMMENT ON COLUMN fairshare.partition.priority_job_factor IS 'PriorityJobFactor';
COMMENT ON COLUMN fairshare.partition.priority_tier IS 'PriorityTier';
COMMENT ON COLUMN fairshare.partition.qos IS 'The partition''s QOS';
COMMENT ON COLUMN fairshare.partition.total_tres IS 'The TRES of all its nodes';
COMMENT ON COLUMN fairshare.partition.valid_from IS 'When this came into force, as far as is known';
COMMENT ON COLUMN fairshare.partition.valid_until IS 'When it was replaced or removed';
COMMENT ON COLUMN fairshare.partition.nodes IS 'Nodes: a host list such as c[1-4], or ALL; NULL if it has none, or they are unknown';
COMMENT ON COLUMN fairshare.partition.over_subscribe IS 'OverSubscribe: NO, EXCLUSIVE (jobs get whole nodes), or YES or FORCE with a count such as FORCE:4';
COMMENT ON COLUMN fairshare.partition.state IS 'State: UP, DOWN, DRAIN or INACTIVE; jobs start while it is UP or DRAIN';
COMMENT ON COLUMN fairshare.partition.default_time IS 'DefaultTime; NULL if a job without a time limit gets MaxTime';
COMMENT ON COLUMN fairshare.partition.def_mem_per_cpu IS 'DefMemPerCPU in MiB; NULL if it has none of its own';
COMMENT ON COLUMN fairshare.partition.def_mem_per_node IS 'DefMemPerNode in MiB; NULL if it has none of its own';
COMMENT ON COLUMN fairshare.partition.lln IS 'LLN: YES if jobs go to its least loaded nodes, else NO';
COMMENT ON COLUMN fairshare.partition.max_nodes IS 'MaxNodes: the most nodes that a job may ask for';
COMMENT ON COLUMN fairshare.partition.min_nodes IS 'MinNodes: the fewest nodes that a job may ask for';
COMMENT ON COLUMN fairshare.partition.over_time_limit IS 'OverTimeLimit: the minutes that a job may run past its limit, or UNLIMITED; NULL if the cluster''s applies';

CREATE TABLE fairshare.qos (
    cluster text NOT NULL,
    name text NOT NULL,
    usage_factor float8 NOT NULL DEFAULT 1
        CONSTRAINT qos_usage_factor_in_range CHECK (usage_factor >= 0 AND usage_factor < 'Infinity'),
    priority bigint,
    flags text,
    grp_tres_mins text,
    grp_tres_run_mins text,
    grp_tres text,
    grp_jobs bigint,
    max_tres_per_user text,
    max_jobs_per_user bigint,
    valid_from timestamptz NOT NULL DEFAULT '-infinity',
    valid_until timestamptz NOT NULL DEFAULT 'infinity',
    max_wall interval,
    max_tres_mins text,
    max_tres text,
    max_tres_per_node text,
    min_tres text,
    max_tres_per_account text,
    max_jobs_per_account bigint,
    grp_submit_jobs bigint,
    max_submit_jobs_per_user bigint,
    max_submit_jobs_per_account bigint,
    grp_jobs_accrue bigint,
    max_jobs_accrue_per_user bigint,
    max_jobs_accrue_per_account bigint,
    max_tres_run_mins_per_user text,
    max_tres_run_mins_per_account text,
    limit_factor float8,
    PRIMARY KEY (cluster, name, valid_from),
    CONSTRAINT qos_period_not_empty CHECK (valid_from < valid_until)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.qos', '');

COMMENT ON TABLE fairshare.qos IS 'Each QOS, with the periods in which it stayed the same';
COMMENT ON COLUMN fairshare.qos.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.qos.name IS 'The name of the QOS';
COMMENT ON COLUMN fairshare.qos.usage_factor IS 'UsageFactor: what usage is multiplied by';
COMMENT ON COLUMN fairshare.qos.priority IS 'The Priority of the QOS';
COMMENT ON COLUMN fairshare.qos.flags IS 'Flags as sacctmgr prints them, such as NoDecay,OverPartQOS';
COMMENT ON COLUMN fairshare.qos.grp_tres_mins IS 'GrpTRESMins: the limit on decayed usage, in TRES-minutes';
COMMENT ON COLUMN fairshare.qos.grp_tres_run_mins IS 'GrpTRESRunMins: the limit on the TRES-minutes that running jobs have left';
COMMENT ON COLUMN fairshare.qos.grp_tres IS 'GrpTRES: the limit on what running jobs hold';
COMMENT ON COLUMN fairshare.qos.grp_jobs IS 'GrpJobs: the limit on running jobs';
COMMENT ON COLUMN fairshare.qos.max_tres_per_user IS 'MaxTRESPerUser: the limit on what one user''s running jobs hold';
COMMENT ON COLUMN fairshare.qos.max_jobs_per_user IS 'MaxJobsPerUser: the limit on one user''s running jobs';
COMMENT ON COLUMN fairshare.qos.valid_from IS 'When this came into force, as far as is known';
COMMENT ON COLUMN fairshare.qos.valid_until IS 'When it was replaced or removed';
COMMENT ON COLUMN fairshare.qos.max_wall IS 'MaxWall: the longest time limit of a job';
COMMENT ON COLUMN fairshare.qos.max_tres_mins IS 'MaxTRESMins: the most TRES-minutes that a job may ask for';
COMMENT ON COLUMN fairshare.qos.max_tres IS 'MaxTRES: the most that a job may ask for';
COMMENT ON COLUMN fairshare.qos.max_tres_per_node IS 'MaxTRESPerNode: the most that a job may ask for on each node';
COMMENT ON COLUMN fairshare.qos.min_tres IS 'MinTRES: the least that a job may ask for';
COMMENT ON COLUMN fairshare.qos.max_tres_per_account IS 'MaxTRESPerAccount: the limit on what running jobs hold, for each account';
COMMENT ON COLUMN fairshare.qos.max_jobs_per_account IS 'MaxJobsPerAccount: the limit on running jobs, for each account';
COMMENT ON COLUMN fairshare.qos.grp_submit_jobs IS 'GrpSubmitJobs: the limit on jobs that wait or run';
COMMENT ON COLUMN fairshare.qos.max_submit_jobs_per_user IS 'MaxSubmitJobsPerUser: the limit on jobs that wait or run, for each user';
COMMENT ON COLUMN fairshare.qos.max_submit_jobs_per_account IS 'MaxSubmitJobsPerAccount: the limit on jobs that wait or run, for each account';
COMMENT ON COLUMN fairshare.qos.grp_jobs_accrue IS 'GrpJobsAccrue: the limit on waiting jobs that gain age';
COMMENT ON COLUMN fairshare.qos.max_jobs_accrue_per_user IS 'MaxJobsAccruePerUser: the limit on waiting jobs that gain age, for each user';
COMMENT ON COLUMN fairshare.qos.max_jobs_accrue_per_account IS 'MaxJobsAccruePerAccount: the limit on waiting jobs that gain age, for each account';
COMMENT ON COLUMN fairshare.qos.max_tres_run_mins_per_user IS 'MaxTRESRunMinsPerUser: the limit on the TRES-minutes that running jobs have left, for each user';
COMMENT ON COLUMN fairshare.qos.max_tres_run_mins_per_account IS 'MaxTRESRunMinsPerAccount: the limit on the TRES-minutes that running jobs have left, for each account';
COMMENT ON COLUMN fairshare.qos.limit_factor IS 'LimitFactor: what the TRES limits of a job''s associations are multiplied by';

CREATE TABLE fairshare.snapshot (
    cluster text NOT NULL,
    topic text NOT NULL,
    digest bigint NOT NULL,
    authority integer NOT NULL,
    carries text[] NOT NULL,
    first_seen timestamptz NOT NULL,
    last_seen timestamptz NOT NULL,
    seen_earlier timestamptz[] NOT NULL DEFAULT '{}',
    seen_lately timestamptz[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (cluster, topic, digest)
);
-- The long array stays out of line, where an update of the others does not copy it.
ALTER TABLE fairshare.snapshot ALTER seen_lately SET STORAGE MAIN;
SELECT pg_catalog.pg_extension_config_dump('fairshare.snapshot', '');

COMMENT ON TABLE fairshare.snapshot IS 'Each distinct snapshot of the tree or the policy, and when it was seen';
COMMENT ON COLUMN fairshare.snapshot.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.snapshot.topic IS 'The table that holds what it said';
COMMENT ON COLUMN fairshare.snapshot.digest IS 'A hash of what it said; it tells snapshots apart, and never decides whether rows change';
COMMENT ON COLUMN fairshare.snapshot.authority IS 'Decides between snapshots of one moment: 0 and 1 for sshare, 2 for a configuration file, 3 for the output of a command, 4 for Slurm''s own count of its nodes';
COMMENT ON COLUMN fairshare.snapshot.carries IS 'The columns, or the settings, that its format could hold';
COMMENT ON COLUMN fairshare.snapshot.first_seen IS 'The earliest time at which it was seen';
COMMENT ON COLUMN fairshare.snapshot.last_seen IS 'The latest time at which it was seen';
COMMENT ON COLUMN fairshare.snapshot.seen_earlier IS 'With seen_lately, all times at which it was seen';
COMMENT ON COLUMN fairshare.snapshot.seen_lately IS 'The times that were added last';
