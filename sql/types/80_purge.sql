CREATE TYPE fairshare.closing_row AS (account text, user_name text, partition text, usage float8);
COMMENT ON TYPE fairshare.closing_row IS 'The usage of a user, or of an account without what lies below it';
COMMENT ON COLUMN fairshare.closing_row.usage IS 'Billing-seconds, or the seconds of one TRES';
