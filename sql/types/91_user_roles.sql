CREATE TYPE fairshare.role_change AS (user_name text, action text);
COMMENT ON TYPE fairshare.role_change IS 'What fairshare_keep_roles() did about one user';
COMMENT ON COLUMN fairshare.role_change.user_name IS 'The Slurm user, and the name of the role';
COMMENT ON COLUMN fairshare.role_change.action IS 'created, enabled or disabled; or why the user was skipped';
