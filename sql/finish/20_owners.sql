-- Any superuser may run an update, and would own what it creates. The C code reads as the owner of
-- the tables, so all objects must have that one owner. Only a superuser can own a foreign data
-- wrapper, and the extension's owner need not stay one: pg_upgrade could not restore that.
DO $$
DECLARE
    owner constant pg_catalog.regrole := relowner FROM pg_catalog.pg_class WHERE oid = 'fairshare.job'::pg_catalog.regclass::pg_catalog.oid;
    first_superuser constant pg_catalog.regrole := 10;
    member record;
BEGIN
    FOR member IN
        SELECT o.type, o.identity
        FROM pg_catalog.pg_extension e
        JOIN pg_catalog.pg_depend d ON (d.refclassid, d.refobjid, d.deptype) = (e.tableoid, e.oid, 'e')
        LEFT JOIN pg_catalog.pg_type t ON (t.tableoid, t.oid) = (d.classid, d.objid)
        LEFT JOIN pg_catalog.pg_class row_of ON row_of.oid = t.typrelid,
            pg_catalog.pg_identify_object(d.classid, d.objid, 0) o
        -- Sequences, array types and row types follow their table or type.
        WHERE e.extname = 'fairshare' AND o.type <> 'sequence' AND (t.oid IS NULL OR row_of.relkind = 'c')
    LOOP
        IF member.type = 'foreign-data wrapper' THEN
            EXECUTE pg_catalog.format('ALTER FOREIGN DATA WRAPPER %s OWNER TO %s', member.identity, first_superuser);
        ELSE
            EXECUTE pg_catalog.format('ALTER %s %s OWNER TO %s', member.type, member.identity, owner);
        END IF;
    END LOOP;
END
$$;
