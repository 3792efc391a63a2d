-- All that the extension has put into the catalog, as sorted lines of text, to compare two installations.
SET search_path = pg_catalog;

WITH member AS (
    SELECT d.classid, d.objid, pg_describe_object(d.classid, d.objid, 0) AS name
    FROM pg_depend d JOIN pg_extension e ON (e.tableoid, e.oid) = (d.refclassid, d.refobjid)
    WHERE e.extname = 'fairshare' AND d.deptype = 'e'
), relation AS (
    SELECT c.*, c.oid::regclass::text AS name FROM pg_class c WHERE c.relnamespace = 'fairshare'::regnamespace
), fact (name, fact) AS (
    SELECT name, 'comment ' || coalesce(obj_description(objid, classid::regclass::name), '') FROM member
    UNION ALL
    SELECT m.name, format('initial %s', i.initprivs) FROM member m JOIN pg_init_privs i ON (i.classoid, i.objoid) = (m.classid, m.objid)
    UNION ALL
    SELECT m.name, format('%s %s %s', p.proowner::regrole, ARRAY(SELECT a::text FROM unnest(p.proacl) a ORDER BY 1),
        CASE p.prokind WHEN 'a' THEN (SELECT (to_jsonb(a) - 'aggtranstype' - 'aggmtranstype')::text FROM pg_aggregate a WHERE aggfnoid = p.oid)
            ELSE md5(pg_get_functiondef(p.oid)) END)
    FROM member m JOIN pg_proc p ON (p.tableoid, p.oid) = (m.classid, m.objid)
    UNION ALL
    SELECT name, format('%s %s %s %s dumped: %s %s', relkind, relowner::regrole, reloptions,
        ARRAY(SELECT a::text FROM unnest(relacl) a ORDER BY 1),
        oid IN (SELECT unnest(extconfig) FROM pg_extension),
        CASE WHEN relkind IN ('v', 'm') THEN md5(pg_get_viewdef(oid)) WHEN relkind = 'i' THEN pg_get_indexdef(oid) END)
    FROM relation
    UNION ALL
    SELECT r.name, format('column %s %s %s %s %s %s %s %s', rank() OVER (PARTITION BY r.oid ORDER BY a.attnum), a.attname,
        format_type(a.atttypid, a.atttypmod), a.attnotnull, a.attstorage, a.attcollation, pg_get_expr(d.adbin, d.adrelid),
        col_description(r.oid, a.attnum))
    FROM relation r JOIN pg_attribute a ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped
    LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (r.oid, a.attnum)
    UNION ALL
    SELECT r.name, format('%s %s', c.conname, pg_get_constraintdef(c.oid)) FROM relation r JOIN pg_constraint c ON c.conrelid = r.oid AND c.contype <> 'n'
    UNION ALL
    SELECT r.name, format('%s %s', t.tgenabled, pg_get_triggerdef(t.oid)) FROM relation r JOIN pg_trigger t ON t.tgrelid = r.oid AND NOT t.tgisinternal
    UNION ALL
    SELECT fdwname, format('%s %s', fdwowner::regrole, fdwhandler::regproc) FROM pg_foreign_data_wrapper
    UNION ALL
    SELECT srvname, srvowner::regrole::text FROM pg_foreign_server
)
SELECT name || ': ' || fact FROM fact ORDER BY name COLLATE "C", fact COLLATE "C";
