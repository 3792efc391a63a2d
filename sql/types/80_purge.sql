CREATE TYPE fairshare.closing_row AS (account text, user_name text, partition text, usage float8, is_own boolean);
COMMENT ON TYPE fairshare.closing_row IS 'Usage as a balance states it';
COMMENT ON COLUMN fairshare.closing_row.usage IS 'Billing-seconds, or the seconds of one TRES';
COMMENT ON COLUMN fairshare.closing_row.is_own IS 'False for an account that is only the sum of its users';
