CREATE OR REPLACE FUNCTION @extschema@.fairshare_limits(
    user_name text DEFAULT NULL,
    account text DEFAULT NULL,
    as_of timestamptz DEFAULT pg_catalog.now(),
    cluster text DEFAULT NULL,
    what_if text DEFAULT NULL,
    partition text DEFAULT NULL)
RETURNS SETOF fairshare.limit_row
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 50;

COMMENT ON FUNCTION @extschema@.fairshare_limits IS 'Each limit on a user, an account or everyone, with what is used, reserved and left';
