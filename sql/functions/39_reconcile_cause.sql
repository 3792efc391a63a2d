-- The likely cause of each difference from sshare. Slurm never rebuilds usage from its job
-- database, so these are inferences from the direction and extent of a difference.

CREATE OR REPLACE FUNCTION fairshare.price_runs(as_of timestamptz, cluster text, partitions text[], alloc_tres text[])
RETURNS TABLE (rate float8, is_recorded_rate boolean, has_partition boolean)
AS 'MODULE_PATHNAME', 'fairshare_price_runs' LANGUAGE C STABLE STRICT;
COMMENT ON FUNCTION fairshare.price_runs IS 'The rate of each run under the policy of that time, whether that is its billing= for want of fitting weights, and whether its partition is known';

CREATE OR REPLACE FUNCTION fairshare.sample_runs(cluster text, account text, user_name text) RETURNS TABLE (partition text, alloc_tres text)
LANGUAGE sql STABLE SET enable_seqscan = off SET jit = off AS $$
    SELECT DISTINCT s.partition, s.alloc_tres
    -- Asked by user alone, the index on users is taken even before there are statistics.
    FROM (SELECT * FROM fairshare.job r WHERE r.user_name = $3 LIMIT 100) s
    WHERE s.cluster = $1 AND s.account = $2 AND s.alloc_tres <> ''
$$;
COMMENT ON FUNCTION fairshare.sample_runs IS 'The partitions and sizes of some of a user''s runs';

