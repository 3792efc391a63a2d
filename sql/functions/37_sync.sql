CREATE OR REPLACE FUNCTION fairshare.cluster_time_zone(cluster text) RETURNS text
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_cluster_time_zone';
COMMENT ON FUNCTION fairshare.cluster_time_zone(text) IS 'The time zone of this cluster or, for NULL, of the only one';

CREATE OR REPLACE FUNCTION fairshare.sync_start(cluster text, since timestamptz, now timestamptz) RETURNS timestamptz
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- More than ten half-lives at any usual setting, and it reaches a yearly reset.
    first_backfill CONSTANT interval := '366 days';
    -- Records reach slurmdbd a little late, and clocks differ.
    overlap CONSTANT interval := '1 hour';
    beginning timestamptz := coalesce(since, now - first_backfill);
    state fairshare.sync_state;
BEGIN
    IF (beginning BETWEEN 'epoch' AND now) IS NOT TRUE THEN
        RAISE 'cannot fetch jobs since %', beginning
            USING ERRCODE = 'invalid_parameter_value', HINT = 'Give a time between 1970 and now.';
    END IF;
    -- Held until the session ends, since a sync is many transactions.
    IF NOT pg_try_advisory_lock('fairshare.sync_state'::regclass::oid::integer, hashtext(cluster)) THEN
        RAISE 'another sync of cluster "%" is running', cluster USING ERRCODE = 'lock_not_available';
    END IF;

    PERFORM fairshare.grant_new_objects();

    -- The same "since" again goes on from the watermark; another goes back, but never skips ahead.
    INSERT INTO fairshare.sync_state AS s VALUES (sync_start.cluster, beginning, beginning)
    ON CONFLICT ON CONSTRAINT sync_state_pkey DO UPDATE
        SET since = coalesce(sync_start.since, s.since),
            through = least(s.through, nullif(sync_start.since, s.since), now)
    RETURNING * INTO state;

    RETURN CASE WHEN state.through >= state.since THEN greatest(state.through - overlap, state.since)
                ELSE state.through - overlap END;
END
$$;
COMMENT ON FUNCTION fairshare.sync_start(text, timestamptz, timestamptz) IS 'Locks out other syncs of the cluster, and returns the time from which jobs are due';

CREATE OR REPLACE FUNCTION fairshare.sync_advance(cluster text, through timestamptz) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    UPDATE fairshare.sync_state s SET through = $2 WHERE s.cluster = $1 AND s.through < $2;
    -- A job file reaches only as far as its last job, but here we know that none came after it.
    UPDATE fairshare.cluster c SET data_through = $2 WHERE c.name = $1 AND (c.data_through >= $2) IS NOT TRUE;
$$;
COMMENT ON FUNCTION fairshare.sync_advance(text, timestamptz) IS 'Moves the watermark forward';

CREATE OR REPLACE FUNCTION fairshare.sync_open_runs(cluster text, seen_before timestamptz) RETURNS SETOF text
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT string_agg(id, ',' ORDER BY id)
    FROM (SELECT j.raw_job_id AS id, (row_number() OVER (ORDER BY j.raw_job_id) - 1) / 500 AS list
          FROM fairshare.job j
          WHERE j.cluster = $1 AND j.end_time IS NULL AND j.start_time IS NOT NULL
            AND (j.last_seen IS NULL OR j.last_seen < $2)
            -- One id that sacct cannot read would fail the whole list.
            AND j.raw_job_id ~ '^[0-9]{1,9}([_+][0-9]{1,9})?$'
          GROUP BY j.raw_job_id) ids
    GROUP BY list
$$;
COMMENT ON FUNCTION fairshare.sync_open_runs(text, timestamptz) IS 'The open runs that were not seen since then, in lists for sacct -j';

CREATE OR REPLACE FUNCTION fairshare.sync_mark_lost(cluster text, queue_time timestamptz) RETURNS bigint
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    WITH verdict AS MATERIALIZED (
        SELECT j.raw_job_id, j.submit_time, j.lost AS was_lost,
               NOT EXISTS (SELECT FROM fairshare.queue q
                           WHERE q.cluster = $1 AND q.job_id IN (j.job_id, j.raw_job_id COLLATE "default"))
               -- The controller knows the id, but as a later run.
               OR EXISTS (SELECT FROM fairshare.job later
                          WHERE later.cluster = $1 AND later.raw_job_id = j.raw_job_id
                            AND later.submit_time > j.submit_time) AS is_lost
        FROM fairshare.job j
        WHERE j.cluster = $1 AND j.end_time IS NULL AND j.start_time < $2
          -- Any other squeue may have been of some states or users only.
          AND EXISTS (SELECT FROM fairshare.report r WHERE r.cluster = $1 AND r.topic = 'queue' AND r.as_of = $2)
    ), marked AS (
        UPDATE fairshare.job j SET lost = v.is_lost
        FROM verdict v
        WHERE j.cluster = $1 AND j.raw_job_id = v.raw_job_id AND j.submit_time = v.submit_time
          AND j.end_time IS NULL AND v.is_lost <> v.was_lost
        RETURNING j.lost
    )
    SELECT count(*) FROM marked WHERE marked.lost
$$;
COMMENT ON FUNCTION fairshare.sync_mark_lost(text, timestamptz) IS 'Marks the open runs that the queue of all states, taken then, does not have; returns how many are new';

CREATE OR REPLACE FUNCTION fairshare.sync_keep_nice(cluster text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    UPDATE fairshare.job j SET nice = q.nice
    FROM fairshare.queue q
    WHERE q.cluster = $1 AND q.nice <> 0
      AND j.cluster = $1 AND j.raw_job_id = q.job_id COLLATE "C" AND j.submit_time = q.submit_time
      AND j.nice IS DISTINCT FROM q.nice
$$;
COMMENT ON FUNCTION fairshare.sync_keep_nice(text) IS 'Copies nice values from the queue to the jobs, since accounting does not keep them';
