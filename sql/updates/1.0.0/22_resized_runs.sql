CREATE INDEX job_resized ON fairshare.job (cluster) WHERE state = 'RESIZING';

-- On Slurm 22.05 the run after a resize keeps the job's first Start, which 1.0.0 stored as it came.
-- The trigger would call our C. The packed copy is empty by now, and the finishing step restores the trigger.
DROP TRIGGER pack_updates ON fairshare.job;
UPDATE fairshare.job SET start_time = submit_time
WHERE start_time < submit_time AND submit_time <= greatest(end_time, last_seen);
