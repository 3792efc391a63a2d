CREATE OR REPLACE FUNCTION fairshare.current_settings(cluster text)
RETURNS TABLE (multifactor boolean, fair_tree boolean, dampening bigint, forgets boolean, calc_period bigint,
    boot_time timestamptz, enforces_limits boolean, weight bigint,
    age_range float8, assoc_range float8, job_size_range float8, partition_range float8, qos_range float8, tres_range float8)
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED ROWS 1 AS 'MODULE_PATHNAME', 'fairshare_current_settings';
COMMENT ON FUNCTION fairshare.current_settings IS 'Today''s settings, NULL where unknown, and the points by which each other term of the priority can part two jobs';

CREATE OR REPLACE FUNCTION fairshare.current_partitions(cluster text)
RETURNS TABLE (name text, billing_weights text, total_tres text)
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED ROWS 10 AS 'MODULE_PATHNAME', 'fairshare_current_partitions';
COMMENT ON FUNCTION fairshare.current_partitions IS 'Today''s partitions, overrides included';

CREATE OR REPLACE FUNCTION fairshare.recent_runs(cluster_name text, until timestamptz, tick timestamptz, period interval)
RETURNS TABLE (partition text, alloc_tres text, billing float8, runs bigint, between_ticks bigint)
LANGUAGE sql STABLE PARALLEL RESTRICTED SET jit = off
BEGIN ATOMIC
    SELECT r.partition, CASE WHEN r.alloc_tres LIKE '%gres/gpu%' THEN r.alloc_tres END, max(r.billing), count(*),
        count(*) FILTER (WHERE r.start_time >= pg_catalog.date_bin(period, r.end_time, tick))
    FROM fairshare.run r
    WHERE r.cluster = cluster_name AND r.end_time > until - interval '720 hours' AND r.end_time <= until
        AND r.start_time < r.end_time AND (period IS NOT NULL OR r.alloc_tres LIKE '%gres/gpu%')
    GROUP BY 1, 2;
END;
COMMENT ON FUNCTION fairshare.recent_runs IS 'Counts the runs of 30 days that held GPUs, by size; with a period, also all others, and those that saw no calculation';

