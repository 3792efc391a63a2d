-- Loaded and attached runs as one relation, and what each of them cost.

-- The planner expects hundreds of rows of fairshare.known_cluster, and would compile any query that
-- does work for each. That takes seconds.
CREATE OR REPLACE FUNCTION fairshare.clusters() RETURNS SETOF fairshare.known_cluster
LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 1 AS 'MODULE_PATHNAME', 'fairshare_clusters';
COMMENT ON FUNCTION fairshare.clusters IS 'The names of all clusters';

CREATE OR REPLACE VIEW fairshare.run AS
SELECT j.cluster, j.job_id, j.account, j.user_name, j.partition, j.qos, j.submit_time, j.start_time, j.end_time,
    j.last_seen, j.lost, j.suspended, j.time_limit, j.alloc_tres, j.total_cpu, j.max_rss,
    NULL::float8 AS billing, NULL::float8 AS usage_factor, j.state,
    j.cluster || '/' || j.raw_job_id COLLATE "default" || '/' || pg_catalog.date_part('epoch', j.submit_time) AS run_key, j.tasks
FROM fairshare.visible_job j
-- CASE hides the test from the planner, which would expect it to leave no row of a single cluster.
WHERE CASE WHEN j.cluster <> ALL (ARRAY(SELECT c.name FROM fairshare.cluster c WHERE c.jobs IS NOT NULL)) THEN true END
UNION ALL
SELECT a.*, NULL FROM fairshare.attached_run a;

COMMENT ON VIEW fairshare.run IS 'The runs that count: those of a cluster''s attached table, or else its loaded ones';
COMMENT ON COLUMN fairshare.run.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.run.job_id IS 'As sacct prints it';
COMMENT ON COLUMN fairshare.run.account IS 'The job''s account';
COMMENT ON COLUMN fairshare.run.user_name IS 'The job''s user';
COMMENT ON COLUMN fairshare.run.partition IS 'The job''s partition';
COMMENT ON COLUMN fairshare.run.qos IS 'The job''s QOS';
COMMENT ON COLUMN fairshare.run.submit_time IS 'When it was submitted';
COMMENT ON COLUMN fairshare.run.start_time IS 'NULL if it never started';
COMMENT ON COLUMN fairshare.run.end_time IS 'NULL while it is open';
COMMENT ON COLUMN fairshare.run.last_seen IS 'When an open run was last seen running';
COMMENT ON COLUMN fairshare.run.lost IS 'The run is open, but the controller no longer knows it';
COMMENT ON COLUMN fairshare.run.suspended IS 'How long it was suspended';
COMMENT ON COLUMN fairshare.run.time_limit IS 'NULL if the job has no limit of its own';
COMMENT ON COLUMN fairshare.run.alloc_tres IS 'AllocTRES';
COMMENT ON COLUMN fairshare.run.total_cpu IS 'TotalCPU';
COMMENT ON COLUMN fairshare.run.max_rss IS 'The highest MaxRSS of its steps, in bytes';
COMMENT ON COLUMN fairshare.run.tasks IS 'The highest NTasks of its steps; NULL for an attached run';
COMMENT ON COLUMN fairshare.run.billing IS 'The rate, where an attached table gives it';
COMMENT ON COLUMN fairshare.run.usage_factor IS 'The usage factor, where an attached table gives it';
COMMENT ON COLUMN fairshare.run.state IS 'State; NULL where an attached table has no column state';
COMMENT ON COLUMN fairshare.run.run_key IS 'A stable key; NULL where an attached table has no job_id';

CREATE OR REPLACE FUNCTION fairshare.charge_of(cluster text, account text, user_name text, partition text, qos text,
    alloc_tres text, billing float8, usage_factor float8, start_time timestamptz, end_time timestamptz,
    time_limit interval, job_id text, last_seen timestamptz, suspended interval, lost boolean)
