-- A login role for each user in the tree.
--
-- Roles belong to the whole server, and are not in a database's dump. So the roles themselves record who made
-- them: ours are members of fairshare_made, a role without privileges. No other role is ever changed.

CREATE OR REPLACE FUNCTION fairshare.role_changes_due(member_of text) RETURNS SETOF fairshare.role_change
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    WITH tree_user AS (
        SELECT DISTINCT user_name FROM fairshare.tree WHERE user_name IS NOT NULL
    ), existing AS (
        SELECT r.rolname::text COLLATE "default" AS user_name,
            -- From PostgreSQL 16 on, whoever creates a role is a member of it too, with the admin option.
            coalesce(bool_or(g.rolname = 'fairshare_made' AND NOT m.admin_option), false) AS is_ours,
            coalesce(bool_or(g.rolname = $1), false) AS is_member
        FROM pg_roles r LEFT JOIN pg_auth_members m ON m.member = r.oid LEFT JOIN pg_roles g ON g.oid = m.roleid
        GROUP BY 1
    ), due AS (
        SELECT user_name, CASE
            WHEN t.user_name IS NULL THEN CASE WHEN e.is_ours AND e.is_member THEN 'disabled' END
            WHEN e.is_member THEN NULL
            WHEN e.is_ours THEN 'enabled'
            WHEN e.user_name IS NOT NULL THEN 'skipped: the role exists already'
            -- PostgreSQL would cut a long name short, and the role would then stand for another user.
            WHEN user_name <> user_name::name::text OR user_name ~ '^(pg_|(public|none|)$)' THEN 'skipped: no role can have this name'
            ELSE 'created' END AS action
        FROM tree_user t FULL JOIN existing e USING (user_name)
    )
    SELECT * FROM due WHERE action IS NOT NULL ORDER BY user_name
$$;
COMMENT ON FUNCTION fairshare.role_changes_due IS 'Where the roles differ from the users in the tree';

CREATE OR REPLACE FUNCTION fairshare.renew_user_roles() RETURNS SETOF fairshare.role_change
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kept fairshare.user_roles;
    change fairshare.role_change;
BEGIN
    SELECT * INTO kept FROM fairshare.user_roles FOR UPDATE;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    IF to_regrole('fairshare_made') IS NULL THEN
        CREATE ROLE fairshare_made;
        COMMENT ON ROLE fairshare_made IS 'Marks the roles that fairshare_keep_roles() has made; it gives no access';
    END IF;

    FOR change IN SELECT * FROM fairshare.role_changes_due(kept.member_of) LOOP
        IF change.action = 'created' THEN
            EXECUTE format('CREATE ROLE %I LOGIN IN ROLE fairshare_made, %I', change.user_name, kept.member_of);
        ELSIF change.action = 'enabled' THEN
            EXECUTE format('ALTER ROLE %1$I LOGIN; GRANT %2$I TO %1$I', change.user_name, kept.member_of);
        ELSIF change.action = 'disabled' THEN
            -- Not dropped: it may own a view or have a password, and one wrong export must not destroy those.
            EXECUTE format('REVOKE %I FROM %I', kept.member_of, change.user_name);
            -- A role that is in another group, such as that of another database, still needs its login.
            IF NOT EXISTS (SELECT FROM pg_auth_members WHERE member = quote_ident(change.user_name)::regrole
                               AND roleid <> 'fairshare_made'::regrole) THEN
                EXECUTE format('ALTER ROLE %I NOLOGIN', change.user_name);
            END IF;
        END IF;

        IF kept.portal IS NOT NULL AND change.action IN ('created', 'enabled') THEN
            EXECUTE format('GRANT %I TO %I', change.user_name, kept.portal);
        ELSIF kept.portal IS NOT NULL AND change.action = 'disabled' THEN
            EXECUTE format('REVOKE %I FROM %I', change.user_name, kept.portal);
        END IF;
        RETURN NEXT change;
    END LOOP;
END
$$;
COMMENT ON FUNCTION fairshare.renew_user_roles IS 'Makes those changes, if fairshare_keep_roles() has asked for them';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_keep_roles(member_of name DEFAULT 'fairshare_users', portal name DEFAULT NULL)
RETURNS SETOF fairshare.role_change LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    owner constant regrole := relowner FROM pg_class WHERE oid = 'fairshare.job'::regclass;
    before fairshare.user_roles;
    made regrole;
BEGIN
    DELETE FROM fairshare.user_roles RETURNING * INTO before;
    IF member_of IS NULL THEN
        RETURN;
    ELSIF member_of <> before.member_of THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('the roles are kept as members of "%s"', before.member_of),
            HINT = 'To change that, call fairshare_keep_roles(NULL) and take the access from that role first.';
    END IF;
    -- Later changes are made by a refresh, which runs as the owner.
    IF NOT (SELECT rolsuper OR rolcreaterole FROM pg_roles WHERE oid = owner) THEN
        RAISE insufficient_privilege USING MESSAGE = format('role %s, which owns the extension, may not create roles', owner),
            HINT = format('As a superuser, run ALTER ROLE %s CREATEROLE.', owner);
    END IF;
    IF portal IS NOT NULL THEN
        PERFORM quote_ident(portal)::regrole;
    END IF;

    IF to_regrole(quote_ident(member_of)) IS NULL THEN
        EXECUTE format('CREATE ROLE %I', member_of);
    ELSIF has_table_privilege(member_of, 'fairshare.job', 'SELECT')
            OR (SELECT rolcanlogin OR rolcreaterole FROM pg_roles WHERE rolname = member_of) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('role "%s" has more rights than every user should get', member_of),
            HINT = 'Name a new role, or one that cannot log in and has no more than "own" access.';
    END IF;
    PERFORM @extschema@.fairshare_grant(member_of, 'own');

    IF portal IS DISTINCT FROM before.portal THEN
        FOR made IN
            SELECT member FROM pg_auth_members WHERE roleid = to_regrole('fairshare_made') AND NOT admin_option
            INTERSECT SELECT member FROM pg_auth_members WHERE roleid = quote_ident(member_of)::regrole
        LOOP
            IF to_regrole(quote_ident(before.portal)) IS NOT NULL THEN
                EXECUTE format('REVOKE %s FROM %I', made, before.portal);
            END IF;
            IF portal IS NOT NULL THEN
                EXECUTE format('GRANT %s TO %I', made, portal);
            END IF;
        END LOOP;
    END IF;

    INSERT INTO fairshare.user_roles VALUES (member_of, portal);
    RETURN QUERY SELECT * FROM fairshare.renew_user_roles();
END
$$;
COMMENT ON FUNCTION @extschema@.fairshare_keep_roles IS
    'Keeps a login role with "own" access for each user in the tree, now and at each refresh; NULL stops that';
