-- The derived tables are those that are not dumped.
DO $$
DECLARE
    derived pg_catalog.regclass;
BEGIN
    FOR derived IN
        SELECT c.oid FROM pg_catalog.pg_extension e
        JOIN pg_catalog.pg_depend d ON (d.refclassid, d.refobjid) = (e.tableoid, e.oid)
        JOIN pg_catalog.pg_class c ON (c.tableoid, c.oid) = (d.classid, d.objid)
        WHERE e.extname = 'fairshare' AND c.relkind = 'r' AND c.oid <> ALL (e.extconfig)
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE OR REPLACE TRIGGER skip_replicated_row BEFORE INSERT OR UPDATE OR DELETE ON %1$s FOR EACH ROW
                 WHEN (pg_catalog.pg_trigger_depth() = 0) EXECUTE FUNCTION fairshare.skip_replicated_row();
             ALTER TABLE %1$s ENABLE REPLICA TRIGGER skip_replicated_row', derived);
    END LOOP;
END
$$;
