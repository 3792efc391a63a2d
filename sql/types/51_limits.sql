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
COMMENT ON COLUMN fairshare.limit_row.account IS 'The account of the association that is limited; NULL for a QOS';
COMMENT ON COLUMN fairshare.limit_row.user_name IS 'The user who is limited; NULL if a whole account or QOS shares the limit';
COMMENT ON COLUMN fairshare.limit_row.qos IS 'The QOS that sets the limit; NULL for an association';
COMMENT ON COLUMN fairshare.limit_row.limit_name IS 'GrpTRESMins, GrpTRESRunMins, GrpTRES, GrpJobs, MaxJobs, MaxJobsPerUser or MaxTRESPerUser';
COMMENT ON COLUMN fairshare.limit_row.tres IS 'The TRES; NULL for a limit on jobs';
COMMENT ON COLUMN fairshare.limit_row.limit_value IS 'The limit';
COMMENT ON COLUMN fairshare.limit_row.used IS 'GrpTRESRaw under GrpTRESMins, 0 under GrpTRESRunMins, else what running jobs hold';
COMMENT ON COLUMN fairshare.limit_row.running IS 'TRESRunMins, the minutes that running jobs have reserved; 0 unless the limit is in minutes';
COMMENT ON COLUMN fairshare.limit_row.headroom IS 'What is left for new jobs; negative if the limit is overdrawn';
COMMENT ON COLUMN fairshare.limit_row.unit IS 'The unit of the four numbers, such as billing-minutes, GPUs or jobs';
COMMENT ON COLUMN fairshare.limit_row.enforced IS 'Whether AccountingStorageEnforce has limits';
COMMENT ON COLUMN fairshare.limit_row.partition IS 'The association''s partition, if it has one';
COMMENT ON COLUMN fairshare.limit_row.cluster IS 'The cluster';
