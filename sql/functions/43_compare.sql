CREATE OR REPLACE FUNCTION fairshare.compare_rows(what_if text, as_of timestamptz, cluster text) RETURNS SETOF fairshare.comparison
AS 'MODULE_PATHNAME', 'fairshare_compare_rows' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 1000;

COMMENT ON FUNCTION fairshare.compare_rows IS 'The rows of fairshare_compare()';

-- In this form the rows are never stored; see src/pg/server/row_stream.h.
CREATE OR REPLACE FUNCTION @extschema@.fairshare_compare(
    what_if text DEFAULT NULL,
    as_of timestamptz DEFAULT pg_catalog.now(),
    cluster text DEFAULT NULL
) RETURNS SETOF fairshare.comparison
LANGUAGE sql STABLE PARALLEL RESTRICTED ROWS 1000 AS $$
    SELECT (r).* FROM (SELECT fairshare.compare_rows($1, $2, $3)) s (r) OFFSET 0
$$;

COMMENT ON FUNCTION @extschema@.fairshare_compare IS 'Who wins and who loses under a change of policy';
