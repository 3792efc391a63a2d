CREATE OR REPLACE FUNCTION @extschema@.fairshare_schedule(schedule text DEFAULT '*/5 * * * *') RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job_name constant text := 'fairshare_refresh';
    command constant text := $sql$SELECT @extschema@.fairshare_refresh()$sql$;
    cron_database constant text := setting FROM pg_settings WHERE name = 'cron.database_name';
    new_job bigint;
BEGIN
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron') THEN
        IF schedule IS NOT NULL THEN
            -- A job keeps the port and database that it was made for, through dumps, upgrades and changes.
            PERFORM cron.unschedule(j.jobid) FROM cron.job j
            WHERE j.jobname = job_name AND j.username = current_user
                AND (j.database, j.nodeport) <> (current_database(), current_setting('port')::integer);
            new_job := cron.schedule(job_name, schedule, command);
        END IF;
        -- A job's name is unique only for each role.
        PERFORM cron.unschedule(j.jobid) FROM cron.job j
        WHERE j.jobname = job_name AND j.database = current_database() AND j.jobid IS DISTINCT FROM new_job;
        RETURN new_job;
    END IF;

    IF cron_database <> current_database() THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('pg_cron keeps its jobs in database "%s"', cron_database),
            HINT = 'Run this there, after CREATE EXTENSION pg_cron: ' || CASE WHEN schedule IS NULL
                THEN format('SELECT cron.unschedule(%L)', job_name || ' ' || current_database())
                ELSE format('SELECT cron.schedule_in_database(%L, %L, %L, %L)',
                            job_name || ' ' || current_database(), schedule, command, current_database()) END;
    ELSIF schedule IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'scheduling needs the extension pg_cron in this database',
            DETAIL = CASE WHEN cron_database IS NOT NULL THEN 'Run CREATE EXTENSION pg_cron.' ELSE format(
                'Install it (on Debian, postgresql-%s-cron), add pg_cron to shared_preload_libraries, '
                'set cron.database_name to %L, restart the server and run CREATE EXTENSION pg_cron.',
                current_setting('server_version_num')::integer / 10000, current_database()) END,
            HINT = format('"fairshare sync" refreshes by itself. Or put this line in a crontab: %s psql -qd %L -c %L',
                          schedule, current_database(), command);
    END IF;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION @extschema@.fairshare_schedule IS
    'Sets up, changes or (with NULL) ends the pg_cron job that calls fairshare_refresh(); returns its id';
