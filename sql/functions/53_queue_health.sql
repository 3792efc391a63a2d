CREATE OR REPLACE FUNCTION fairshare.health_of_queue(cluster text)
RETURNS TABLE (severity text, topic text, message text, hint text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH setting AS (
        SELECT lower(name) AS name, value FROM fairshare.settings_in_force($1)
    ), weighted AS (
        SELECT name FROM setting WHERE name LIKE 'priorityweight%' AND value ~ '[1-9]'
    ), queue AS (
        SELECT count(*) AS jobs, count(q.accrue_time) AS accruing, count(q.tres) AS sized,
               count(q.nice) AS niced, count(q.account) AS accounted
        FROM fairshare.queue q WHERE q.cluster = $1 AND fairshare.is_pending(q.state)
    ), lacking AS (
        SELECT nullif(concat_ws(', ',
            CASE WHEN accounted = 0 THEN 'Account' END, CASE WHEN accruing = 0 THEN 'AccrueTime' END,
            CASE WHEN niced = 0 THEN 'Nice' END, CASE WHEN sized = 0 THEN 'tres-alloc' END), '') AS fields
        FROM queue
    )
    SELECT f.severity, f.topic, f.message, f.hint
    FROM queue, lacking, LATERAL (VALUES
        (NOT EXISTS (SELECT FROM setting WHERE name = 'clustercpus'),
         CASE WHEN EXISTS (SELECT FROM weighted WHERE name = 'priorityweightjobsize') THEN 'warning' ELSE 'info' END, 'cluster size',
         'The cluster''s size is unknown, so the job size term of priority is measured against the largest partition, if any.',
         'Load the output of "scontrol -a -F show node", or a slurm.conf with its NodeName lines.'),
        (EXISTS (SELECT FROM weighted WHERE name = 'priorityweighttres') AND NOT EXISTS (
            SELECT FROM fairshare.partition p WHERE p.cluster = $1 AND p.total_tres IS NOT NULL), 'warning', 'partition size',
         'The partitions'' sizes are unknown, so the TRES terms of priority are 0.',
         'Load the output of "scontrol -a -o show partition".'),
        (NOT EXISTS (SELECT FROM fairshare.reported_priority r WHERE r.cluster = $1 AND r.site IS NOT NULL), 'info', 'site factor',
         'The jobs'' site factors are unknown and taken as 0, and a priority set with scontrol is not seen.',
         'Load the output of "sprio -l".'),
        (lacking.fields IS NOT NULL, 'warning', 'queue fields',
         format('No pending job has a value for %s, so priorities and limits may be off.', lacking.fields),
         'Give those fields to "squeue -O", as "fairshare sync" does.')
    ) f (applies, severity, topic, message, hint)
    WHERE f.applies AND queue.jobs > 0
$$;
COMMENT ON FUNCTION fairshare.health_of_queue IS 'The inputs of priority that are missing, if a queue is loaded';
