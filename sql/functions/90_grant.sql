-- Access is made of ordinary privileges, so it is dumped, and inherited by a role's members.

CREATE OR REPLACE VIEW fairshare.member_object AS
SELECT o.kind, o.name, o.kind || ' ' || (pg_catalog.pg_identify_object(d.classid, d.objid, 0)).identity AS object,
    CASE o.kind WHEN 'TABLE' THEN 'SELECT' ELSE 'EXECUTE' END AS privilege,
    s.access, s.since_version, d.classid, d.objid
FROM pg_catalog.pg_extension e
JOIN pg_catalog.pg_depend d ON (d.refclassid, d.refobjid, d.deptype) = (e.tableoid, e.oid, 'e')
JOIN (
    SELECT tableoid, oid, 'TABLE', relname::text COLLATE "default" FROM pg_catalog.pg_class WHERE relkind IN ('r', 'v', 'm', 'f')
    UNION ALL
    SELECT tableoid, oid, 'ROUTINE', proname::text FROM pg_catalog.pg_proc
) o (classid, objid, kind, name) USING (classid, objid)
LEFT JOIN fairshare.stated_access s USING (kind, name)
WHERE e.extname = 'fairshare';

COMMENT ON VIEW fairshare.member_object IS 'Internal: each table, view and function of the extension, with its stated access';
COMMENT ON COLUMN fairshare.member_object.classid IS 'The catalog that holds it';
COMMENT ON COLUMN fairshare.member_object.objid IS 'Its row in that catalog';

CREATE OR REPLACE VIEW fairshare.privilege AS
SELECT access, privilege, object FROM fairshare.member_object WHERE access IN ('own', 'read', 'load');

COMMENT ON VIEW fairshare.privilege IS 'What fairshare_grant() gives';
COMMENT ON COLUMN fairshare.privilege.access IS 'The least access that has it: own, read or load';
COMMENT ON COLUMN fairshare.privilege.privilege IS 'SELECT or EXECUTE';
COMMENT ON COLUMN fairshare.privilege.object IS 'The table, view or function, as GRANT names it';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_grant(role name, access text) RETURNS void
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

    PERFORM fairshare.grant_new_objects();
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
COMMENT ON FUNCTION @extschema@.fairshare_grant IS 'Sets the access of a role, or of "public": own, read, load or none';

-- Runs once after an update, and once after a dump of an older version has been restored.
CREATE OR REPLACE FUNCTION fairshare.grant_new_objects() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    installed constant text := extversion FROM pg_extension WHERE extname = 'fairshare';
    command text;
BEGIN
    IF EXISTS (SELECT FROM fairshare.granted_version WHERE version = installed) THEN
        RETURN;
    END IF;
    -- Two grants on one object at once would fail.
    LOCK TABLE fairshare.granted_version IN EXCLUSIVE MODE;

    -- A role's level shows in its privilege on one object of that level.
    FOR command IN
        WITH level (access, acl) AS (
            SELECT 'own', relacl FROM pg_class WHERE oid = 'fairshare.standing'::regclass
            UNION ALL
            SELECT 'read', relacl FROM pg_class WHERE oid = 'fairshare.job'::regclass
            UNION ALL
            SELECT 'load', proacl FROM pg_proc WHERE oid = '@extschema@.fairshare_refresh(timestamptz)'::regprocedure
        )
        SELECT format('GRANT %s ON %s TO %s', o.privilege, o.object,
                      CASE holder.grantee WHEN 0 THEN 'PUBLIC' ELSE holder.grantee::regrole::text END)
        FROM fairshare.member_object o
        JOIN level USING (access), aclexplode(level.acl) holder
        WHERE holder.privilege_type IN ('SELECT', 'EXECUTE')
            AND holder.grantee <> (SELECT relowner FROM pg_class WHERE oid = 'fairshare.job'::regclass)
            AND o.since_version NOT IN (SELECT version FROM fairshare.granted_version UNION SELECT '1.0.0')
    LOOP
        EXECUTE command;
    END LOOP;

    INSERT INTO fairshare.granted_version (version)
    SELECT since_version FROM fairshare.stated_access UNION SELECT installed
    EXCEPT SELECT version FROM fairshare.granted_version;
END
$$;
COMMENT ON FUNCTION fairshare.grant_new_objects IS 'Extends each role''s access to the objects that are newer than its grant';

CREATE OR REPLACE FUNCTION fairshare.grant_after_script() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM fairshare.grant_new_objects();
    DELETE FROM fairshare.grants_due;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION fairshare.grant_after_script IS 'Calls grant_new_objects() when an update commits';
