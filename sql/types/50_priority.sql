CREATE TYPE fairshare.priority_row AS (
    job_id text,
    partition text,
    priority bigint,
    age float8,
    assoc float8,
    fairshare float8,
    job_size float8,
    partition_factor float8,
    qos float8,
    tres float8,
    site bigint,
    nice bigint,
    tres_terms text,
    position integer,
    priority_tier integer,
    queue_priority bigint,
    cluster text,
    account text,
    user_name text,
    qos_name text,
    reason text
);

COMMENT ON TYPE fairshare.priority_row IS 'The priority of one job in one partition and QOS, with its weighted terms';
COMMENT ON COLUMN fairshare.priority_row.job_id IS 'The job, as squeue prints it';
COMMENT ON COLUMN fairshare.priority_row.partition IS 'One of the job''s partitions';
COMMENT ON COLUMN fairshare.priority_row.priority IS 'The terms plus site minus nice, truncated, and at least 1';
COMMENT ON COLUMN fairshare.priority_row.age IS 'The term for time spent waiting';
COMMENT ON COLUMN fairshare.priority_row.assoc IS 'The term for the association''s Priority';
COMMENT ON COLUMN fairshare.priority_row.fairshare IS 'The term for the association''s fair-share factor';
COMMENT ON COLUMN fairshare.priority_row.job_size IS 'The term for the job''s part of the cluster''s nodes and CPUs';
COMMENT ON COLUMN fairshare.priority_row.partition_factor IS 'The term for the partition''s PriorityJobFactor';
COMMENT ON COLUMN fairshare.priority_row.qos IS 'The term for the Priority of the job''s QOS';
COMMENT ON COLUMN fairshare.priority_row.tres IS 'The sum of the PriorityWeightTRES terms';
COMMENT ON COLUMN fairshare.priority_row.site IS 'The site factor, from the loaded sprio; 0 without one';
COMMENT ON COLUMN fairshare.priority_row.nice IS 'The job''s nice value, which is subtracted';
COMMENT ON COLUMN fairshare.priority_row.tres_terms IS 'The TRES terms as sprio prints them, such as cpu=23,mem=1';
COMMENT ON COLUMN fairshare.priority_row.position IS 'The place in the partition''s queue, from 1; NULL for a job that runs or is not yet eligible';
COMMENT ON COLUMN fairshare.priority_row.priority_tier IS 'The partition''s PriorityTier, which goes before priority';
COMMENT ON COLUMN fairshare.priority_row.queue_priority IS 'What the scheduler sorts by; above priority only under INCR_ONLY';
COMMENT ON COLUMN fairshare.priority_row.cluster IS 'The cluster';
COMMENT ON COLUMN fairshare.priority_row.account IS 'The job''s account';
COMMENT ON COLUMN fairshare.priority_row.user_name IS 'The job''s user';
COMMENT ON COLUMN fairshare.priority_row.qos_name IS 'One of the job''s QOS';
COMMENT ON COLUMN fairshare.priority_row.reason IS 'The Reason in the loaded squeue';
