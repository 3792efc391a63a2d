-- What views need to show an "own" role its own rows; src/pg/views/visible_rows.c explains how.

CREATE OR REPLACE FUNCTION fairshare.sees_all_support(internal) RETURNS internal
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'fairshare_sees_all_support';
COMMENT ON FUNCTION fairshare.sees_all_support IS 'Makes sees_all() false before the query of an "own" role is planned';

CREATE OR REPLACE FUNCTION fairshare.sees_all() RETURNS boolean
LANGUAGE c STABLE PARALLEL SAFE SUPPORT fairshare.sees_all_support AS 'MODULE_PATHNAME', 'fairshare_sees_all';
COMMENT ON FUNCTION fairshare.sees_all IS 'Whether the caller may see every user''s rows; an error if it may see none';

-- The first test spares those who are no coordinator a look at the tree.
CREATE OR REPLACE FUNCTION fairshare.coordinated_accounts(viewer text) RETURNS TABLE (cluster text, account text)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED ROWS 10 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM fairshare.coordinator c WHERE c.user_name = viewer) THEN
        RETURN QUERY
        WITH RECURSIVE below AS (
            SELECT c.cluster, c.account FROM fairshare.coordinator c WHERE c.user_name = viewer
            UNION
            SELECT a.cluster, a.account
            FROM below b JOIN fairshare.association a ON (a.cluster, a.parent_account) = (b.cluster, b.account)
            WHERE a.user_name IS NULL AND a.valid_until = 'infinity'
        )
        TABLE below;
    END IF;
END
$$;
COMMENT ON FUNCTION fairshare.coordinated_accounts IS 'The accounts that a user coordinates, with those below them in today''s tree';

CREATE OR REPLACE FUNCTION fairshare.jobs_of_viewer() RETURNS SETOF fairshare.job
LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 100 AS 'MODULE_PATHNAME', 'fairshare_jobs_of_viewer';
COMMENT ON FUNCTION fairshare.jobs_of_viewer IS 'The rows of fairshare.job that the caller may see';

CREATE OR REPLACE VIEW fairshare.visible_job AS
SELECT * FROM fairshare.job WHERE fairshare.sees_all()
UNION ALL
SELECT * FROM fairshare.jobs_of_viewer() WHERE NOT fairshare.sees_all();
COMMENT ON VIEW fairshare.visible_job IS 'Behind fairshare.run: the loaded jobs that the caller may see';

CREATE OR REPLACE FUNCTION fairshare.daily_associations_of_viewer() RETURNS SETOF fairshare.daily_association
LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 4 AS 'MODULE_PATHNAME', 'fairshare_daily_associations_of_viewer';
COMMENT ON FUNCTION fairshare.daily_associations_of_viewer IS 'The rows of fairshare.daily_association that the caller may see';

-- The test stands outside the union, so that a join can still use the table's indexes.
CREATE OR REPLACE VIEW fairshare.visible_daily_association AS
SELECT cluster, block, place, association_key, account, user_name, partition
FROM (
    SELECT *, true AS is_all FROM fairshare.daily_association
    UNION ALL
    SELECT *, false FROM fairshare.daily_associations_of_viewer()
) both_ways
WHERE is_all = fairshare.sees_all();
COMMENT ON VIEW fairshare.visible_daily_association IS 'Behind fairshare.daily: the associations that the caller may see';
