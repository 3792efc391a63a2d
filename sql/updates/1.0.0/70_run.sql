ALTER FOREIGN TABLE fairshare.attached_run ADD COLUMN state text, ADD COLUMN run_key text;

-- The finishing step copies the new comment to a column that has none.
COMMENT ON COLUMN fairshare.visible_run.state IS NULL;
