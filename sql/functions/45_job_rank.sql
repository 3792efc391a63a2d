CREATE OR REPLACE FUNCTION @extschema@.fairshare_job_rank(
    since timestamptz DEFAULT NULL,
    until timestamptz DEFAULT pg_catalog.now(),
    account text DEFAULT NULL,
    user_name text DEFAULT NULL,
    what_if text DEFAULT NULL,
    jobs regclass DEFAULT NULL,
    associations regclass DEFAULT NULL,
    cluster text DEFAULT NULL
) RETURNS SETOF fairshare.job_rank_row
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED COST 10000 ROWS 100000;

COMMENT ON FUNCTION @extschema@.fairshare_job_rank IS 'For each job submitted in a period, its rank and factor when it was submitted and when it started';
