-- fairshare_start() at 30 moments of a loaded log, against the real starts of the jobs that waited then.
WITH moment AS (
    SELECT first + (last - first) * (i / 32.0) AS at
    FROM (SELECT min(submit_time) AS first, max(submit_time) AS last FROM fairshare.job) log, generate_series(2, 31) i
)
SELECT count(*), round(100 * avg((j.start_time BETWEEN s.earliest AND coalesce(s.latest, 'infinity'))::integer)),
    round(percentile_cont(0.5) WITHIN GROUP (ORDER BY abs(extract(epoch FROM s.expected_start - j.start_time)))::numeric / 3600, 1),
    round(percentile_cont(0.5) WITHIN GROUP (ORDER BY extract(epoch FROM j.start_time - at))::numeric / 3600, 1)
FROM moment, fairshare_start(as_of => at) s JOIN fairshare.job j USING (job_id)
WHERE j.start_time IS NOT NULL;
