CREATE FUNCTION fairshare.attached_handler() RETURNS fdw_handler
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'fairshare_attached_handler';
COMMENT ON FUNCTION fairshare.attached_handler IS 'Reads attached job tables, and hands a query''s filters on to them';

CREATE FOREIGN DATA WRAPPER fairshare_attached HANDLER fairshare.attached_handler;
COMMENT ON FOREIGN DATA WRAPPER fairshare_attached IS 'Serves fairshare.attached_run; it makes no connection';
CREATE SERVER fairshare_attached FOREIGN DATA WRAPPER fairshare_attached;
COMMENT ON SERVER fairshare_attached IS 'Serves fairshare.attached_run; it makes no connection';

CREATE FOREIGN TABLE fairshare.attached_run (
    cluster text, job_id text, account text, user_name text, partition text, qos text,
    submit_time timestamptz, start_time timestamptz, end_time timestamptz, last_seen timestamptz, lost boolean,
    suspended interval, time_limit interval, alloc_tres text, total_cpu interval, max_rss bigint,
    billing float8, usage_factor float8, state text, run_key text
) SERVER fairshare_attached;
COMMENT ON FOREIGN TABLE fairshare.attached_run IS 'The runs of all attached job tables, with the columns of fairshare.run';
