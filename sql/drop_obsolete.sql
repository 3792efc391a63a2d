-- A function that has lost its row in fairshare.stated_access belongs to an older version. It goes only now, when
-- no view of ours uses it any longer, and all go at once, since they may use each other.
DO $$
DECLARE
    obsolete constant text := pg_catalog.string_agg(pg_catalog.substr(object, pg_catalog.length('ROUTINE ') + 1), ', ')
        FROM fairshare.member_object WHERE kind = 'ROUTINE' AND access IS NULL;
BEGIN
    IF obsolete IS NOT NULL THEN
        EXECUTE 'DROP ROUTINE ' || obsolete;
    END IF;
END
$$;
