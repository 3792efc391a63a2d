CREATE FUNCTION fairshare.standing_handler() RETURNS fdw_handler
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'fairshare_standing_handler';
COMMENT ON FUNCTION fairshare.standing_handler IS 'Reads the stored standing, and computes what it lacks';

CREATE FOREIGN DATA WRAPPER fairshare_standing HANDLER fairshare.standing_handler;
COMMENT ON FOREIGN DATA WRAPPER fairshare_standing IS 'Serves fairshare.standing; it makes no connection';
CREATE SERVER fairshare_standing FOREIGN DATA WRAPPER fairshare_standing;
COMMENT ON SERVER fairshare_standing IS 'Serves fairshare.standing; it makes no connection';

-- See src/pg/views/standing_scan.c.
CREATE FOREIGN TABLE fairshare.standing_row (
\ir ../columns/rank.sql
    , as_of timestamptz,
    data_through timestamptz
) SERVER fairshare_standing;
COMMENT ON FOREIGN TABLE fairshare.standing_row IS 'The rows of fairshare.standing that the caller may see';

CREATE TABLE fairshare.refresh_failure (
    cluster text PRIMARY KEY,
    failed_at timestamptz NOT NULL,
    message text NOT NULL,
    hint text
);
COMMENT ON TABLE fairshare.refresh_failure IS 'The clusters that the last refresh could not renew';
COMMENT ON COLUMN fairshare.refresh_failure.cluster IS 'The cluster';
COMMENT ON COLUMN fairshare.refresh_failure.failed_at IS 'When that refresh began';
COMMENT ON COLUMN fairshare.refresh_failure.message IS 'The error';
COMMENT ON COLUMN fairshare.refresh_failure.hint IS 'The error''s hint';
