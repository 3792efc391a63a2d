-- An inherited comment (finish/40_comments.sql) only fills a gap, so where its text has changed the old one must go.
DO $$
DECLARE
    command text;
BEGIN
    FOR command IN
        SELECT pg_catalog.format('COMMENT ON COLUMN fairshare.%I.%I IS NULL', c.relname, a.attname)
        FROM pg_catalog.pg_class c JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid
        WHERE c.relnamespace = 'fairshare'::pg_catalog.regnamespace::pg_catalog.oid AND a.attnum > 0 AND NOT a.attisdropped
            AND c.relname IN ('charge', 'daily_block', 'daily_cell', 'daily_row', 'history_point')
    LOOP
        EXECUTE command;
    END LOOP;
END
$$;
