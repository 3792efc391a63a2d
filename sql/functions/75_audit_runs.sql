-- Audits of runs. Each reads only the open ones, or those of the last 30 days.

CREATE OR REPLACE VIEW fairshare.audit_runaway AS
SELECT r.cluster, r.job_id, r.user_name, r.account, r.partition, r.start_time, c.charged_until,
    CASE WHEN r.lost THEN 'the controller no longer knows it'
         WHEN c.deadline IS NOT NULL THEN 'it is past its time limit'
         ELSE 'it has no time limit, and has been open for 90 days' END AS reason,
    c.rate * c.usage_factor * pg_catalog.date_part('epoch', c.charged_until - pg_catalog.date_trunc('second', r.start_time)) AS charged,
    c.rate * c.usage_factor * pg_catalog.date_part('epoch', now() - c.charged_until) AS usage_at_stake,
    c.association_key, r.run_key
FROM fairshare.run r,
    fairshare.charge_of(r.cluster, r.account, r.user_name, r.partition, r.qos, r.alloc_tres, r.billing, r.usage_factor,
        r.start_time, r.end_time, r.time_limit, r.job_id, r.last_seen, r.suspended, r.lost) c
-- Naming the clusters lets the index on (cluster, end_time) find the open runs.
WHERE r.cluster = ANY (ARRAY(SELECT k.name FROM fairshare.clusters() k))
    AND r.end_time IS NULL AND r.start_time IS NOT NULL AND c.runaway;

COMMENT ON VIEW fairshare.audit_runaway IS 'Open runs that cannot still be running';
COMMENT ON COLUMN fairshare.audit_runaway.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.audit_runaway.job_id IS 'As sacct prints it';
COMMENT ON COLUMN fairshare.audit_runaway.user_name IS 'The job''s user';
COMMENT ON COLUMN fairshare.audit_runaway.account IS 'The job''s account';
COMMENT ON COLUMN fairshare.audit_runaway.partition IS 'The job''s partition';
COMMENT ON COLUMN fairshare.audit_runaway.start_time IS 'When it started';
COMMENT ON COLUMN fairshare.audit_runaway.charged_until IS 'Where its charge stops';
COMMENT ON COLUMN fairshare.audit_runaway.reason IS 'Why it cannot still be running';
COMMENT ON COLUMN fairshare.audit_runaway.charged IS 'The billing-seconds that it is charged, before decay';
COMMENT ON COLUMN fairshare.audit_runaway.usage_at_stake IS 'The further billing-seconds that it would be charged, were it believed to be running now';
COMMENT ON COLUMN fairshare.audit_runaway.association_key IS 'The association that bears the charge';
COMMENT ON COLUMN fairshare.audit_runaway.run_key IS 'As in fairshare.job_charge';

-- sacct -X prints 0 for both measures, so 0 is unknown. MaxRSS is the peak of one task: it tells the whole only where
-- each node has one task, and else an upper bound. Without NTasks, each CPU may have had a task.
-- This is a function so that it is never compiled, which takes longer than it runs.
CREATE OR REPLACE FUNCTION fairshare.measured_use(cluster_name text, until timestamptz)
RETURNS TABLE (user_name text, runs bigint, cpu_held float8, cpu_used float8, memory_held float8, memory_used float8,
    memory_surely_unused float8)
LANGUAGE sql STABLE STRICT PARALLEL RESTRICTED SET jit = off
BEGIN ATOMIC
    SELECT m.user_name, count(*),
        sum(m.cpus * m.hours), sum(least(m.cpu_hours, m.cpus * m.hours)) FILTER (WHERE m.cpus IS NOT NULL),
        sum(m.memory * m.hours) FILTER (WHERE m.most_tasks BETWEEN 1 AND m.nodes),
        sum(least(m.peak * m.most_tasks, m.memory) * m.hours) FILTER (WHERE m.most_tasks BETWEEN 1 AND m.nodes AND m.memory IS NOT NULL),
        sum((m.memory - least(m.peak * m.most_tasks, m.memory)) * m.hours) FILTER (WHERE m.most_tasks > 0)
    FROM (
        SELECT r.user_name,
            greatest(pg_catalog.date_part('epoch', r.end_time - r.start_time - coalesce(r.suspended, '0')), 0) / 3600 AS hours,
            CASE WHEN r.total_cpu > '0' THEN nullif(@extschema@.fairshare_tres(r.alloc_tres, 'cpu'), 0) END AS cpus,
            pg_catalog.date_part('epoch', r.total_cpu) / 3600 AS cpu_hours,
            CASE WHEN r.max_rss > 0 THEN nullif(@extschema@.fairshare_tres(r.alloc_tres, 'mem'), 0) / 1024 END AS memory,
            r.max_rss::float8 / (1 << 30) AS peak, greatest(@extschema@.fairshare_tres(r.alloc_tres, 'node'), 1) AS nodes,
            coalesce(r.tasks, @extschema@.fairshare_tres(r.alloc_tres, 'cpu')) AS most_tasks
        FROM fairshare.run r
        WHERE r.cluster = cluster_name AND r.end_time > until - interval '720 hours' AND r.end_time <= until
            AND r.start_time < r.end_time AND (r.total_cpu > '0' OR r.max_rss > 0)
        OFFSET 0 -- so that each count is parsed once
    ) m
    WHERE m.cpus IS NOT NULL OR m.memory IS NOT NULL
    GROUP BY m.user_name;
END;
COMMENT ON FUNCTION fairshare.measured_use IS 'The CPU-hours and GiB-hours that each user''s measured runs held and used in 30 days';

CREATE OR REPLACE VIEW fairshare.audit_waste AS
SELECT c.name AS cluster, u.user_name, u.runs,
    u.cpu_held AS cpu_hours_held, u.cpu_held - u.cpu_used AS cpu_hours_wasted,
    1 - u.cpu_used / nullif(u.cpu_held, 0) AS cpu_waste,
    u.memory_held AS memory_gib_hours_held, u.memory_held - u.memory_used AS memory_gib_hours_wasted,
    1 - u.memory_used / nullif(u.memory_held, 0) AS memory_waste, u.memory_surely_unused AS memory_gib_hours_wasted_at_least
FROM fairshare.clusters() c, fairshare.run_span(c.name) span, fairshare.measured_use(c.name, span.last_end) u;

COMMENT ON VIEW fairshare.audit_waste IS 'CPU time and memory that each user held but did not use, in the last 30 days of data';
COMMENT ON COLUMN fairshare.audit_waste.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.audit_waste.user_name IS 'The user';
COMMENT ON COLUMN fairshare.audit_waste.runs IS 'Their finished runs that have TotalCPU or MaxRSS';
COMMENT ON COLUMN fairshare.audit_waste.cpu_hours_held IS 'By the runs that have TotalCPU; NULL if none has';
COMMENT ON COLUMN fairshare.audit_waste.cpu_hours_wasted IS 'Those hours less TotalCPU';
COMMENT ON COLUMN fairshare.audit_waste.cpu_waste IS 'The wasted part, from 0 to 1';
COMMENT ON COLUMN fairshare.audit_waste.memory_gib_hours_held IS 'By the runs that have MaxRSS and one task on each node; NULL if there is none';
COMMENT ON COLUMN fairshare.audit_waste.memory_gib_hours_wasted IS 'What lay above MaxRSS in those runs';
COMMENT ON COLUMN fairshare.audit_waste.memory_waste IS 'The wasted part, from 0 to 1';
COMMENT ON COLUMN fairshare.audit_waste.memory_gib_hours_wasted_at_least IS 'Over all runs with MaxRSS, even if each of their tasks was of that size';
