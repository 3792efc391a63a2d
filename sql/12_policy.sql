-- The tree and the policy. A row is in force from valid_from until just before valid_until; the
-- earliest rows also cover all time before them.

CREATE TABLE fairshare.association (
    cluster text NOT NULL,
    account text NOT NULL,
    user_name text,
    partition text,
    parent_account text,
    shares bigint DEFAULT 1 CHECK (shares BETWEEN 0 AND 4294967295),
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
    CHECK (valid_from < valid_until)
);
CREATE UNIQUE INDEX association_name ON fairshare.association
    (cluster, account, coalesce(user_name, ''), coalesce(partition, ''), valid_from);
SELECT pg_catalog.pg_extension_config_dump('fairshare.association', '');
COMMENT ON COLUMN fairshare.association.shares IS 'Fairshare; NULL for "parent"';
COMMENT ON COLUMN fairshare.association.parent_account IS 'The parent of an account; NULL for root and for users';

CREATE TABLE fairshare.setting (
    cluster text NOT NULL,
    name text NOT NULL,
    value text NOT NULL,
    valid_from timestamptz NOT NULL DEFAULT '-infinity',
    valid_until timestamptz NOT NULL DEFAULT 'infinity',
    PRIMARY KEY (cluster, name, valid_from),
    CHECK (valid_from < valid_until)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.setting', '');
COMMENT ON TABLE fairshare.setting IS 'Settings as slurm.conf writes them, with BOOT_TIME (Unix seconds), SLURM_VERSION, ClusterCPUs and ClusterNodes';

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
    PRIMARY KEY (cluster, name, valid_from),
    CHECK (valid_from < valid_until)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.partition', '');

CREATE TABLE fairshare.qos (
    cluster text NOT NULL,
    name text NOT NULL,
    usage_factor float8 NOT NULL DEFAULT 1 CHECK (usage_factor >= 0 AND usage_factor < 'Infinity'),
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
    PRIMARY KEY (cluster, name, valid_from),
    CHECK (valid_from < valid_until)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.qos', '');
