-- Access is made of ordinary privileges, so it is dumped, and inherited by a role's members.

-- The least access that includes each object. It follows from how the object was declared, so that
-- none can be forgotten. What is not listed is either open to all and checks its caller, or is for
-- the owner alone.
CREATE VIEW fairshare.privilege AS
WITH member AS (
    SELECT d.classid, d.objid
    FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_extension e ON e.oid = d.refobjid
    WHERE d.refclassid = 'pg_catalog.pg_extension'::pg_catalog.regclass AND d.deptype = 'e'
        AND e.extname = 'fairshare'
)
-- A security barrier is the mark of a view that filters its rows by caller. Three views filter one
-- level down.
SELECT CASE WHEN 'security_barrier=true' = ANY (c.reloptions) OR c.relname IN ('daily', 'job_charge', 'standing')
        THEN 'own' ELSE 'read' END AS access,
    'SELECT' AS privilege, 'TABLE ' || (pg_catalog.pg_identify_object(m.classid, m.objid, 0)).identity AS object
FROM member m JOIN pg_catalog.pg_class c ON c.tableoid = m.classid AND c.oid = m.objid
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
UNION ALL
SELECT CASE WHEN p.provolatile = 'v' THEN 'load' ELSE 'read' END,
    'EXECUTE', 'ROUTINE ' || (pg_catalog.pg_identify_object(m.classid, m.objid, 0)).identity
FROM member m JOIN pg_catalog.pg_proc p ON p.tableoid = m.classid AND p.oid = m.objid
JOIN pg_catalog.pg_init_privs i ON i.classoid = m.classid AND i.objoid = m.objid
JOIN pg_catalog.pg_language l ON l.oid = p.prolang
WHERE NOT EXISTS (SELECT FROM pg_catalog.aclexplode(i.initprivs) a WHERE a.grantee = 0)
    AND p.prorettype <> 'pg_catalog.trigger'::pg_catalog.regtype
    AND (p.provolatile <> 'v' OR p.prosecdef OR l.lanname = 'c')
    AND p.proname <> 'fairshare_attach';

COMMENT ON VIEW fairshare.privilege IS 'What fairshare_grant() gives';
COMMENT ON COLUMN fairshare.privilege.access IS 'The least access that has it: own, read or load';
COMMENT ON COLUMN fairshare.privilege.privilege IS 'SELECT or EXECUTE';
COMMENT ON COLUMN fairshare.privilege.object IS 'The table, view or function, as GRANT names it';

CREATE FUNCTION @extschema@.fairshare_grant(role name, access text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    levels constant text[] := ARRAY['none', 'own', 'read', 'load'];
    level constant integer := array_position(levels, lower(access));
    owner constant regrole := relowner FROM pg_class WHERE oid = 'fairshare.job'::regclass;
    home constant regnamespace := extnamespace FROM pg_extension WHERE extname = 'fairshare';
    item record;
BEGIN
    IF level IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('unknown access "%s"', access),
            HINT = 'Use own, read, load or none.';
    END IF;
    IF role IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'role must not be null';
    END IF;
    IF NOT pg_has_role(owner, 'USAGE') THEN
        RAISE insufficient_privilege USING MESSAGE = 'must be owner of extension fairshare';
    END IF;
    IF role = pg_get_userbyid(owner) THEN
        RAISE invalid_grant_operation USING
            MESSAGE = format('role "%s" owns the extension, and always has full access', role);
    END IF;

    FOR item IN SELECT * FROM fairshare.privilege LOOP
        EXECUTE format(CASE WHEN array_position(levels, item.access) <= level
                           THEN 'GRANT %s ON %s TO %I' ELSE 'REVOKE %s ON %s FROM %I' END,
                       item.privilege, item.object, role);
    END LOOP;
    IF level > 1 AND NOT has_schema_privilege(role, home, 'USAGE') THEN
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO %I', home, role);
    END IF;

    IF EXISTS (SELECT FROM (VALUES
            ('own', has_table_privilege(role, 'fairshare.standing', 'SELECT')),
            ('read', has_table_privilege(role, 'fairshare.job', 'SELECT')),
            ('load', has_function_privilege(role, format('%s.fairshare_refresh(timestamptz)', home), 'EXECUTE'))
        ) kept (access, held) WHERE held AND array_position(levels, kept.access) > level) THEN
        RAISE WARNING 'role "%" still has more than "%" access', role, levels[level]
            USING DETAIL = 'It is a superuser, or has that access through PUBLIC or a role of which it is a member.';
    END IF;
END
$$;
REVOKE EXECUTE ON FUNCTION @extschema@.fairshare_grant FROM PUBLIC;
COMMENT ON FUNCTION @extschema@.fairshare_grant IS 'Sets the access of a role, or of "public": own, read, load or none';