RETURNS fairshare.charge
LANGUAGE c STABLE PARALLEL RESTRICTED COST 100 AS 'MODULE_PATHNAME', 'fairshare_charge_of';
COMMENT ON FUNCTION fairshare.charge_of IS 'Prices one run under its cluster''s policy, and finds its association in today''s tree';

CREATE OR REPLACE VIEW fairshare.visible_run AS SELECT * FROM fairshare.run;
COMMENT ON VIEW fairshare.visible_run IS 'Behind fairshare.job_charge: the runs that the caller may see';

CREATE OR REPLACE VIEW fairshare.job_charge AS
SELECT r.cluster, r.job_id, r.account, r.user_name, r.partition, r.qos, r.state,
    r.submit_time, r.start_time, r.end_time,
    pg_catalog.date_part('epoch', r.start_time - r.submit_time) / 3600 AS wait_hours, (c).hours,
    (c).cpus, (c).gpus, (c).rate, (c).usage_factor, (c).charged, (c).billing_hours,
    (c).cpus * (c).hours AS cpu_hours, (c).gpus * (c).hours AS gpu_hours, (c).association_key, r.run_key
FROM fairshare.visible_run r,
    -- OFFSET makes it one call for each run. In FROM, the function would also fill a tuplestore for each.
    LATERAL (SELECT fairshare.charge_of(r.cluster, r.account, r.user_name, r.partition, r.qos, r.alloc_tres, r.billing, r.usage_factor,
        r.start_time, r.end_time, r.time_limit, r.job_id, r.last_seen, r.suspended, r.lost) OFFSET 0) priced (c);

COMMENT ON VIEW fairshare.job_charge IS 'Each run, with its association and what it cost. Filter on user_name or end_time. For the totals of a period, see fairshare.monthly';
COMMENT ON COLUMN fairshare.job_charge.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.job_charge.job_id IS 'As sacct prints it';
COMMENT ON COLUMN fairshare.job_charge.account IS 'The job''s account';
COMMENT ON COLUMN fairshare.job_charge.user_name IS 'The job''s user';
COMMENT ON COLUMN fairshare.job_charge.partition IS 'The job''s partition';
COMMENT ON COLUMN fairshare.job_charge.qos IS 'The job''s QOS';
COMMENT ON COLUMN fairshare.job_charge.state IS 'State; NULL where an attached table has no column state';
COMMENT ON COLUMN fairshare.job_charge.submit_time IS 'When it was submitted';
COMMENT ON COLUMN fairshare.job_charge.start_time IS 'NULL if it never started';
COMMENT ON COLUMN fairshare.job_charge.end_time IS 'NULL while it is open';
COMMENT ON COLUMN fairshare.job_charge.wait_hours IS 'From submission to start';
COMMENT ON COLUMN fairshare.job_charge.hours IS 'From its start to its end, or as far as it is known to have run';
COMMENT ON COLUMN fairshare.job_charge.cpus IS 'Allocated CPUs; NULL unless AllocTRES has them';
COMMENT ON COLUMN fairshare.job_charge.gpus IS 'Allocated GPUs; NULL unless AllocTRES has CPUs or GPUs';
COMMENT ON COLUMN fairshare.job_charge.rate IS 'Its billing rate when it started, without the usage factor';
COMMENT ON COLUMN fairshare.job_charge.usage_factor IS 'The UsageFactor of its QOS when it started';
COMMENT ON COLUMN fairshare.job_charge.charged IS 'The billing-seconds that Slurm has charged, before any decay or reset; without limits it misses the last minutes';
COMMENT ON COLUMN fairshare.job_charge.billing_hours IS 'Rate times usage factor times hours, following any change of price while it ran';
COMMENT ON COLUMN fairshare.job_charge.cpu_hours IS 'CPUs times hours';
COMMENT ON COLUMN fairshare.job_charge.gpu_hours IS 'GPUs times hours';
COMMENT ON COLUMN fairshare.job_charge.association_key IS 'The association in today''s tree that bears the charge';
COMMENT ON COLUMN fairshare.job_charge.run_key IS 'A stable key; NULL where an attached table has no job_id';
