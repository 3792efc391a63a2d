ALTER TABLE fairshare.balance ADD kept_usage float8, ADD kept_tres_minutes text;
ALTER TYPE fairshare.closing_row DROP ATTRIBUTE is_own;
\ir ../../tables/80_purge.sql
