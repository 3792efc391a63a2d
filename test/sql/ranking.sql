-- The examples of docs/ranking.md
BEGIN;
SET timezone = 'UTC';
SET datestyle = 'ISO';
\set ON_ERROR_ROLLBACK on
\set recording campus
\i test/recording.sql

SELECT user_name, raw_shares, floor(raw_usage) AS raw_usage, rank, round(fairshare::numeric, 6) AS fairshare
FROM fairshare_rank('2026-10-29 07:12:43Z')
WHERE account = 'depta_lab0' AND user_name IS NOT NULL;

SELECT user_name, now.rank, flat.rank AS flat_rank
FROM fairshare_rank('2026-10-29 07:12:43Z') now
JOIN fairshare_rank('2026-10-29 07:12:43Z', what_if => 'Account=* Fairshare=parent') flat
     USING (association_key, account, user_name)
WHERE account = 'depta_lab0' AND user_name IS NOT NULL;

SELECT j.job_id, user_name, r.rank
FROM fairshare.job j
JOIN fairshare_rank('2026-10-29 07:12:43Z') r USING (cluster, account, user_name)
WHERE j.state = 'PENDING'
ORDER BY r.rank, j.job_id LIMIT 3;

SELECT j.job_id, j.alloc_tres, r.rank_at_submit, r.rank_at_start
FROM fairshare_job_rank(user_name => 'u01') r
JOIN fairshare.job j USING (cluster, job_id, submit_time)
ORDER BY submit_time LIMIT 3;

ROLLBACK;
