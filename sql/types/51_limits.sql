CREATE TYPE fairshare.limit_row AS (
    account text,
    user_name text,
    qos text,
    limit_name text,
    tres text,
    limit_value float8,
    used float8,
    running float8,
    headroom float8,
    unit text,
    enforced boolean,
    partition text,
    cluster text
);

COMMENT ON TYPE fairshare.limit_row IS 'One limit on one TRES, and how much of it is taken';
COMMENT ON COLUMN fairshare.limit_row.account IS 'The account of the association, or of the QOS''s limit for each account; else NULL';
COMMENT ON COLUMN fairshare.limit_row.user_name IS 'The user who is limited; NULL if the limit is on a whole account or QOS, or on each job of a QOS or partition';
COMMENT ON COLUMN fairshare.limit_row.qos IS 'The QOS that sets the limit; NULL for an association or a partition';
COMMENT ON COLUMN fairshare.limit_row.limit_name IS 'The limit''s name in sacctmgr or slurm.conf, such as GrpTRESMins or MaxWall';
COMMENT ON COLUMN fairshare.limit_row.tres IS 'The TRES; NULL for a limit on the number of jobs or on their time';
COMMENT ON COLUMN fairshare.limit_row.limit_value IS 'The limit; NULL if it is a percentage of a total that is not loaded';
COMMENT ON COLUMN fairshare.limit_row.used IS 'GrpTRESRaw under GrpTRESMins, 0 under limits on running minutes, else what the jobs hold; NULL for a limit on each single job';
COMMENT ON COLUMN fairshare.limit_row.running IS 'TRESRunMins, the minutes that running jobs have reserved; 0 unless the limit is in minutes';
COMMENT ON COLUMN fairshare.limit_row.headroom IS 'What is left for new jobs; negative if the limit is overdrawn';
COMMENT ON COLUMN fairshare.limit_row.unit IS 'The unit of the four numbers, such as billing-minutes, GPUs or jobs';
COMMENT ON COLUMN fairshare.limit_row.enforced IS 'Whether AccountingStorageEnforce has limits; a partition''s always are';
COMMENT ON COLUMN fairshare.limit_row.partition IS 'The association''s partition, if it has one; or the partition that sets the limit';
COMMENT ON COLUMN fairshare.limit_row.cluster IS 'The cluster';
