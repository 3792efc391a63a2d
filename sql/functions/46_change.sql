CREATE OR REPLACE FUNCTION @extschema@.fairshare_change(
    user_name text DEFAULT NULL,
    account text DEFAULT NULL,
    since timestamptz DEFAULT NULL,
    as_of timestamptz DEFAULT pg_catalog.now(),
    partition text DEFAULT NULL,
    cluster text DEFAULT NULL
) RETURNS SETOF fairshare.change_cause
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED COST 10000 ROWS 6;

COMMENT ON FUNCTION @extschema@.fairshare_change IS 'Why a user''s rank changed, by default in the last week: the places that each cause gained or cost';
