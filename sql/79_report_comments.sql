COMMENT ON COLUMN fairshare.charge.charged_until IS 'Its end, or how far it is known to have run';
COMMENT ON COLUMN fairshare.charge.deadline IS 'When its time limit is up; NULL if it has none';
COMMENT ON COLUMN fairshare.charge.runaway IS 'It is open, but cannot still be running';
COMMENT ON COLUMN fairshare.daily_association.block IS 'The block that holds it';
COMMENT ON COLUMN fairshare.daily_association.place IS 'Its subscript in the block''s arrays';
COMMENT ON COLUMN fairshare.daily_day.total_usage IS 'The RawUsage of root';
COMMENT ON COLUMN fairshare.daily_row.total_usage IS 'The RawUsage of root';
COMMENT ON COLUMN fairshare.daily_block.block IS 'As in daily_association';
COMMENT ON COLUMN fairshare.daily_cell.fairshare IS 'NULL under Fair Tree, where it follows from the rank';

-- The other columns behind a view mean what the view's columns of the same names do.
DO $$
DECLARE
    command text;
BEGIN
    FOR command IN
        SELECT pg_catalog.format('COMMENT ON COLUMN fairshare.%I.%I IS %L', pair.behind, b.attname,
            pg_catalog.col_description(v.attrelid, v.attnum))
        FROM (VALUES ('attached_run', 'run'), ('visible_run', 'run'), ('charge', 'job_charge'), ('tree_row', 'tree'),
            ('daily_association', 'daily'), ('daily_day', 'daily'), ('daily_block', 'daily'), ('daily_cell', 'daily'),
            ('daily_row', 'daily')) pair (behind, view)
        JOIN pg_catalog.pg_attribute b ON b.attrelid = ('fairshare.' || pair.behind)::pg_catalog.regclass::pg_catalog.oid
        JOIN pg_catalog.pg_attribute v ON v.attrelid = ('fairshare.' || pair.view)::pg_catalog.regclass::pg_catalog.oid
            AND v.attname = b.attname
        WHERE pg_catalog.col_description(b.attrelid, b.attnum) IS NULL
    LOOP
        EXECUTE command;
    END LOOP;
END
$$;
