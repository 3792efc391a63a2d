CREATE TYPE fairshare.forecast_point AS (
    at timestamptz,
    raw_usage float8,
    fairshare float8,
    rank integer,
    assumption text,
    user_count integer,
    cluster text,
    account text,
    user_name text,
    partition text,
    association_key text
);

COMMENT ON TYPE fairshare.forecast_point IS 'A user''s expected standing at one time';
COMMENT ON COLUMN fairshare.forecast_point.at IS 'The time';
COMMENT ON COLUMN fairshare.forecast_point.raw_usage IS 'RawUsage, in billing-seconds';
COMMENT ON COLUMN fairshare.forecast_point.fairshare IS 'The factor';
COMMENT ON COLUMN fairshare.forecast_point.rank IS '1 goes first';
COMMENT ON COLUMN fairshare.forecast_point.assumption IS 'What the user and all others are taken to do';
COMMENT ON COLUMN fairshare.forecast_point.user_count IS 'User associations in the whole tree';
COMMENT ON COLUMN fairshare.forecast_point.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.forecast_point.account IS 'The user''s account';
COMMENT ON COLUMN fairshare.forecast_point.user_name IS 'The user';
COMMENT ON COLUMN fairshare.forecast_point.partition IS 'NULL unless the association has one';
COMMENT ON COLUMN fairshare.forecast_point.association_key IS 'The association, as in fairshare_rank()';
