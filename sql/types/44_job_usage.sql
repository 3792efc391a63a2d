CREATE TYPE fairshare.run_usage AS (
    kind text,
    job_id text,
    cluster text,
    account text,
    user_name text,
    partition text,
    qos text,
    start_time timestamptz,
    end_time timestamptz,
    rate float8,
    usage_factor float8,
    charged float8,
    remains float8,
    association_key text
);

COMMENT ON TYPE fairshare.run_usage IS 'What one run, or an opening balance, adds to an association''s usage';
COMMENT ON COLUMN fairshare.run_usage.kind IS '"run", or "balance" for usage that no run explains';
COMMENT ON COLUMN fairshare.run_usage.job_id IS 'As sacct prints it; NULL for a balance';
COMMENT ON COLUMN fairshare.run_usage.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.run_usage.account IS 'The job''s account';
COMMENT ON COLUMN fairshare.run_usage.user_name IS 'The job''s user';
COMMENT ON COLUMN fairshare.run_usage.partition IS 'The job''s partition';
COMMENT ON COLUMN fairshare.run_usage.qos IS 'The job''s QOS';
COMMENT ON COLUMN fairshare.run_usage.start_time IS 'For a balance, its time';
COMMENT ON COLUMN fairshare.run_usage.end_time IS 'NULL while it runs';
COMMENT ON COLUMN fairshare.run_usage.rate IS 'Billing units at its start, before the usage factor';
COMMENT ON COLUMN fairshare.run_usage.usage_factor IS 'That of its QOS at its start';
COMMENT ON COLUMN fairshare.run_usage.charged IS 'Billing-seconds, with the usage factor, before any decay or reset';
COMMENT ON COLUMN fairshare.run_usage.remains IS 'The part of RawUsage that is due to this row';
COMMENT ON COLUMN fairshare.run_usage.association_key IS 'The association that was charged, as in fairshare_rank()';
