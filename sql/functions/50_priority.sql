CREATE OR REPLACE FUNCTION fairshare.is_pending(state text) RETURNS boolean
AS 'MODULE_PATHNAME', 'fairshare_is_pending' LANGUAGE c IMMUTABLE PARALLEL SAFE;

COMMENT ON FUNCTION fairshare.is_pending IS 'Whether a job in this state of squeue waits to start; NULL counts as pending';

CREATE OR REPLACE FUNCTION fairshare.priority_rows(as_of timestamptz, cluster text, what_if text)
RETURNS SETOF fairshare.priority_row
AS 'MODULE_PATHNAME', 'fairshare_priority_rows' LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 5000;

COMMENT ON FUNCTION fairshare.priority_rows IS 'The rows of fairshare_priority()';

-- In this form the rows are never stored; see src/pg/server/row_stream.h.
CREATE OR REPLACE FUNCTION @extschema@.fairshare_priority(
    as_of timestamptz DEFAULT pg_catalog.now(),
    cluster text DEFAULT NULL,
    what_if text DEFAULT NULL)
RETURNS SETOF fairshare.priority_row
LANGUAGE sql STABLE PARALLEL RESTRICTED ROWS 5000 AS $$
    SELECT (r).* FROM (SELECT fairshare.priority_rows($1, $2, $3)) s (r) OFFSET 0
$$;

COMMENT ON FUNCTION @extschema@.fairshare_priority IS 'sprio for the loaded queue, unrounded, in the scheduler''s order';
