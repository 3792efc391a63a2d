CREATE OR REPLACE FUNCTION fairshare.extend_daily(as_of timestamptz, cluster text) RETURNS bigint
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'fairshare_extend_daily';
COMMENT ON FUNCTION fairshare.extend_daily IS 'Stores the days of fairshare.daily that are new or have changed, and returns their number';

CREATE OR REPLACE FUNCTION fairshare.prune_daily() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    gone text;
BEGIN
    FOR gone IN SELECT cluster FROM fairshare.daily_day EXCEPT SELECT name FROM fairshare.known_cluster LOOP
        DELETE FROM fairshare.daily_day WHERE cluster = gone;
        DELETE FROM fairshare.daily_association WHERE cluster = gone;
    END LOOP;
END
$$;
COMMENT ON FUNCTION fairshare.prune_daily IS 'Removes the stored days of clusters that no longer exist';

CREATE OR REPLACE FUNCTION fairshare.daily_rows(cluster text) RETURNS SETOF fairshare.daily_row
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_daily_rows';
COMMENT ON FUNCTION fairshare.daily_rows IS 'The rows of fairshare.daily, computed now; for a cluster that no refresh has stored';

CREATE OR REPLACE VIEW fairshare.daily_cell WITH (security_barrier) AS
SELECT b.cluster, b.day, a.account, a.user_name, a.partition, b.raw_usage[a.place],
    nullif(b.level_fs[a.place], 'NaN') AS level_fs, nullif(b.fairshare[a.place], 'NaN') AS fairshare,
    nullif(b.rank[a.place], 0) AS rank,
    coalesce(b.billing_hours[pg_catalog.array_position(b.ran, a.place)], 0) AS billing_hours,
    nullif(coalesce(b.cpu_hours[pg_catalog.array_position(b.ran, a.place)], 0), 'NaN') AS cpu_hours,
    nullif(coalesce(b.gpu_hours[pg_catalog.array_position(b.ran, a.place)], 0), 'NaN') AS gpu_hours,
    a.association_key
FROM fairshare.visible_daily_association a JOIN fairshare.daily_block b ON b.cluster = a.cluster AND b.block = a.block
WHERE b.rank[a.place] >= 0;
COMMENT ON VIEW fairshare.daily_cell IS 'Behind fairshare.daily: the stored rows that the caller may see';
COMMENT ON COLUMN fairshare.daily_cell.fairshare IS 'NULL under Fair Tree, where it follows from the rank';

-- The days are chosen outside the barrier, which would not let "day > now() - interval '1 week'" pass.
-- ORDER BY sorts nothing here; it keeps the subquery lateral, yet open to filters.
CREATE OR REPLACE VIEW fairshare.daily AS
SELECT cluster, day, account, user_name, partition, as_of, raw_usage,
    CASE WHEN total_usage > 0 THEN raw_usage / total_usage ELSE 0 END AS norm_usage,
    level_fs, fairshare, rank, user_count, billing_hours, cpu_hours, gpu_hours, association_key
FROM (
    SELECT d.cluster, d.day, c.account, c.user_name, c.partition, d.as_of, c.raw_usage, d.total_usage, c.level_fs,
        coalesce(c.fairshare, fairshare.fair_tree_factor(c.rank, d.user_count)) AS fairshare,
        c.rank, d.user_count, c.billing_hours, c.cpu_hours, c.gpu_hours, c.association_key
    FROM fairshare.daily_day d,
        LATERAL (SELECT * FROM fairshare.daily_cell c WHERE c.cluster = d.cluster AND c.day = d.day ORDER BY c.day) c
    UNION ALL
    SELECT c.name, r.day, r.account, r.user_name, r.partition, r.as_of, r.raw_usage, r.total_usage, r.level_fs, r.fairshare,
        r.rank, r.user_count, r.billing_hours, r.cpu_hours, r.gpu_hours, r.association_key
    FROM (SELECT k.name FROM fairshare.clusters() k
          WHERE NOT EXISTS (SELECT FROM fairshare.daily_day d WHERE d.cluster = k.name OFFSET 0)
              AND NOT EXISTS (SELECT FROM fairshare.refresh_failure f WHERE f.cluster = k.name) OFFSET 0) c,
        fairshare.daily_rows(c.name) r
) days;

COMMENT ON VIEW fairshare.daily IS 'Each association''s standing at the end of each day, and its usage during that day';
COMMENT ON COLUMN fairshare.daily.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.daily.day IS 'In the cluster''s time zone, or else UTC';
COMMENT ON COLUMN fairshare.daily.account IS 'The account, or the user''s account';
COMMENT ON COLUMN fairshare.daily.user_name IS 'NULL for an account, whose figures include all below it';
COMMENT ON COLUMN fairshare.daily.partition IS 'NULL unless the association has one';
COMMENT ON COLUMN fairshare.daily.as_of IS 'The time of the standing: the day''s last second, or the last refresh';
COMMENT ON COLUMN fairshare.daily.raw_usage IS 'RawUsage: decayed billing-seconds';
COMMENT ON COLUMN fairshare.daily.norm_usage IS 'Its part of the whole cluster''s RawUsage';
COMMENT ON COLUMN fairshare.daily.level_fs IS 'Level FS, to six digits; NULL where it is infinite or there is none';
COMMENT ON COLUMN fairshare.daily.fairshare IS 'The fair-share factor';
COMMENT ON COLUMN fairshare.daily.rank IS '1 goes first; NULL for an account';
COMMENT ON COLUMN fairshare.daily.user_count IS 'The number of user associations that day';
COMMENT ON COLUMN fairshare.daily.billing_hours IS 'Charged during the day, with usage factors and without decay';
COMMENT ON COLUMN fairshare.daily.cpu_hours IS 'CPU-hours held during the day; NULL if the runs have only a billing rate';
COMMENT ON COLUMN fairshare.daily.gpu_hours IS 'GPU-hours held during the day; NULL if the runs have only a billing rate';
COMMENT ON COLUMN fairshare.daily.association_key IS 'As in fairshare.tree; with day, the key of this view';
