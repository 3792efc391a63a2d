-- Our result beside the latest sshare. This part decides what agrees; the next looks for causes.

CREATE OR REPLACE FUNCTION fairshare.last_calculation(as_of timestamptz, cluster text) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'fairshare_last_calculation' LANGUAGE C STABLE STRICT;
COMMENT ON FUNCTION fairshare.last_calculation(timestamptz, text) IS 'The time of Slurm''s last calculation at or before as_of';

CREATE OR REPLACE FUNCTION fairshare.first_known_time(as_of timestamptz, cluster text) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'fairshare_first_known_time' LANGUAGE C STABLE STRICT;
COMMENT ON FUNCTION fairshare.first_known_time(timestamptz, text) IS 'as_of or, if the usage of that time is not known, the first time after it that can be ranked';

-- sshare drops the fraction. A restart of the controller that no export shows moves usage by about
-- PriorityCalcPeriod / PriorityDecayHalfLife: 0.35% for five minutes and one day.
CREATE OR REPLACE FUNCTION fairshare.usage_tolerance(raw_usage float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 1 + 0.005 * greatest(raw_usage, 1);
COMMENT ON FUNCTION fairshare.usage_tolerance(float8) IS 'How far usage may be from sshare''s and still agree: 0.5% and one billing-second';

-- The planner overrates the rows of these queries a hundredfold. SET keeps it from compiling them,
-- and from inlining them into a caller that it would then plan badly.
CREATE OR REPLACE FUNCTION fairshare.near_ties(cluster text, as_of timestamptz) RETURNS SETOF text
LANGUAGE sql STABLE SET jit = off AS $$
    WITH RECURSIVE node AS MATERIALIZED (
        SELECT r.association_key, r.account, r.user_name, r.depth, r.raw_shares, r.raw_usage,
               CASE WHEN r.user_name IS NULL THEN r.parent_account ELSE r.account END AS above
        FROM @extschema@.fairshare_rank(as_of => $2, cluster => $1) r
    ), placed AS (
        -- The children of a "parent" account compete at its level.
        SELECT n.*, NULL::text AS level, n.account AS level_below FROM node n WHERE n.depth = 0
        UNION ALL
        SELECT n.*, p.level_below, CASE WHEN n.raw_shares IS NULL THEN p.level_below ELSE n.account END
        FROM placed p JOIN node n ON n.above = p.account AND p.user_name IS NULL
    ), span AS (
        -- Siblings are in order of usage per share. Those without usage tie exactly, unless a 0 in
        -- sshare may hide a fraction.
        SELECT p.association_key, p.account, p.user_name, p.level,
               (p.raw_usage - fairshare.usage_tolerance(p.raw_usage)) / p.raw_shares AS low,
               (p.raw_usage + fairshare.usage_tolerance(p.raw_usage)) / p.raw_shares AS high
        FROM placed p
        WHERE p.raw_shares > 0
          AND (p.raw_usage > 0 OR EXISTS (
              SELECT FROM fairshare.reported_share s
              WHERE s.cluster = $1 AND s.raw_usage = 0 AND s.raw_shares > 0
                AND s.level_fs IS DISTINCT FROM 'Infinity'))
    ), undecided AS (
        SELECT s.association_key, s.account, s.user_name
        FROM (SELECT *, low <= max(high) OVER (siblings ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
                        OR high >= lead(low) OVER siblings AS touches
              FROM span WINDOW siblings AS (PARTITION BY level ORDER BY low)) s
        WHERE s.touches
        UNION
        SELECT n.association_key, n.account, n.user_name
        FROM undecided u JOIN node n ON n.above = u.account AND u.user_name IS NULL
    )
    SELECT association_key FROM undecided
$$;
COMMENT ON FUNCTION fairshare.near_ties(text, timestamptz) IS 'The keys of the associations whose Fair Tree rank could change with usage that is within the tolerance';

CREATE OR REPLACE FUNCTION fairshare.changed_between(cluster text, since timestamptz, until timestamptz) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM fairshare.balance b WHERE b.cluster = $1 AND b.at BETWEEN $2 AND $3)
        OR EXISTS (SELECT FROM fairshare.setting s WHERE s.cluster = $1 AND s.valid_until BETWEEN $2 AND $3)
        -- The first snapshot is no change.
        OR (SELECT bool_or(a.valid_until BETWEEN $2 AND $3)
                   OR min(a.valid_from) < max(a.valid_from) FILTER (WHERE a.valid_from BETWEEN $2 AND $3)
            FROM fairshare.association a WHERE a.cluster = $1) IS TRUE
$$;
COMMENT ON FUNCTION fairshare.changed_between(text, timestamptz, timestamptz) IS 'Whether the tree, a setting or a balance changed in this period';

-- The steps of compare_with_sshare() follow. Each costs a ranking or two, so it runs the later ones
-- only where something differs.

-- RawUsage counts the jobs that ended since Slurm's last calculation, but the other figures do not.
CREATE OR REPLACE FUNCTION fairshare.our_sshare(cluster text, as_of timestamptz)
RETURNS TABLE (association_key text, account text, user_name text, partition text, parent_account text, depth integer,
               raw_shares bigint, norm_shares float8, raw_usage float8, effective_usage float8, fairshare float8)
LANGUAGE sql STABLE SET jit = off SET enable_mergejoin = off AS $$
    SELECT association_key, live.account, live.user_name, live.partition, live.parent_account, live.depth,
           live.raw_shares, live.norm_shares, live.raw_usage, calculated.effective_usage, calculated.fairshare
    FROM fairshare.rank_rows($2, $1, NULL, NULL, NULL, live => true) live
    JOIN @extschema@.fairshare_rank(as_of => $2, cluster => $1) calculated USING (association_key)
$$;
COMMENT ON FUNCTION fairshare.our_sshare(text, timestamptz) IS 'What sshare would print at this time, by our calculation';

-- An sshare without the Partition column has a user's rows in no known order. Those are paired by usage.
CREATE OR REPLACE FUNCTION fairshare.pair_with_sshare(cluster text, as_of timestamptz)
RETURNS TABLE (line integer, account text, user_name text, partition text, parent_account text, association_key text,
               depth integer, norm_shares float8, their_norm_shares float8, raw_usage float8, their_usage float8,
               effective_usage float8, their_effective_usage float8, fairshare float8, their_factor float8,
               tree_differs boolean, usage_differs boolean, factor_differs boolean)
LANGUAGE sql STABLE SET jit = off SET enable_mergejoin = off AS $$
    WITH theirs AS (
        SELECT s.*, name, row_number() OVER (PARTITION BY name COLLATE "C" ORDER BY s.raw_usage, s.raw_shares) AS nth
        FROM fairshare.reported_share s, fairshare.association_key($1, s.account, s.user_name, s.partition) name
        WHERE s.cluster = $1
    ), named AS (
        SELECT o.*, CASE WHEN o.partition IS NULL OR EXISTS (SELECT FROM theirs t WHERE t.partition IS NOT NULL)
                         THEN o.association_key
                         ELSE fairshare.association_key($1, o.account, o.user_name) END AS name
        FROM fairshare.our_sshare($1, $2) o
    ), ours AS (
        SELECT n.*, row_number() OVER (PARTITION BY n.name COLLATE "C" ORDER BY floor(n.raw_usage), n.raw_shares) AS nth
        FROM named n
    )
    SELECT t.line, t.account, t.user_name, coalesce(o.partition, t.partition), o.parent_account, o.association_key,
           o.depth, o.norm_shares, t.norm_shares, o.raw_usage, t.raw_usage,
           o.effective_usage, t.effective_usage, o.fairshare, t.fairshare,
           o.association_key IS NULL OR (o.depth > 0 AND t.raw_shares IS NOT NULL AND t.raw_shares IS DISTINCT FROM o.raw_shares),
           abs(o.raw_usage - t.raw_usage) > fairshare.usage_tolerance(t.raw_usage),
           -- sshare prints six digits.
           abs(o.fairshare - t.fairshare) > 1e-6
    FROM theirs t LEFT JOIN ours o USING (name, nth)
$$;
COMMENT ON FUNCTION fairshare.pair_with_sshare(text, timestamptz) IS 'Each row of the latest sshare beside ours';

-- The time of an sshare is known to a few seconds, in which a job may end or Slurm calculate.
CREATE OR REPLACE FUNCTION fairshare.usage_around(cluster text, as_of timestamptz)
RETURNS TABLE (association_key text, low float8, high float8)
LANGUAGE sql STABLE SET jit = off AS $$
    SELECT r.association_key, min(r.raw_usage), max(r.raw_usage)
    FROM unnest('{-5 s, 5 s}'::interval[]) shift,
         fairshare.rank_rows(fairshare.first_known_time($2 + shift, $1), $1, NULL, NULL, NULL, live => true) r
    GROUP BY 1
$$;
COMMENT ON FUNCTION fairshare.usage_around(text, timestamptz) IS 'The range of each association''s usage within five seconds of this time';

-- Under classic and depth-oblivious, sshare mixes this calculation's usage with the last one's.
CREATE OR REPLACE FUNCTION fairshare.largest_factor_step(cluster text, as_of timestamptz) RETURNS float8
LANGUAGE sql STABLE SET jit = off SET enable_mergejoin = off AS $$
    SELECT max(abs(latest.fairshare - previous.fairshare))
    FROM @extschema@.fairshare_rank(as_of => fairshare.first_known_time(fairshare.last_calculation($2, $1) - interval '1 s', $1),
                                    cluster => $1) previous
    JOIN @extschema@.fairshare_rank(as_of => $2, cluster => $1) latest USING (association_key)
$$;
COMMENT ON FUNCTION fairshare.largest_factor_step(text, timestamptz) IS 'The most that any factor moved in Slurm''s last calculation';

-- After a change, sshare keeps the factors of the last calculation, which may have seen it or not.
-- An association that was not there at all these times may have any factor.
CREATE OR REPLACE FUNCTION fairshare.factors_around(cluster text, as_of timestamptz)
RETURNS TABLE (association_key text, low float8, high float8)
LANGUAGE sql STABLE SET jit = off AS $$
    WITH moment (at) AS (
        VALUES (fairshare.last_calculation($2, $1) - interval '1 s'), (fairshare.last_calculation($2, $1)),
               ($2 - interval '5 s'), ($2), ($2 + interval '5 s')
    )
    SELECT r.association_key,
           CASE WHEN count(*) = 5 THEN min(r.fairshare) ELSE 0 END, CASE WHEN count(*) = 5 THEN max(r.fairshare) ELSE 1 END
    FROM moment m, @extschema@.fairshare_rank(as_of => fairshare.first_known_time(m.at, $1), cluster => $1) r
    GROUP BY 1
$$;
COMMENT ON FUNCTION fairshare.factors_around(text, timestamptz) IS 'The range of each association''s factor from before Slurm''s last calculation to just after this time';

-- Where our usage is a balance taken from this very sshare, we do not know what it was at the last
-- calculation. sshare's EffectvUsage, which is of that time, shows whether it has moved since.
CREATE OR REPLACE FUNCTION fairshare.factors_of_older_usage(cluster text, as_of timestamptz, is_fair_tree boolean) RETURNS SETOF integer
LANGUAGE sql STABLE SET jit = off AS $$
    WITH pair AS MATERIALIZED (
        SELECT * FROM fairshare.pair_with_sshare($1, $2)
        WHERE EXISTS (SELECT FROM fairshare.balance b WHERE b.cluster = $1 AND b.at BETWEEN $2 - interval '5 s' AND $2)
    ), site AS MATERIALIZED (
        SELECT (SELECT count(user_name) FROM @extschema@.fairshare_rank(as_of => $2, cluster => $1)) AS users,
               bool_or(abs(p.effective_usage - p.their_effective_usage) > 2e-6 + 2 * p.effective_usage / greatest(p.raw_usage, 1))
                   FILTER (WHERE p.depth > 0) IS NOT FALSE AS has_moved
        FROM pair p
    )
    SELECT p.line FROM pair p, site s
    WHERE s.has_moved AND CASE
        -- The factor is a rank, divided by the number of users.
        WHEN $3 THEN abs(p.their_factor * s.users - round(p.their_factor * s.users)) <= 1e-6 * s.users
        -- The factor's logarithm is in proportion to EffectvUsage.
        ELSE (abs(p.their_factor - exp(greatest(ln(greatest(p.fairshare, 1e-300)) * p.their_effective_usage
                                                / nullif(p.effective_usage, 0), -700))) <= 0.005) IS NOT FALSE
    END
$$;
COMMENT ON FUNCTION fairshare.factors_of_older_usage(text, timestamptz, boolean) IS 'The lines of an adopted sshare whose factors can be those of the usage at Slurm''s last calculation';

-- "verdict" is NULL where all agrees. Else it is what differs first ("tree", "usage", "algorithm" or
-- "factor"), or why a factor may differ and still agree.
CREATE OR REPLACE FUNCTION fairshare.compare_with_sshare(cluster text, as_of timestamptz)
RETURNS TABLE (line integer, account text, user_name text, partition text, parent_account text, association_key text,
               raw_usage float8, reported_raw_usage float8, fairshare float8, reported_fairshare float8, verdict text)
LANGUAGE sql STABLE SET jit = off SET enable_mergejoin = off AS $$
    WITH pair AS MATERIALIZED (
        SELECT * FROM fairshare.pair_with_sshare($1, $2)
    ), nearby AS MATERIALIZED (
        SELECT * FROM fairshare.usage_around($1, $2) WHERE EXISTS (SELECT FROM pair WHERE usage_differs)
    ), timed AS MATERIALIZED (
        SELECT p.*, p.usage_differs AND p.their_usage
                    BETWEEN least(n.low, p.raw_usage) - fairshare.usage_tolerance(p.their_usage)
                        AND greatest(n.high, p.raw_usage) + fairshare.usage_tolerance(p.their_usage) AS is_mistimed
        FROM pair p LEFT JOIN nearby n USING (association_key)
    ), site AS MATERIALIZED (
        -- Root's NormShares is 0 under Fair Tree, else 1.
        SELECT bool_or(t.norm_shares = 0) FILTER (WHERE t.depth = 0) AS is_fair_tree,
               bool_or(t.norm_shares <> t.their_norm_shares) FILTER (WHERE t.depth = 0) AS algorithm_differs,
               bool_or(t.is_mistimed)
                   OR fairshare.changed_between($1, fairshare.last_calculation($2, $1), $2) AS is_in_flux,
               bool_or(t.usage_differs AND NOT t.is_mistimed OR t.tree_differs) IS TRUE AS inputs_differ
        FROM timed t
    ), stale AS MATERIALIZED (
        SELECT t.line FROM timed t JOIN fairshare.factors_around($1, $2) f USING (association_key), site s
        WHERE t.their_factor BETWEEN f.low - CASE WHEN s.is_fair_tree THEN 1e-6 ELSE 0.005 END
                                 AND f.high + CASE WHEN s.is_fair_tree THEN 1e-6 ELSE 0.005 END
        UNION
        SELECT line FROM site s, fairshare.factors_of_older_usage($1, $2, s.is_fair_tree) line
    )
    SELECT t.line, t.account, t.user_name, t.partition, t.parent_account, t.association_key,
           t.raw_usage, t.their_usage, t.fairshare, t.their_factor,
           CASE WHEN t.tree_differs THEN 'tree'
                WHEN t.usage_differs AND NOT t.is_mistimed THEN 'usage'
                WHEN t.factor_differs IS NOT TRUE THEN NULL
                WHEN s.algorithm_differs THEN 'algorithm'
                -- The tolerance of usage moves a classic factor by less than this.
                WHEN NOT s.is_fair_tree AND abs(t.fairshare - t.their_factor) <= 0.005 THEN NULL
                WHEN s.inputs_differ THEN 'factor'
                WHEN s.is_in_flux AND t.line IN (SELECT line FROM stale) THEN 'not yet recalculated'
                WHEN NOT s.is_fair_tree THEN
                    CASE WHEN abs(t.fairshare - t.their_factor) <= 0.005 + 2 * (SELECT fairshare.largest_factor_step($1, $2))
                         THEN 'lag' ELSE 'factor' END
                WHEN t.association_key IN (SELECT * FROM fairshare.near_ties($1, $2)) THEN 'near tie'
                ELSE 'factor'
           END
    FROM timed t, site s
$$;
COMMENT ON FUNCTION fairshare.compare_with_sshare(text, timestamptz) IS 'Each row of the latest sshare beside ours, and what differs';
