CREATE OR REPLACE FUNCTION fairshare.rank_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'fairshare_rank_support' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.rank_support IS 'Estimates the rows of fairshare_rank()';

CREATE OR REPLACE FUNCTION fairshare.rank_rows(
    as_of timestamptz, cluster text, what_if text, jobs regclass, associations regclass, live boolean)
    RETURNS SETOF fairshare.rank_row
    AS 'MODULE_PATHNAME', 'fairshare_rank_rows' LANGUAGE C STABLE PARALLEL RESTRICTED COST 10000 SUPPORT fairshare.rank_support;
COMMENT ON FUNCTION fairshare.rank_rows IS 'The rows of fairshare_rank(); "live" adds the end slices since the last calculation, as sshare does';

-- In this form the rows are never stored; see src/pg/server/row_stream.h.
CREATE OR REPLACE FUNCTION @extschema@.fairshare_rank(
    as_of timestamptz DEFAULT pg_catalog.now(), cluster text DEFAULT NULL, what_if text DEFAULT NULL,
    jobs regclass DEFAULT NULL, associations regclass DEFAULT NULL)
    RETURNS SETOF fairshare.rank_row
    LANGUAGE sql STABLE PARALLEL RESTRICTED COST 10000 SUPPORT fairshare.rank_support AS $$
    SELECT (r).* FROM (SELECT fairshare.rank_rows($1, $2, $3, $4, $5, false)) s (r) OFFSET 0
$$;
COMMENT ON FUNCTION @extschema@.fairshare_rank IS 'What sshare prints: at any time, under any policy, for loaded jobs or your own tables';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_attach(cluster text, jobs regclass DEFAULT NULL, associations regclass DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    temporary regclass;
BEGIN
    IF coalesce(cluster, '') = '' THEN
        RAISE null_value_not_allowed USING MESSAGE = 'the cluster needs a name';
    END IF;
    SELECT oid INTO temporary FROM pg_class WHERE oid IN (jobs, associations) AND relpersistence = 't';
    IF FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('temporary table %s cannot be attached', temporary),
            HINT = 'Pass it to fairshare_rank() instead.';
    END IF;

    -- Under this search_path a regclass prints with its schema.
    INSERT INTO fairshare.cluster (name, jobs, associations) VALUES (cluster, jobs, associations)
    ON CONFLICT (name) DO UPDATE SET jobs = excluded.jobs, associations = excluded.associations;

    -- Missing columns and bad rows are reported now, not at the next refresh.
    PERFORM FROM @extschema@.fairshare_rank(cluster => cluster);
END
$$;
COMMENT ON FUNCTION @extschema@.fairshare_attach IS 'Makes your own tables the source of a cluster''s jobs and tree; NULL returns to the loaded ones';
