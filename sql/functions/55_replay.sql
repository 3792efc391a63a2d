CREATE OR REPLACE FUNCTION fairshare.replay_rows(what_if text, since timestamptz, until timestamptz, cluster text)
RETURNS SETOF fairshare.replayed_run
AS 'MODULE_PATHNAME', 'fairshare_replay_rows' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 10000;

COMMENT ON FUNCTION fairshare.replay_rows IS 'The rows of fairshare_replay()';

-- In this form the rows are never stored; see src/pg/server/row_stream.h.
CREATE OR REPLACE FUNCTION @extschema@.fairshare_replay(
    what_if text DEFAULT NULL,
    since timestamptz DEFAULT NULL,
    until timestamptz DEFAULT NULL,
    cluster text DEFAULT NULL
) RETURNS SETOF fairshare.replayed_run
LANGUAGE sql STABLE PARALLEL RESTRICTED ROWS 10000 AS $$
    SELECT (r).* FROM (SELECT fairshare.replay_rows($1, $2, $3, $4)) s (r) OFFSET 0
$$;

COMMENT ON FUNCTION @extschema@.fairshare_replay IS 'When each job would have started under a policy; by default over the last 30 days of data';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_impact(
    what_if text DEFAULT NULL,
    since timestamptz DEFAULT NULL,
    until timestamptz DEFAULT NULL,
    cluster text DEFAULT NULL
) RETURNS SETOF fairshare.impact
AS 'MODULE_PATHNAME', 'fairshare_impact' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 1000;

COMMENT ON FUNCTION @extschema@.fairshare_impact IS 'What a change of policy would do to waits and hours; by default over the last 30 days of data';

CREATE OR REPLACE FUNCTION fairshare.replay_starts(
    what_if text DEFAULT NULL,
    since timestamptz DEFAULT NULL,
    until timestamptz DEFAULT NULL,
    cluster text DEFAULT NULL,
    plain boolean DEFAULT false
) RETURNS TABLE (job_id text, start_time timestamptz, end_time timestamptz, nodes text[], raw_usage float8, fairshare float8)
AS 'MODULE_PATHNAME', 'fairshare_replay_starts' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 10000;

COMMENT ON FUNCTION fairshare.replay_starts IS 'For checking a replay: each start with its nodes, and its association''s usage and factor then; "plain" takes no shortcuts';
