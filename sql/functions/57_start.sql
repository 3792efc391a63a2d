CREATE OR REPLACE FUNCTION @extschema@.fairshare_start(job_id text DEFAULT NULL, as_of timestamptz DEFAULT pg_catalog.now(),
    what_if text DEFAULT NULL, cluster text DEFAULT NULL)
RETURNS SETOF fairshare.start_estimate
LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 100 AS 'MODULE_PATHNAME', 'fairshare_start';
COMMENT ON FUNCTION @extschema@.fairshare_start(text, timestamptz, text, text) IS 'When a pending job, or each one, is likely to start';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_start(job_id bigint, as_of timestamptz DEFAULT pg_catalog.now(),
    what_if text DEFAULT NULL, cluster text DEFAULT NULL)
RETURNS SETOF fairshare.start_estimate LANGUAGE sql STABLE PARALLEL RESTRICTED
AS $$ SELECT * FROM @extschema@.fairshare_start($1::pg_catalog.text, $2, $3, $4) $$;
COMMENT ON FUNCTION @extschema@.fairshare_start(bigint, timestamptz, text, text) IS 'When a pending job is likely to start; an id may be a number';

-- Writes by plain SQL are not noticed: they count from the next refresh on, as in the standing.
CREATE OR REPLACE FUNCTION fairshare.start_digest(cluster text) RETURNS bigint
LANGUAGE sql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
    SELECT hashtextextended(concat_ws(' ',
        (SELECT max(l.id) FROM fairshare.load l WHERE l.cluster = $1),
        (SELECT c.jobs FROM fairshare.cluster c WHERE c.name = $1),
        (SELECT string_agg(o.change, ';' ORDER BY o.added) FROM fairshare.override o WHERE o.cluster = $1)), 0)
$$;
COMMENT ON FUNCTION fairshare.start_digest IS 'A hash that changes with each load and each override of a cluster';

CREATE OR REPLACE FUNCTION fairshare.store_starts(as_of timestamptz, cluster text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_variable
BEGIN
    DELETE FROM fairshare.stored_start_basis b WHERE b.cluster = cluster;
    DELETE FROM fairshare.stored_start s WHERE s.cluster = cluster;
    -- With no job pending there is nothing to share, and an attached table is spared a scan.
    IF EXISTS (SELECT FROM fairshare.queue q WHERE q.cluster = cluster AND fairshare.is_pending(q.state))
            OR EXISTS (SELECT FROM fairshare.job j WHERE j.cluster = cluster AND j.end_time IS NULL AND j.start_time IS NULL) THEN
        WITH estimate AS (
            SELECT * FROM @extschema@.fairshare_start(as_of => as_of, cluster => cluster) WITH ORDINALITY
        ), stored AS (
            INSERT INTO fairshare.stored_start
            SELECT e.cluster, e.ordinality, e.job_id, e.expected_start, e.earliest, e.latest, e.slurm_start, e.account, e.user_name, e.partition
            FROM estimate e
        )
        INSERT INTO fairshare.stored_start_basis SELECT e.cluster, e.known_at, fairshare.start_digest(e.cluster) FROM estimate e LIMIT 1;
    END IF;
END
$$;
COMMENT ON FUNCTION fairshare.store_starts IS 'Stores the rows of fairshare_start() for all of a cluster''s pending jobs';
