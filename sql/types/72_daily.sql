CREATE TYPE fairshare.daily_row AS (
    day date,
    cluster text,
    account text,
    user_name text,
    partition text,
    as_of timestamptz,
    raw_usage float8,
    total_usage float8,
    level_fs real,
    fairshare float8,
    rank integer,
    user_count integer,
    billing_hours float8,
    cpu_hours float8,
    gpu_hours float8,
    association_key text
);
COMMENT ON TYPE fairshare.daily_row IS 'A row of fairshare.daily';
COMMENT ON COLUMN fairshare.daily_row.total_usage IS 'The RawUsage of root';