CREATE OR REPLACE FUNCTION fairshare.describe_cause(cause text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN CASE cause
    WHEN 'history too short' THEN 'Slurm has more usage than the loaded jobs give. It probably counts older or purged jobs. Load them, or run "fairshare adopt".'
    WHEN 'jobs out of date' THEN 'The loaded jobs end before the sshare was taken. Load newer ones, or run "fairshare sync".'
    WHEN 'manual reset' THEN 'Slurm has less usage than the jobs give. It was probably cleared, with "sacctmgr ... set RawUsage=0" or by a controller that lost its state. Record that with fairshare_reset_usage(), or run "fairshare adopt".'
    WHEN 'added again' THEN 'Slurm has less usage for this association, but not for its account. It was probably deleted and added again, or added for a partition, where no loaded tree shows that. Run "fairshare adopt": a reset would make the account wrong.'
    WHEN 'other weights' THEN 'Slurm probably charged these jobs with other billing weights, usage factors or decay than are loaded. Load the partitions, QOS and settings of that time, or run "fairshare adopt".'
    WHEN 'runaway job' THEN 'A run is still open in the accounting database, so its true end is unknown. See fairshare.audit_runaway and "sacctmgr show runawayjobs", then run "fairshare adopt".'
    WHEN 'no settings' THEN 'No settings are loaded, so the default half-life and algorithm are assumed. Load the output of "scontrol show config".'
    WHEN 'other tree' THEN 'The loaded tree had other associations or shares than Slurm''s. Load the output of "sacctmgr show assoc" from the time of the sshare.'
    WHEN 'no tree' THEN 'No tree is loaded, and this sshare does not give one: rows or their indentation are missing. Load the output of "sshare -a -l -m -P" or of "sacctmgr show assoc".'
    WHEN 'other algorithm' THEN 'The sshare was not made by the algorithm that the loaded PriorityFlags select. Load the output of "scontrol show config".'
    WHEN 'rows below' THEN 'The account''s usage differs by as much as that of its users and accounts.'
    WHEN 'other rows' THEN 'The usage agrees, but a factor also depends on the usage and shares of others, which do not.'
    WHEN 'unexplained' THEN 'Usage and shares agree, but the factor does not. Compare PriorityFlags and FairShareDampeningFactor with Slurm''s.'
    WHEN 'not yet recalculated' THEN 'Something changed since Slurm''s last calculation, and sshare''s factors do not show it yet.'
    WHEN 'lag' THEN 'Under the classic and depth-oblivious algorithms, sshare''s factors are up to one calculation behind its usage.'
    WHEN 'near tie' THEN 'Siblings have so nearly the same Level FS that usage within the tolerance decides their order.'
END;
COMMENT ON FUNCTION fairshare.describe_cause(text) IS 'What a cause in fairshare.audit_reconcile means, and what to do';

CREATE OR REPLACE FUNCTION fairshare.reconcile(cluster text, as_of timestamptz)
RETURNS TABLE (line integer, account text, user_name text, partition text, association_key text, raw_usage float8,
               reported_raw_usage float8, fairshare float8, reported_fairshare float8, agrees boolean, cause text)
LANGUAGE sql STABLE SET jit = off AS $$
    WITH pair AS MATERIALIZED (
        SELECT *, c.raw_usage - c.reported_raw_usage AS excess FROM fairshare.compare_with_sshare($1, $2) c
    ), below AS (
        SELECT CASE WHEN p.user_name IS NULL THEN p.parent_account ELSE p.account END AS account, sum(p.excess) AS excess
        FROM pair p GROUP BY 1
    ), suspect AS MATERIALIZED (
        -- Where hundreds of users differ, they have one cause. The others get the cause of most of these.
        SELECT * FROM pair WHERE verdict = 'usage' AND user_name IS NOT NULL ORDER BY abs(excess) DESC, line LIMIT 200
    ), sample AS MATERIALIZED (
        SELECT u.line, r.partition, r.alloc_tres, row_number() OVER () AS n
        FROM suspect u, fairshare.sample_runs($1, u.account, u.user_name) r
    ), priced AS MATERIALIZED (
        SELECT s.line, s.alloc_tres, p.rate, p.is_recorded_rate, p.has_partition
        FROM (SELECT array_agg(partition ORDER BY n) AS partitions, array_agg(alloc_tres ORDER BY n) AS lists FROM sample) a
        CROSS JOIN fairshare.price_runs($2, $1, a.partitions, a.lists) WITH ORDINALITY p (rate, is_recorded_rate, has_partition, n)
        JOIN sample s USING (n)
    ), probe AS MATERIALIZED (
        -- A recorded rate has lost its fraction. Slurm then has more usage, by at most one part in that rate.
        SELECT u.line, bool_or(CASE WHEN p.alloc_tres !~ 'billing=' THEN NOT p.has_partition
                                    ELSE p.is_recorded_rate AND u.excess < 0
                                         AND u.reported_raw_usage * p.rate <= greatest(u.raw_usage, 1) * (p.rate + 1)
                               END) IS TRUE AS by_weights
        FROM suspect u LEFT JOIN priced p USING (line)
        GROUP BY u.line
    ), site AS MATERIALIZED (
        SELECT bool_or(p.verdict IN ('usage', 'tree')) AS inputs_differ,
               count(*) FILTER (WHERE p.user_name IS NOT NULL) <> (
                   SELECT count(*) FROM fairshare.association a
                   WHERE a.cluster = $1 AND a.user_name IS NOT NULL AND a.valid_until = 'infinity') AS users_differ,
               -- A reset touches a few users, or leaves some at zero. A price touches most.
               count(*) FILTER (WHERE p.verdict = 'usage' AND p.excess > 0 AND p.user_name IS NOT NULL)
                   > greatest(2, count(*) FILTER (WHERE p.raw_usage > 1 AND p.user_name IS NOT NULL) / 2)
                   AND NOT bool_or(p.verdict = 'usage' AND p.reported_raw_usage = 0) IS TRUE AS is_overpriced,
               fairshare.lacks_tree($1) AND NOT EXISTS (SELECT FROM fairshare.association a WHERE a.cluster = $1) AS has_no_tree,
               NOT fairshare.has_settings($1) AS has_no_settings,
               (SELECT c.data_through < fairshare.last_calculation($2, $1)
                FROM fairshare.cluster c WHERE c.name = $1 AND c.jobs IS NULL) AS is_out_of_date
        FROM pair p
    )
    SELECT p.line, p.account, p.user_name, p.partition, p.association_key, p.raw_usage, p.reported_raw_usage,
           p.fairshare, p.reported_fairshare,
           coalesce(p.verdict NOT IN ('tree', 'usage', 'algorithm', 'factor'), true),
           CASE p.verdict
               WHEN 'tree' THEN CASE WHEN s.has_no_tree THEN 'no tree' ELSE 'other tree' END
               WHEN 'algorithm' THEN 'other algorithm'
               WHEN 'factor' THEN
                   CASE WHEN s.inputs_differ THEN 'other rows' WHEN s.users_differ THEN 'other tree' ELSE 'unexplained' END
               WHEN 'usage' THEN
                   CASE WHEN abs(p.excess - b.excess) <= fairshare.usage_tolerance(p.reported_raw_usage) THEN 'rows below'
                        WHEN p.association_key IN (SELECT r.association_key FROM fairshare.audit_runaway r WHERE r.cluster = $1)
                            THEN 'runaway job'
                        WHEN s.has_no_settings THEN 'no settings'
                        -- A reset is taken off the account too.
                        WHEN p.excess > 0 AND abs(a.excess) < p.excess / 100 THEN 'added again'
                        WHEN p.reported_raw_usage = 0 THEN 'manual reset'
                        WHEN p.excess < 0 AND s.is_out_of_date THEN 'jobs out of date'
                        WHEN coalesce(w.by_weights, p.user_name IS NOT NULL AND (SELECT avg(by_weights::int) > 0.5 FROM probe))
                            THEN 'other weights'
                        WHEN p.excess < coalesce(b.excess, 0) THEN 'history too short'
                        WHEN s.is_overpriced THEN 'other weights'
                        ELSE 'manual reset'
                   END
               ELSE p.verdict
           END
    FROM pair p
    LEFT JOIN probe w USING (line)
    LEFT JOIN below b ON b.account = p.account AND p.user_name IS NULL
    LEFT JOIN pair a ON a.account = p.account AND a.user_name IS NULL AND p.user_name IS NOT NULL
    CROSS JOIN site s
$$;
COMMENT ON FUNCTION fairshare.reconcile(text, timestamptz) IS 'The rows of fairshare.audit_reconcile for one cluster';

CREATE OR REPLACE VIEW fairshare.audit_reconcile AS
SELECT s.cluster, s.as_of, r.line, r.account, r.user_name, r.partition, r.association_key,
       r.raw_usage, r.reported_raw_usage, r.raw_usage - r.reported_raw_usage AS usage_difference,
       r.fairshare, r.reported_fairshare, r.agrees, r.cause, fairshare.describe_cause(r.cause) AS explanation
FROM (SELECT cluster, max(as_of) AS as_of FROM fairshare.reported_share GROUP BY cluster) s,
     fairshare.reconcile(s.cluster, s.as_of) r;

COMMENT ON VIEW fairshare.audit_reconcile IS 'Our usage and factor beside those of the latest sshare, with the likely cause of each difference';
COMMENT ON COLUMN fairshare.audit_reconcile.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.audit_reconcile.as_of IS 'When the sshare was taken; our values are for the same time';
COMMENT ON COLUMN fairshare.audit_reconcile.line IS 'The row''s place in the sshare';
COMMENT ON COLUMN fairshare.audit_reconcile.account IS 'The account';
COMMENT ON COLUMN fairshare.audit_reconcile.user_name IS 'The user; NULL for an account';
COMMENT ON COLUMN fairshare.audit_reconcile.partition IS 'The association''s partition, if it has one';
COMMENT ON COLUMN fairshare.audit_reconcile.association_key IS 'Joins with fairshare.standing; NULL if our tree lacks the row';
COMMENT ON COLUMN fairshare.audit_reconcile.raw_usage IS 'Our usage in billing-seconds, with the jobs that ended since the last calculation';
COMMENT ON COLUMN fairshare.audit_reconcile.reported_raw_usage IS 'sshare''s RawUsage';
COMMENT ON COLUMN fairshare.audit_reconcile.usage_difference IS 'Our usage minus sshare''s';
COMMENT ON COLUMN fairshare.audit_reconcile.fairshare IS 'Our factor';
COMMENT ON COLUMN fairshare.audit_reconcile.reported_fairshare IS 'sshare''s FairShare';
COMMENT ON COLUMN fairshare.audit_reconcile.agrees IS 'Shares are equal, usage is within 0.5% and the factor is as close as that allows';
COMMENT ON COLUMN fairshare.audit_reconcile.cause IS 'The likely cause of a difference, in a few words; also set where a factor differs for a harmless reason';
COMMENT ON COLUMN fairshare.audit_reconcile.explanation IS 'What the cause means, and what to do about it';
