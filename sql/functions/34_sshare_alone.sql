-- An sshare stands in for the tree until a real one is loaded, and for the jobs until either is.
-- Whatever it left is then taken back, so that the order of loading does not matter.

CREATE OR REPLACE FUNCTION fairshare.lacks_tree(cluster text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT NOT EXISTS (SELECT FROM fairshare.cluster c WHERE c.name = $1 AND c.associations IS NOT NULL)
       AND (NOT EXISTS (SELECT FROM fairshare.association a WHERE a.cluster = $1)
            OR EXISTS (SELECT FROM fairshare.snapshot s WHERE s.cluster = $1 AND s.topic = 'association' AND s.authority <= 1))
$$;
COMMENT ON FUNCTION fairshare.lacks_tree IS 'Whether the cluster has no tree but that of sshare';

CREATE OR REPLACE FUNCTION fairshare.lacks_jobs(cluster text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT NOT EXISTS (SELECT FROM fairshare.cluster c WHERE c.name = $1 AND c.jobs IS NOT NULL)
       AND (SELECT min(j.raw_job_id) FROM fairshare.job j WHERE j.cluster = $1) IS NULL
$$;
COMMENT ON FUNCTION fairshare.lacks_jobs IS 'Whether the cluster has no jobs, loaded or attached';

CREATE OR REPLACE FUNCTION fairshare.withdraw_sshare_tree(cluster text) RETURNS void
LANGUAGE sql AS $$
    DELETE FROM fairshare.balance b WHERE b.cluster = $1 AND b.provisional;

    WITH seen AS (
        DELETE FROM fairshare.snapshot s WHERE s.cluster = $1 AND s.topic = 'association' AND s.authority <= 1
        RETURNING s.first_seen
    )
    DELETE FROM fairshare.association a
    WHERE a.cluster = $1 AND EXISTS (SELECT FROM seen) AND a.valid_from >= (SELECT min(first_seen) FROM seen);
$$;
COMMENT ON FUNCTION fairshare.withdraw_sshare_tree IS 'Removes the tree and the balances that sshare gave';

CREATE OR REPLACE FUNCTION fairshare.sshare_gives_algorithm(cluster text, differs_from_default boolean) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM fairshare.snapshot s WHERE s.cluster = $1 AND s.topic = 'setting' AND s.authority <= 1)
        OR $2 AND NOT EXISTS (SELECT FROM fairshare.setting s
                              WHERE s.cluster = $1 AND lower(s.name) IN ('priorityflags', 'fairsharedampeningfactor'))
$$;
COMMENT ON FUNCTION fairshare.sshare_gives_algorithm IS 'Whether to store the algorithm that an sshare shows: nothing but sshare has named one';

CREATE OR REPLACE FUNCTION fairshare.has_settings(cluster text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM fairshare.settings_in_force($1) l
                   WHERE lower(l.name) NOT IN (SELECT lower(unnest(s.carries)) FROM fairshare.snapshot s
                                        WHERE s.cluster = $1 AND s.topic = 'setting' AND s.authority <= 1))
$$;
COMMENT ON FUNCTION fairshare.has_settings IS 'Whether any setting is loaded or overridden, other than those inferred from sshare';

CREATE OR REPLACE FUNCTION fairshare.withdraw_sshare_algorithm(cluster text) RETURNS void
LANGUAGE sql AS $$
    WITH seen AS (
        DELETE FROM fairshare.snapshot s WHERE s.cluster = $1 AND s.topic = 'setting' AND s.authority <= 1 RETURNING s.carries
    )
    DELETE FROM fairshare.setting s WHERE s.cluster = $1 AND s.name IN (SELECT unnest(carries) FROM seen);
$$;
COMMENT ON FUNCTION fairshare.withdraw_sshare_algorithm IS 'Removes the settings that were inferred from sshare';

CREATE OR REPLACE FUNCTION fairshare.withdraw_sshare_balances() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    cluster_name text;
BEGIN
    FOR cluster_name IN SELECT DISTINCT b.cluster FROM fairshare.balance b WHERE b.provisional LOOP
        -- Not lacks_tree(): halfway through a restore, sshare's tree looks like a real one.
        IF NOT fairshare.lacks_jobs(cluster_name)
            OR EXISTS (SELECT FROM fairshare.cluster c WHERE c.name = cluster_name AND c.associations IS NOT NULL) THEN
            DELETE FROM fairshare.balance b WHERE b.cluster = cluster_name AND b.provisional;
        END IF;
    END LOOP;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION fairshare.withdraw_sshare_balances IS
    'Removes the balances that sshare gave from clusters that have got jobs or a tree';

-- GrpTRESRaw needs -o, so it often comes from a second run of sshare. That counts if it is within
-- Slurm's usual calculation period of the first.
CREATE OR REPLACE FUNCTION fairshare.reported_usage(cluster text)
RETURNS TABLE (as_of timestamptz, account text, user_name text, partition text, raw_usage float8, tres_minutes text)
LANGUAGE sql STABLE AS $$
    SELECT * FROM (
        -- A window in place of a join, whose plan would depend on statistics that a load outruns.
        SELECT u.as_of, u.account, u.user_name, u.partition, u.raw_usage,
               CASE WHEN count(*) OVER same = 2 AND max(u.as_of) OVER same - min(u.as_of) OVER same <= '5 min'
                    THEN max(u.tres_minutes) OVER same END
        FROM (
            SELECT r.as_of, r.account, r.user_name, r.partition, r.raw_usage, NULL AS tres_minutes
            FROM fairshare.reported_share r WHERE r.cluster = $1
            UNION ALL
            SELECT t.as_of, t.account, t.user_name, t.partition, NULL, t.tres_minutes
            FROM fairshare.reported_tres t WHERE t.cluster = $1
        ) u
        WINDOW same AS (PARTITION BY u.account COLLATE "C", u.user_name COLLATE "C", u.partition COLLATE "C")
    ) s
    WHERE s.raw_usage IS NOT NULL
$$;
COMMENT ON FUNCTION fairshare.reported_usage IS 'The usage in the latest sshare, with TRES counters where they are known';

-- A hash join takes linear time whatever the statistics say.
CREATE OR REPLACE FUNCTION fairshare.join_reported_tres(cluster text) RETURNS void
LANGUAGE plpgsql SET enable_nestloop = off SET enable_mergejoin = off SET work_mem = '512kB' AS $$
#variable_conflict use_variable
BEGIN
    IF NOT EXISTS (SELECT FROM fairshare.balance b WHERE b.cluster = cluster AND b.provisional) THEN
        RETURN;
    END IF;

    UPDATE fairshare.balance b SET tres_minutes = u.tres_minutes
    FROM fairshare.balance p LEFT JOIN fairshare.reported_usage(cluster) u
        ON (p.at, p.account, coalesce(p.user_name, ''), coalesce(p.partition, ''))
         = (u.as_of, u.account, coalesce(u.user_name, ''), coalesce(u.partition, ''))
    WHERE p.cluster = cluster AND p.provisional AND p.tres_minutes IS DISTINCT FROM u.tres_minutes
      AND b.id = p.id;
END
$$;
COMMENT ON FUNCTION fairshare.join_reported_tres IS 'Gives the latest provisional balances their TRES counters';
