-- Opens or closes each new object as fairshare.stated_access says.
--
-- A GRANT or REVOKE in this script records all of the object's privileges as its initial ones, which
-- pg_dump leaves out. So it must never touch an object that users may have granted on.
DO $$
DECLARE
    member record;
BEGIN
    FOR member IN
        SELECT * FROM fairshare.member_object o
        WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_init_privs i WHERE (i.classoid, i.objoid) = (o.classid, o.objid))
    LOOP
        IF member.access IS NULL THEN
            RAISE 'fairshare.stated_access has no row for %', member.object;
        ELSIF member.kind = 'ROUTINE' AND member.access <> 'public' THEN
            EXECUTE pg_catalog.format('REVOKE EXECUTE ON %s FROM PUBLIC', member.object);
        ELSIF member.kind = 'TABLE' AND member.access = 'public' THEN
            EXECUTE pg_catalog.format('GRANT SELECT ON %s TO PUBLIC', member.object);
        END IF;
    END LOOP;
END
$$;

-- For the same reason, the roles that have access get the new objects only after the script, when
-- its transaction commits. A new installation has no such roles.
DROP TRIGGER IF EXISTS grant_after_script ON fairshare.grants_due;
CREATE CONSTRAINT TRIGGER grant_after_script AFTER INSERT ON fairshare.grants_due INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION fairshare.grant_after_script();
ALTER TABLE fairshare.grants_due ENABLE ALWAYS TRIGGER grant_after_script;
SET CONSTRAINTS fairshare.grant_after_script DEFERRED;
INSERT INTO fairshare.grants_due
SELECT FROM pg_catalog.pg_class
WHERE relnamespace = 'fairshare'::pg_catalog.regnamespace::pg_catalog.oid AND relname IN ('standing', 'job') AND relacl IS NOT NULL;
