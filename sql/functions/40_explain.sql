CREATE OR REPLACE FUNCTION @extschema@.fairshare_explain(
    user_name text DEFAULT NULL,
    account text DEFAULT NULL,
    versus text DEFAULT NULL,
    versus_account text DEFAULT NULL,
    as_of timestamptz DEFAULT pg_catalog.now(),
    cluster text DEFAULT NULL,
    what_if text DEFAULT NULL,
    partition text DEFAULT NULL,
    versus_partition text DEFAULT NULL
) RETURNS SETOF fairshare.explanation
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 5;

COMMENT ON FUNCTION @extschema@.fairshare_explain IS 'Why a user''s factor is what it is, level by level; with versus, why another user''s differs';
