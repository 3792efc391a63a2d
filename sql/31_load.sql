CREATE TYPE fairshare.load_result AS (
    load_id bigint,
    format text,
    kind text,
    cluster text,
    as_of timestamptz,
    records bigint,
    added bigint,
    changed bigint,
    rejected bigint,
    warnings bigint,
    problems text[]
);
COMMENT ON TYPE fairshare.load_result IS 'What a file was, and its counts: a row of fairshare.load, with the first 20 problems';
COMMENT ON COLUMN fairshare.load_result.load_id IS 'The id in fairshare.load';
COMMENT ON COLUMN fairshare.load_result.problems IS 'The first 20 rejected lines and warnings';

-- These store as the extension's owner, so EXECUTE is all that a loading role needs.
CREATE FUNCTION @extschema@.fairshare_load(
    data bytea, cluster text DEFAULT NULL, time_zone text DEFAULT NULL, as_of timestamptz DEFAULT NULL,
    columns text DEFAULT NULL, encoding text DEFAULT NULL, force boolean DEFAULT false, file_name text DEFAULT NULL)
RETURNS fairshare.load_result
AS 'MODULE_PATHNAME', 'fairshare_load' LANGUAGE C;
REVOKE EXECUTE ON FUNCTION @extschema@.fairshare_load FROM PUBLIC;
COMMENT ON FUNCTION @extschema@.fairshare_load IS 'Loads any Slurm export, which it recognises from its content';

CREATE FUNCTION fairshare.load_chunks(
    chunks refcursor, cluster text DEFAULT NULL, time_zone text DEFAULT NULL, as_of timestamptz DEFAULT NULL,
    columns text DEFAULT NULL, encoding text DEFAULT NULL, force boolean DEFAULT false, file_name text DEFAULT NULL)
RETURNS fairshare.load_result
AS 'MODULE_PATHNAME', 'fairshare_load_chunks' LANGUAGE C;
REVOKE EXECUTE ON FUNCTION fairshare.load_chunks FROM PUBLIC;
COMMENT ON FUNCTION fairshare.load_chunks IS 'fairshare_load() for a file of any size: the cursor returns its bytes in order, as one bytea column';

CREATE TYPE fairshare.file_identity AS (format text, kind text, cluster text, printed_time timestamptz, stored_cluster text);
COMMENT ON TYPE fairshare.file_identity IS 'What a file is, and the cluster and time that are printed in it';
COMMENT ON COLUMN fairshare.file_identity.printed_time IS 'When the file says that it was taken; NULL if it does not';
COMMENT ON COLUMN fairshare.file_identity.stored_cluster IS 'That cluster as the database spells it, whose case may differ; NULL if it is new';

CREATE FUNCTION fairshare.identify(
    head bytea, cluster text DEFAULT NULL, time_zone text DEFAULT NULL, columns text DEFAULT NULL, encoding text DEFAULT NULL)
RETURNS fairshare.file_identity
AS 'MODULE_PATHNAME', 'fairshare_identify' LANGUAGE C STABLE;
REVOKE EXECUTE ON FUNCTION fairshare.identify FROM PUBLIC;
COMMENT ON FUNCTION fairshare.identify IS 'Recognises a file from its first megabyte, and stores nothing';

-- The tables that are dumped hold the data. What is derived from them follows by its triggers.
CREATE FUNCTION fairshare.move_cluster_rows(old_name text, new_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tab regclass;
BEGIN
    FOR tab IN
        SELECT a.attrelid
        FROM pg_extension e JOIN pg_attribute a ON a.attrelid = ANY (e.extconfig)
        WHERE e.extname = 'fairshare' AND a.attname = 'cluster'
        ORDER BY a.attrelid
    LOOP
        EXECUTE format('UPDATE %s SET cluster = $2 WHERE cluster = $1', tab) USING old_name, new_name;
    END LOOP;
END
$$;
REVOKE EXECUTE ON FUNCTION fairshare.move_cluster_rows FROM PUBLIC;
COMMENT ON FUNCTION fairshare.move_cluster_rows IS 'Gives the rows of a renamed cluster its new name';
