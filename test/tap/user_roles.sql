-- fairshare_keep_roles() follows the tree, and changes no role but those that it made.
BEGIN;
SELECT no_plan();
SET client_min_messages = error;

CREATE FUNCTION pg_temp.join_tree(VARIADIC users text[]) RETURNS void LANGUAGE sql AS $$
    INSERT INTO fairshare.association (cluster, account, user_name, valid_from) SELECT 'c', 'bio', unnest(users), '2026-01-01'
$$;
CREATE FUNCTION pg_temp.state_of(role name) RETURNS text LANGUAGE sql AS $$
    SELECT concat_ws(' ', CASE WHEN rolcanlogin THEN 'login' END, CASE WHEN rolpassword IS NOT NULL THEN 'password' END,
        CASE WHEN has_table_privilege(oid, 'fairshare.standing', 'SELECT') THEN 'own' END,
        CASE WHEN has_table_privilege(oid, 'fairshare.job', 'SELECT') THEN 'read' END,
        CASE WHEN pg_has_role('kr_portal', oid, 'MEMBER') THEN 'portal' END)
    FROM pg_authid WHERE rolname = role
$$;

CREATE ROLE kr_portal NOINHERIT;
CREATE ROLE kr_by_hand;
CREATE ROLE kr_reader;
SELECT fairshare_grant('kr_reader', 'read');
INSERT INTO fairshare.association (cluster, account, parent_account) VALUES ('c', 'root', NULL), ('c', 'bio', 'root');
SELECT pg_temp.join_tree('kr_ana', 'kr_O''Brien"; --', 'kr_by_hand', 'pg_kr', 'public', 'kr_' || repeat('x', 70));

SELECT throws_like($$SELECT fairshare_keep_roles('kr_reader')$$, '%more rights than every user should get', 'a reader cannot be the group');
SELECT throws_like($$SELECT fairshare_keep_roles('kr_users', 'kr_ghost')$$, '%"kr_ghost" does not exist', 'the portal must exist');
SELECT bag_eq($$SELECT left(user_name, 15), action FROM fairshare_keep_roles('kr_users')$$, $$VALUES
    ('kr_ana', 'created'), ('kr_O''Brien"; --', 'created'), ('kr_by_hand', 'skipped: the role exists already'),
    ('pg_kr', 'skipped: no role can have this name'), ('public', 'skipped: no role can have this name'),
    ('kr_xxxxxxxxxxxx', 'skipped: no role can have this name')$$, 'each user gets a role, or a reason');
SELECT is(pg_temp.state_of('kr_ana'), 'login own', 'it may log in and see its own rows, and has no password');
SELECT is(pg_temp.state_of('kr_by_hand'), '', 'a role that was there is left alone');
SELECT is_empty($$SELECT FROM fairshare_keep_roles('kr_users', 'kr_portal') WHERE action NOT LIKE 'skipped%'$$, 'a second call makes none');
SELECT is(pg_temp.state_of('kr_ana'), 'login own portal', 'but can add a portal');
SELECT throws_like($$SELECT fairshare_keep_roles('kr_others')$$, '%members of "kr_users"', 'the group does not change by accident');

ALTER ROLE kr_by_hand LOGIN;
GRANT kr_users TO kr_by_hand;
ALTER ROLE kr_ana PASSWORD 'set by the administrator';
ALTER ROLE "kr_O'Brien""; --" NOLOGIN;
DELETE FROM fairshare.association WHERE user_name IN ('kr_ana', 'kr_by_hand');
SELECT pg_temp.join_tree('kr_new');
SELECT fairshare_refresh();
SELECT is(pg_temp.state_of('kr_new'), 'login own portal', 'a refresh lets a new user in');
SELECT is(pg_temp.state_of('kr_ana'), 'password', 'and shuts out one who has left');
SELECT is(pg_temp.state_of('kr_by_hand'), 'login own', 'unless the role is not ours');
SELECT is(pg_temp.state_of('kr_O''Brien"; --'), 'own portal', 'a user whom the administrator has shut out stays out');

SELECT pg_temp.join_tree('kr_ana');
SELECT fairshare_refresh();
SELECT is(pg_temp.state_of('kr_ana'), 'login password own portal', 'one who returns has the same role');

DROP ROLE kr_new;
CREATE ROLE kr_new;
SELECT fairshare_refresh();
SELECT is(pg_temp.state_of('kr_new'), '', 'a role that was made again by hand is no longer ours');

SELECT fairshare_keep_roles(NULL);
SELECT pg_temp.join_tree('kr_late');
SELECT fairshare_refresh();
SELECT hasnt_role('kr_late', 'NULL stops it');

SELECT * FROM finish();
ROLLBACK;
