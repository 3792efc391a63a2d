CREATE TABLE fairshare.user_roles (
    member_of text PRIMARY KEY,
    portal text
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.user_roles', '');

COMMENT ON TABLE fairshare.user_roles IS 'What fairshare_keep_roles() was asked; while it has a row, each refresh keeps a role for each user';
COMMENT ON COLUMN fairshare.user_roles.member_of IS 'The role that has "own" access, and the users'' roles as members';
COMMENT ON COLUMN fairshare.user_roles.portal IS 'A role that may SET ROLE to each of them; NULL if there is none';