CREATE OR REPLACE FUNCTION fairshare.what_if_term(key text, value text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ' ' || key || '=' || CASE WHEN value ~ '^[[:alnum:]_.@-]+$' THEN value ELSE '"' || value || '"' END;
COMMENT ON FUNCTION fairshare.what_if_term IS 'A space and Key=value, quoted where a what-if needs that; NULL without a value';

CREATE OR REPLACE VIEW fairshare.audit_policy AS
SELECT c.name AS cluster, found.*
FROM fairshare.clusters() c, fairshare.current_settings(c.name) s, LATERAL (
    WITH member AS MATERIALIZED (
        SELECT *, CASE WHEN coalesce(raw_shares, 0) = 0 THEN fairshare.what_if_term('Account', account)
            || coalesce(fairshare.what_if_term('User', user_name), '')
            || coalesce(fairshare.what_if_term('Partition', partition), '') END AS selector
        FROM fairshare.ranked_members(c.name)
    ), other (name, points) AS (
        VALUES ('age', s.age_range), ('association', s.assoc_range), ('job size', s.job_size_range),
            ('partition', s.partition_range), ('QOS', s.qos_range), ('TRES', s.tres_range)
    ), site AS (
        -- A weight that is enough: ten points between ranks, and as much as all other terms together.
        SELECT users, others, 'PriorityWeightFairshare='
            || least(10 ^ pg_catalog.ceil(pg_catalog.log(greatest(10 * users, others, 1000))), 4294967295)::bigint AS enough
        FROM (SELECT count(user_name) AS users FROM member) m, (SELECT sum(points) AS others FROM other) o
    ), recent AS MATERIALIZED (
        SELECT r.* FROM fairshare.run_span(c.name) span,
            fairshare.recent_runs(c.name, span.last_end, s.boot_time,
                CASE WHEN NOT s.enforces_limits THEN nullif(s.calc_period, 0) * interval '1 s' END) r
    ), unbilled AS (
        -- Where the weights are unknown, only the recorded price can tell.
        SELECT r.partition, p.billing_weights, sum(r.runs) AS runs, sum(r.runs * t.gpus) AS gpus,
            coalesce(@extschema@.fairshare_tres(p.total_tres, 'cpu') / nullif(@extschema@.fairshare_tres(p.total_tres, 'gres/gpu'), 0),
                sum(r.runs * t.cpus) / sum(r.runs * t.gpus)) AS cpus_per_gpu
        FROM recent r LEFT JOIN fairshare.current_partitions(c.name) p ON p.name = r.partition,
            LATERAL (SELECT @extschema@.fairshare_tres(r.alloc_tres, 'cpu'), @extschema@.fairshare_tres(r.alloc_tres, 'gres/gpu'),
                coalesce(r.billing, @extschema@.fairshare_tres(r.alloc_tres, 'billing'), 0)) t (cpus, gpus, recorded)
        WHERE t.gpus > 0 AND (p.name IS NOT NULL OR t.recorded <= t.cpus)
            AND @extschema@.fairshare_billing(r.alloc_tres, p.billing_weights, '') = @extschema@.fairshare_billing(
                pg_catalog.regexp_replace(r.alloc_tres, '(gres/gpu[^=]*)=[^,]*', E'\\1=0', 'g'), p.billing_weights, '')
        GROUP BY r.partition, p.billing_weights, p.total_tres
    )
    SELECT 'fairshare_unused' AS finding, 'error' AS severity,
        'PriorityType is priority/basic, so jobs start in the order of their submission, whatever their owners have used.' AS explanation,
        'PriorityType=priority/multifactor ' || enough AS what_if
    FROM site WHERE NOT s.multifactor
    UNION ALL
    SELECT 'fairshare_weight_zero', 'error',
        pg_catalog.format('PriorityWeightFairshare is 0, so the usage of your %s has no bearing on any job''s priority.',
            fairshare.count_of(users, 'user')), enough
    FROM site WHERE s.multifactor AND s.weight = 0
    UNION ALL
    SELECT 'fairshare_weight_too_small', 'warning',
        pg_catalog.format('PriorityWeightFairshare is %s, but %s users are ranked. Neighbouring ranks differ by %s of a point, and a priority is a whole number.',
            s.weight, users, pg_catalog.trim_scale(pg_catalog.trunc(s.weight::numeric / users, 5))), enough
    FROM site WHERE s.multifactor AND s.weight > 0 AND s.weight < users
    UNION ALL
    SELECT 'fairshare_drowned', 'warning',
        pg_catalog.format('Fair-share can part two jobs by at most %s points, but the other terms by %s: %s.', s.weight, others::numeric(30),
            (SELECT pg_catalog.string_agg(name || ' ' || points::numeric(30), ', ' ORDER BY points DESC, name) FROM other WHERE points > 0)),
        enough
    FROM site WHERE s.multifactor AND s.weight > 0 AND others > 3 * s.weight
    UNION ALL
    -- The factor is 2^(-overuse / dampening). The suggestion leaves the heaviest user ten points.
    SELECT 'factors_round_to_zero', 'warning',
        pg_catalog.format('%s users, at %s to %s times their share, have factors below %s, which all give no priority at all. The heaviest: %s.',
            count(*), min(overuse)::numeric(100, 1), max(overuse)::numeric(100, 1), pg_catalog.trim_scale((1 / points)::numeric(12, 10)),
            fairshare.some_of(pg_catalog.array_agg(user_name ORDER BY overuse DESC, user_name))),
        'FairShareDampeningFactor=' || least(pg_catalog.ceil(max(overuse) * pg_catalog.ln(2) / pg_catalog.ln(points / 10)), 65535)
    FROM member, (SELECT greatest(coalesce(nullif(s.weight, 0), 1e6), 1000)::float8) w (points)
    WHERE NOT s.fair_tree AND user_name IS NOT NULL AND overuse > 0 AND fairshare < 1 / points
    GROUP BY points HAVING min(overuse) < max(overuse)
    UNION ALL
    SELECT 'dampening_ignored', 'info',
        pg_catalog.format('FairShareDampeningFactor is %s, but Fair Tree ignores it. Only the classic and depth-oblivious algorithms use it.', s.dampening),
        'PriorityFlags+=NO_FAIR_TREE'
    WHERE s.fair_tree AND s.dampening <> 1
    UNION ALL
    SELECT 'parent_users_tie', 'info',
        pg_catalog.format('%s users have Fairshare=parent and can only tie with one another, however much each has used. They compete in %s.',
            sum(users), fairshare.some_of(pg_catalog.array_agg(level_account ORDER BY users DESC, level_account))),
        pg_catalog.ltrim(pg_catalog.string_agg(changes, ';' ORDER BY level_account))
    FROM (SELECT level_account, count(*) AS users, pg_catalog.string_agg(selector || ' Fairshare=1', ';' ORDER BY selector) AS changes
          FROM member WHERE user_name IS NOT NULL AND raw_shares IS NULL GROUP BY 1 HAVING count(*) > 1) tied
    HAVING count(*) > 0
    UNION ALL
    SELECT 'parent_user_first', 'warning',
        pg_catalog.format('Fairshare=parent counts as no usage under Fair Tree. That puts %s ahead of all the others there, however much they use.',
            fairshare.some_of(pg_catalog.array_agg(user_name || ' in ' || level_account ORDER BY selector))),
        pg_catalog.ltrim(pg_catalog.string_agg(selector || ' Fairshare=1', ';' ORDER BY selector))
    FROM member
    WHERE s.fair_tree AND user_name IS NOT NULL AND raw_shares IS NULL AND level_account IN (
        SELECT level_account FROM member GROUP BY 1
        HAVING count(user_name) FILTER (WHERE raw_shares IS NULL) = 1 AND sum(users) FILTER (WHERE raw_shares IS NOT NULL) > 0)
    HAVING count(*) > 0
    UNION ALL
    SELECT 'zero_shares', 'warning',
        pg_catalog.format('Fairshare is 0 for %s. That puts %s behind all their siblings, even if they run nothing.',
            fairshare.some_of(pg_catalog.array_agg(coalesce(user_name || ' in ', 'account ') || account ORDER BY users DESC, selector)),
            fairshare.count_of(sum(users), 'user')),
        pg_catalog.ltrim(pg_catalog.string_agg(selector || ' Fairshare=1', ';' ORDER BY selector))
    FROM member WHERE raw_shares = 0 AND users > 0 HAVING count(*) > 0
    UNION ALL
    SELECT 'gpus_not_billed', 'warning',
        pg_catalog.format('In the last 30 days, %s%s held %s at no charge: %s.',
            fairshare.count_of(runs, 'run'), ' in partition ' || partition, fairshare.count_of(gpus::numeric, 'GPU'),
            coalesce('TRESBillingWeights is ' || billing_weights, 'without TRESBillingWeights, only CPUs are billed')),
        -- A GPU is priced like the CPUs that come with it.
        pg_catalog.ltrim(fairshare.what_if_term('PartitionName', coalesce(partition, '*'))) || fairshare.what_if_term('TRESBillingWeights',
            coalesce(billing_weights, 'CPU=1') || ',GRES/gpu='
                || greatest(pg_catalog.round(cpus_per_gpu * @extschema@.fairshare_billing('cpu=1', billing_weights, '')), 1))
    FROM unbilled
    UNION ALL
    SELECT 'short_jobs_free', 'warning',
        pg_catalog.format('AccountingStorageEnforce lacks "limits", so Slurm charges only at its calculations, every %s seconds. In the last 30 days, %s of %s fell between two of them and cost nothing.',
            s.calc_period, sum(between_ticks), fairshare.count_of(sum(runs), 'run')),
        'AccountingStorageEnforce+=limits'
    FROM recent WHERE s.multifactor HAVING sum(between_ticks) > 0
    UNION ALL
    SELECT 'usage_never_forgotten', 'error',
        'PriorityDecayHalfLife is 0 and there is no PriorityUsageResetPeriod, so old usage weighs as much as today''s, for ever.',
        'PriorityDecayHalfLife=7-0'
    WHERE s.multifactor AND NOT s.forgets
) found;

COMMENT ON VIEW fairshare.audit_policy IS 'Where today''s policy keeps fair-share from working. A sound policy has no rows';
COMMENT ON COLUMN fairshare.audit_policy.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.audit_policy.finding IS 'A fixed name, such as gpus_not_billed';
COMMENT ON COLUMN fairshare.audit_policy.severity IS 'error, warning or info';
COMMENT ON COLUMN fairshare.audit_policy.explanation IS 'What is wrong, in the site''s own numbers';
COMMENT ON COLUMN fairshare.audit_policy.what_if IS 'A change to try with fairshare_compare() or fairshare_priority()';
