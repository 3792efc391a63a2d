-- The ranks of fairshare_job_rank() that are not those of fairshare_rank() at the same time, among at most "most".
CREATE FUNCTION pg_temp.job_rank_differences(since timestamptz DEFAULT NULL, what_if text DEFAULT NULL, jobs regclass DEFAULT NULL,
    most int DEFAULT NULL)
RETURNS TABLE (job_id text, user_name text, at timestamptz, rank int, true_rank int, fairshare float8, true_fairshare float8)
LANGUAGE sql AS $$
    WITH moment AS (
        SELECT j.job_id, j.account, j.user_name, j.partition, m.*
        FROM fairshare_job_rank($1, what_if => $2, jobs => $3) j,
             LATERAL (VALUES (submit_time, rank_at_submit, fairshare_at_submit), (start_time, rank_at_start, fairshare_at_start)) m (at, rank, fairshare)
        WHERE m.at IS NOT NULL
        ORDER BY md5(j.job_id || m.at) LIMIT most)
    SELECT m.job_id, m.user_name, m.at, m.rank, r.rank, m.fairshare, r.fairshare
    FROM moment m LEFT JOIN LATERAL (
        SELECT * FROM fairshare_rank(m.at, what_if => $2, jobs => $3) r
        WHERE (r.account, r.user_name) = (m.account, m.user_name) AND coalesce(r.partition = m.partition, r.partition IS NULL)
        ORDER BY r.partition NULLS LAST LIMIT 1) r ON true
    WHERE m.rank IS DISTINCT FROM r.rank OR abs(m.fairshare - r.fairshare) > 1e-9 * r.fairshare
$$;
