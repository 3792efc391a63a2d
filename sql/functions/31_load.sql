-- These store as the extension's owner, so EXECUTE is all that a loading role needs.
CREATE OR REPLACE FUNCTION @extschema@.fairshare_load(
    data bytea, cluster text DEFAULT NULL, time_zone text DEFAULT NULL, as_of timestamptz DEFAULT NULL,
    columns text DEFAULT NULL, encoding text DEFAULT NULL, force boolean DEFAULT false, file_name text DEFAULT NULL)
RETURNS fairshare.load_result
AS 'MODULE_PATHNAME', 'fairshare_load' LANGUAGE C;
COMMENT ON FUNCTION @extschema@.fairshare_load IS 'Loads any Slurm export, which it recognises from its content';

CREATE OR REPLACE FUNCTION fairshare.load_chunks(
    chunks refcursor, cluster text DEFAULT NULL, time_zone text DEFAULT NULL, as_of timestamptz DEFAULT NULL,
    columns text DEFAULT NULL, encoding text DEFAULT NULL, force boolean DEFAULT false, file_name text DEFAULT NULL)
RETURNS fairshare.load_result
AS 'MODULE_PATHNAME', 'fairshare_load_chunks' LANGUAGE C;
COMMENT ON FUNCTION fairshare.load_chunks IS 'fairshare_load() for a file of any size: the cursor returns its bytes in order, as one bytea column';

CREATE OR REPLACE FUNCTION fairshare.identify(
    head bytea, cluster text DEFAULT NULL, time_zone text DEFAULT NULL, columns text DEFAULT NULL, encoding text DEFAULT NULL)
RETURNS fairshare.file_identity
AS 'MODULE_PATHNAME', 'fairshare_identify' LANGUAGE C STABLE;
COMMENT ON FUNCTION fairshare.identify IS 'Recognises a file from its first megabyte, and stores nothing';

-- The tables that are dumped hold the data. What is derived from them follows by its triggers.
CREATE OR REPLACE FUNCTION fairshare.move_cluster_rows(old_name text, new_name text) RETURNS void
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
COMMENT ON FUNCTION fairshare.move_cluster_rows IS 'Gives the rows of a renamed cluster its new name';
