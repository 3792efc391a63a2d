CREATE OR REPLACE FUNCTION @extschema@.fairshare_job_usage(
    user_name text DEFAULT NULL,
    account text DEFAULT NULL,
    as_of timestamptz DEFAULT pg_catalog.now(),
    cluster text DEFAULT NULL,
    what_if text DEFAULT NULL,
    partition text DEFAULT NULL
) RETURNS SETOF fairshare.run_usage
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 1000;

COMMENT ON FUNCTION @extschema@.fairshare_job_usage IS 'What each run of a user or an account was charged, and what is left of it';
