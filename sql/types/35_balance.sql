-- Balances that no export gives by itself: a reset, and an sshare that is taken as true.

CREATE TYPE fairshare.new_balance AS (
    cluster text, at timestamptz, account text, user_name text, partition text,
    raw_usage float8, tres_minutes text);
COMMENT ON TYPE fairshare.new_balance IS 'A row for fairshare.put_balances()';
