CREATE OR REPLACE FUNCTION fairshare.count_runaways(cluster text) RETURNS bigint
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_count_runaways';
COMMENT ON FUNCTION fairshare.count_runaways IS 'How many open runs cannot still be running; raises any error in the tree or policy';

CREATE OR REPLACE FUNCTION fairshare.health_of_inputs(cluster text) RETURNS SETOF fairshare.health_row
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH setting AS (
        SELECT lower(name) AS name, value FROM fairshare.settings_in_force($1)
    ), known AS (
        SELECT c.*, fairshare.has_settings($1) AS has_settings,
            EXISTS (SELECT FROM setting WHERE name = 'prioritycalcperiod') AS has_period,
            (SELECT string_agg(o.change, '; ' ORDER BY o.change) FROM fairshare.override o WHERE o.cluster = $1) AS overrides
        FROM (SELECT) one LEFT JOIN fairshare.cluster c ON c.name = $1
    )
    SELECT $1, f.severity, f.topic, f.message, f.hint
    FROM known k, LATERAL (VALUES
        (k.associations IS NULL AND NOT EXISTS (SELECT FROM fairshare.association a WHERE a.cluster = $1), 'warning', 'tree',
         'No tree is loaded, so the accounts and users are those of the jobs, with one share each.',
         'Load the output of "sacctmgr -P show assoc".'),
        (NOT k.has_settings, 'warning', 'settings',
         format('No settings are loaded, so %s, a 7-day half-life and continuous decay are assumed.',
                CASE WHEN EXISTS (SELECT FROM setting) THEN 'the algorithm that sshare shows' ELSE 'Fair Tree' END),
         'Load the output of "scontrol show config", or slurm.conf.'),
        (k.has_settings AND NOT k.has_period, 'warning', 'settings',
         'The settings have no PriorityCalcPeriod, so continuous decay is assumed.',
         'Load the output of "scontrol show config", or slurm.conf.'),
        (k.has_period AND NOT EXISTS (SELECT FROM setting WHERE name = 'boot_time'), 'warning', 'controller start',
         'The controller''s start is unknown, so its calculations are counted from the epoch, and may be minutes off.',
         'Load the output of "scontrol show config".'),
        (EXISTS (SELECT FROM setting WHERE name = 'prioritytype' AND value ILIKE '%basic'), 'warning', 'priority type',
         'PriorityType is priority/basic: Slurm runs jobs in the order of their submission, and uses none of these figures.',
         'They show what PriorityType=priority/multifactor would give.'),
        (k.jobs IS NOT NULL AND EXISTS (SELECT FROM fairshare.job j WHERE j.cluster = $1), 'info', 'attached jobs',
         format('The jobs come from %s, so those in fairshare.job do not count.', k.jobs),
         'fairshare_attach() with NULL returns to the loaded jobs.'),
        (NOT EXISTS (SELECT FROM fairshare.partition p WHERE p.cluster = $1), 'info', 'partitions',
         'No partitions are loaded, so a run costs its recorded billing, or else its CPUs.',
         'Slurm records billing rounded down. Load the output of "scontrol -a -o show partition".'),
        (NOT EXISTS (SELECT FROM fairshare.qos q WHERE q.cluster = $1), 'info', 'qos',
         'No QOS are loaded, so a run''s usage factor is 1 unless its own row has one.',
         'Load the output of "sacctmgr -P show qos".'),
        (k.time_zone IS NULL, 'info', 'time zone',
         'The cluster has no time zone, so local times and a PriorityUsageResetPeriod are refused.',
         'Give --time-zone with a load, or set time_zone in fairshare.cluster.'),
        (k.overrides IS NOT NULL, 'info', 'override',
         format('Every answer includes a stored what-if: %s', k.overrides), 'See fairshare.override.'),
        (k.purged_before IS NOT NULL, 'info', 'purge',
         format('Runs that ended before %s have been replaced by balances.', k.purged_before),
         'Earlier times cannot be ranked, and a what-if cannot reprice those runs.')
    ) f (applies, severity, topic, message, hint)
    WHERE f.applies
$$;
COMMENT ON FUNCTION fairshare.health_of_inputs IS 'The defaults that are assumed for missing input';

CREATE OR REPLACE FUNCTION fairshare.health_of_data(cluster text) RETURNS SETOF fairshare.health_row
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_attached constant boolean := EXISTS (SELECT FROM fairshare.cluster c WHERE c.name = $1 AND c.jobs IS NOT NULL);
    -- An attached table shows its age only by its last job, and a quiet night is no fault.
    patience constant interval := CASE WHEN is_attached THEN '1 day' ELSE '2 hours' END;
    stored_as_of constant timestamptz := as_of FROM fairshare.stored_standing s WHERE s.cluster = $1 ORDER BY s.account LIMIT 1;
    runaways bigint;
    reach timestamptz;
    error_hint text;
