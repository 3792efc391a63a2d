CREATE OR REPLACE FUNCTION @extschema@.fairshare_history(
    since timestamptz DEFAULT NULL,
    until timestamptz DEFAULT pg_catalog.now(),
    step interval DEFAULT '1 day',
    account text DEFAULT NULL,
    user_name text DEFAULT NULL,
    cluster text DEFAULT NULL,
    what_if text DEFAULT NULL,
    partition text DEFAULT NULL
) RETURNS SETOF fairshare.history_point
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 1000;

COMMENT ON FUNCTION @extschema@.fairshare_history IS 'The rows of fairshare_rank() at each step of a period, by default the last 90 days';
