-- A column of a type or table behind a public relation, unless it has its own comment, means what
-- that relation's column of the same name does.
DO $$
DECLARE
    command text;
BEGIN
    FOR command IN
        SELECT pg_catalog.format('COMMENT ON COLUMN fairshare.%I.%I IS %L', pair.behind, b.attname,
            pg_catalog.col_description(v.attrelid, v.attnum))
        FROM (VALUES ('attached_run', 'run'), ('visible_run', 'run'), ('charge', 'job_charge'), ('tree_row', 'tree'), ('monthly_row', 'monthly'), ('history_point', 'rank_row'),
            ('daily_association', 'daily'), ('daily_day', 'daily'), ('daily_block', 'daily'), ('daily_cell', 'daily'),
            ('daily_row', 'daily'), ('stored_standing', 'standing'), ('standing_row', 'standing'), ('health_row', 'health'),
            ('load_result', 'load'), ('file_identity', 'load'), ('new_balance', 'balance'), ('closing_row', 'balance'),
            ('visible_job', 'job'), ('visible_daily_association', 'daily'), ('visible_daily_association', 'daily_association'),
            ('stored_start', 'start_estimate'), ('stored_start_basis', 'start_estimate'),
            ('member_object', 'privilege'), ('member_object', 'stated_access')
        ) pair (behind, public)
        JOIN pg_catalog.pg_attribute b ON b.attrelid = ('fairshare.' || pair.behind)::pg_catalog.regclass::pg_catalog.oid
        JOIN pg_catalog.pg_attribute v ON v.attrelid = ('fairshare.' || pair.public)::pg_catalog.regclass::pg_catalog.oid
            AND v.attname = b.attname
        WHERE pg_catalog.col_description(b.attrelid, b.attnum) IS NULL
            AND pg_catalog.col_description(v.attrelid, v.attnum) IS NOT NULL
        ORDER BY pair.public
    LOOP
        EXECUTE command;
    END LOOP;
END
$$;
