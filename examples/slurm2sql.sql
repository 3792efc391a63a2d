-- Ranks the table "slurm" of slurm2sql, copied from SQLite with its column names in lower case.
-- It holds steps beside the jobs, Unix seconds, and time limits in seconds. It has no QOS.
CREATE VIEW slurm2sql_runs AS
SELECT s.jobid AS job_id, s.account, s.user AS user_name, s.partition,
    s.submit::bigint AS submit_time, s.start::bigint AS start_time, s.end::bigint AS end_time,
    make_interval(secs => s.timelimit) AS time_limit,
    coalesce(nullif(s.alloctres, ''), 'cpu=' || s.ncpus) AS alloc_tres
FROM slurm s
WHERE s.jobstep IS NULL;

SELECT fairshare_attach(:'cluster', 'slurm2sql_runs');
