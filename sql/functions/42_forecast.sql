CREATE OR REPLACE FUNCTION @extschema@.fairshare_forecast(
    user_name text DEFAULT NULL,
    account text DEFAULT NULL,
    horizon interval DEFAULT '30 days',
    step interval DEFAULT '1 day',
    planned_billing float8 DEFAULT NULL,
    planned_time interval DEFAULT NULL,
    as_of timestamptz DEFAULT pg_catalog.now(),
    cluster text DEFAULT NULL,
    what_if text DEFAULT NULL,
    partition text DEFAULT NULL
) RETURNS SETOF fairshare.forecast_point
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 31;

COMMENT ON FUNCTION @extschema@.fairshare_forecast IS 'A user''s standing in the days ahead, if they stop or run one planned job while all others go on';
