-- Ranks Open XDMoD's table mod_shredder.shredded_job_slurm, copied or as a foreign table.
-- It holds every cluster's jobs once they have ended, Unix seconds, and time limits in seconds.
CREATE OR REPLACE VIEW xdmod_runs AS
SELECT cluster_name AS cluster, concat_ws('_', job_id, nullif(job_array_index, -1)) AS job_id,
    account_name AS account, user_name, partition_name AS partition, qos_name AS qos,
    submit_time, start_time, end_time, make_interval(secs => timelimit) AS time_limit,
    coalesce(nullif(alloc_tres, ''), 'cpu=' || ncpus) AS alloc_tres
FROM shredded_job_slurm;

SELECT fairshare_attach(:'cluster', 'xdmod_runs');
