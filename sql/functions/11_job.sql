CREATE OR REPLACE FUNCTION fairshare.complete_job() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    clusters text[];
BEGIN
    IF NEW.cluster IS NULL THEN
        IF NOT EXISTS (SELECT FROM fairshare.cluster) THEN
            INSERT INTO fairshare.cluster (name, provisional)
            SELECT coalesce(k.name, 'default'), k.name IS NULL
            FROM (SELECT) one LEFT JOIN fairshare.known_cluster k ON true
            ON CONFLICT DO NOTHING;
        END IF;
        clusters := ARRAY(SELECT name FROM fairshare.cluster ORDER BY name);
        IF cardinality(clusters) > 1 THEN
            RAISE EXCEPTION 'the job names no cluster, and there are several: %', array_to_string(clusters, ', ')
                USING ERRCODE = 'not_null_violation';
        END IF;
        NEW.cluster := clusters[1];
    END IF;

    NEW.job_id := coalesce(NEW.job_id, NEW.raw_job_id, gen_random_uuid()::text);
    NEW.raw_job_id := coalesce(NEW.raw_job_id, NEW.job_id);
    IF NEW.submit_time IS NULL THEN
        NEW.submit_time := coalesce(NEW.start_time, NEW.end_time, 'epoch');
        NEW.guessed := NEW.guessed | 1;
    END IF;
    -- On Slurm 22.05 the run after a resize keeps the job's first Start, and so does a dump of version 1.0.0.
    IF NEW.start_time < NEW.submit_time AND NEW.submit_time <= greatest(NEW.end_time, NEW.last_seen) THEN
        NEW.start_time := NEW.submit_time;
    END IF;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION fairshare.complete_job IS 'Fills in the parts of a job''s key that an INSERT has omitted, and starts no run before its submission';