BEGIN
    runaways := fairshare.count_runaways($1);
    reach := fairshare.data_through($1);
    RETURN QUERY
    SELECT $1, f.severity, f.topic, f.message, f.hint
    FROM (VALUES
        (reach IS NULL, 'warning', 'jobs',
         'No job has been loaded or has ended.',
         'Run "fairshare sync", or load the output of "sacct -a -X -D -P".'),
        (reach < now() - patience, 'warning', 'stale data',
         format('The data is stale: the jobs reach only to %s, %s ago. Usage seems to fall because later jobs are missing.',
                reach, fairshare.rounded_age(now() - reach)),
         CASE WHEN is_attached THEN 'Check what fills the attached table.' ELSE 'Check that "fairshare sync" still runs.' END),
        (runaways > 0, 'warning', 'runaway jobs',
         format('%s cannot still be running, and %s charged no further than the time limit.',
                fairshare.count_of(runaways, 'open run'),
                CASE runaways WHEN 1 THEN 'is' ELSE 'are' END),
         'See fairshare.audit_runaway, and "sacctmgr show runawayjobs".'),
        (stored_as_of IS NULL, 'info', 'standing',
         'fairshare.standing has never been refreshed, so each query of it ranks the cluster anew.',
         'Call fairshare_refresh() or fairshare_schedule().'),
        (stored_as_of < now() - interval '2 hours', 'warning', 'standing',
         format('fairshare.standing is stale: it is as of %s, %s ago.', stored_as_of, fairshare.rounded_age(now() - stored_as_of)),
         'Call fairshare_refresh() or fairshare_schedule().')
    ) f (applies, severity, topic, message, hint)
    WHERE f.applies;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS error_hint = PG_EXCEPTION_HINT;
    RETURN QUERY VALUES ($1, 'error', 'ranking', 'The cluster cannot be ranked: ' || SQLERRM, nullif(error_hint, ''));
END
$$;
COMMENT ON FUNCTION fairshare.health_of_data IS 'Whether the cluster can be ranked, and how fresh its jobs and its standing are';

CREATE OR REPLACE FUNCTION fairshare.health_of_schedule() RETURNS SETOF fairshare.health_row
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron') THEN
        RETURN QUERY
        SELECT NULL::text, 'error', 'schedule', 'The last scheduled refresh failed: ' || r.return_message,
            'pg_cron must be let in by pg_hba.conf, unless cron.use_background_workers is on. See cron.job_run_details.'
        FROM cron.job j, LATERAL (SELECT * FROM cron.job_run_details d WHERE d.jobid = j.jobid AND d.end_time IS NOT NULL
                                  ORDER BY d.runid DESC LIMIT 1) r
        WHERE j.jobname = 'fairshare_refresh' AND j.database = current_database() AND r.status = 'failed';
        RETURN QUERY
        SELECT NULL::text, 'warning', 'schedule', format('The schedule was made for database "%s" at port %s.', j.database, j.nodeport),
            'It may refresh another server. Call fairshare_schedule() again.'
        FROM cron.job j
        WHERE j.jobname = 'fairshare_refresh' AND (j.database, j.nodeport) <> (current_database(), current_setting('port')::integer);
    END IF;
EXCEPTION WHEN insufficient_privilege THEN
    -- Then the owner has not scheduled anything.
    RETURN;
END
$$;
COMMENT ON FUNCTION fairshare.health_of_schedule IS 'Whether pg_cron''s last refresh failed, or its job has come from elsewhere';

CREATE OR REPLACE FUNCTION fairshare.health_of_cluster(cluster text) RETURNS SETOF fairshare.health_row
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    of_data constant fairshare.health_row[] := ARRAY(SELECT h FROM fairshare.health_of_data(cluster) h);
BEGIN
    RETURN QUERY SELECT * FROM unnest(of_data);
    BEGIN
        RETURN QUERY SELECT * FROM fairshare.health_of_inputs(cluster)
            UNION ALL SELECT health_of_cluster.cluster, h.* FROM fairshare.health_of_queue(cluster) h
            UNION ALL SELECT * FROM fairshare.health_of_nodes(cluster);
    EXCEPTION WHEN OTHERS THEN
        -- These checks read the policy too. If it cannot be read, that is the finding, and it has been made.
        IF NOT EXISTS (SELECT FROM unnest(of_data) h WHERE h.topic = 'ranking') THEN
            RAISE;
        END IF;
    END;
END
$$;
COMMENT ON FUNCTION fairshare.health_of_cluster IS 'The findings on one cluster''s inputs, data, queue and nodes';

CREATE OR REPLACE FUNCTION fairshare.health_rows() RETURNS SETOF fairshare.health_row
LANGUAGE sql STABLE SECURITY DEFINER ROWS 10 SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    SELECT * FROM (
        SELECT h.* FROM fairshare.known_cluster k, fairshare.health_of_cluster(k.name) h
        UNION ALL
        SELECT * FROM fairshare.health_of_schedule()
        UNION ALL
        SELECT f.cluster, 'error', 'refresh', format('The refresh at %s failed: %s', f.failed_at, f.message), f.hint
        FROM fairshare.refresh_failure f
        UNION ALL
        SELECT l.cluster, 'warning', 'rejected lines',
            format('%s rejected in the last 7 days, most recently by load %s.',
                   CASE sum(l.rejected) WHEN 1 THEN '1 line was' ELSE sum(l.rejected) || ' lines were' END, max(l.id)),
            'Their usage may be missing. See fairshare.load_problem.'
        FROM fairshare.load l WHERE l.rejected > 0 AND l.loaded_at > now() - interval '7 days' GROUP BY l.cluster
    ) h
    ORDER BY array_position(ARRAY['error', 'warning', 'info'], h.severity), h.cluster, h.topic
$$;
COMMENT ON FUNCTION fairshare.health_rows IS 'The rows of fairshare.health, gravest first';

CREATE OR REPLACE VIEW fairshare.health AS SELECT * FROM fairshare.health_rows();
COMMENT ON VIEW fairshare.health IS 'What is broken, stale or assumed';
COMMENT ON COLUMN fairshare.health.cluster IS 'The cluster; NULL if all are concerned';
COMMENT ON COLUMN fairshare.health.severity IS 'error, warning or info';
COMMENT ON COLUMN fairshare.health.topic IS 'A fixed name for the kind of finding';
COMMENT ON COLUMN fairshare.health.message IS 'What was found';
COMMENT ON COLUMN fairshare.health.hint IS 'What to do about it';
