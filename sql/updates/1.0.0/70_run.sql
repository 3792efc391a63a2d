ALTER FOREIGN TABLE fairshare.attached_run ADD COLUMN state text, ADD COLUMN run_key text;
