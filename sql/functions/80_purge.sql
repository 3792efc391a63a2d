CREATE OR REPLACE FUNCTION fairshare.closing_usage(cluster text, at timestamptz, tres text, qos text) RETURNS SETOF fairshare.closing_row
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_closing_usage';
COMMENT ON FUNCTION fairshare.closing_usage IS 'Everyone''s usage at one moment, or their seconds of one TRES; optionally within one QOS';

CREATE OR REPLACE FUNCTION fairshare.closing_balances(cluster text, at timestamptz)
RETURNS TABLE (account text, user_name text, partition text, qos text, raw_usage float8, tres_minutes text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET extra_float_digits = 1 SET jit = off AS $$
    WITH list AS (
        SELECT j.alloc_tres FROM fairshare.job j WHERE j.cluster = $1 AND j.start_time <= $2
        UNION SELECT b.tres_minutes FROM fairshare.balance b WHERE b.cluster = $1 AND b.at <= $2
    ), named AS (
        SELECT DISTINCT lower(btrim(split_part(item, '=', 1))) AS name FROM list, string_to_table(list.alloc_tres, ',') item
    ), measure AS (
        -- NULL is RawUsage. A limit may be set later on any TRES, and one on gres/gpu counts all its types.
        SELECT name AS tres FROM named UNION SELECT split_part(name, ':', 1) FROM named UNION VALUES ('billing'), (NULL)
    ), usage AS (
        SELECT u.*, NULL AS qos, m.tres FROM measure m, fairshare.closing_usage($1, $2, m.tres, NULL) u
        UNION ALL
        SELECT NULL, NULL, NULL, u.usage, true, q.name, m.tres
        FROM (SELECT DISTINCT name FROM fairshare.qos q WHERE q.cluster = $1) q, measure m,
            fairshare.closing_usage($1, $2, m.tres, q.name) u
        WHERE u.account = 'root' AND u.user_name IS NULL
    )
    SELECT u.account, u.user_name, u.partition, u.qos, max(u.usage) FILTER (WHERE u.tres IS NULL),
        coalesce(string_agg(u.tres || '=' || u.usage / 60, ',' ORDER BY u.tres) FILTER (WHERE u.usage > 0 AND u.tres <> ''), '')
    FROM usage u
    GROUP BY 1, 2, 3, 4
    -- A rounded total beside the rows below it could split a tie.
    HAVING bool_or(u.is_own)
$$;
COMMENT ON FUNCTION fairshare.closing_balances IS 'The balances that can stand for all that was charged up to this time';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_purge(before timestamptz, cluster text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    cluster_name constant text := fairshare.only_cluster(cluster);
    site fairshare.cluster;
    cut timestamptz;
    removed bigint;
BEGIN
    IF (before BETWEEN 'epoch' AND now()) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = format('cannot purge the runs before %L', before), HINT = 'Give a time between 1970 and now.';
    END IF;
    IF cluster_name IS NULL THEN
        RETURN 0;
    END IF;

    -- Waits for the cluster's loads, and keeps new ones out.
    INSERT INTO fairshare.cluster (name) VALUES (cluster_name) ON CONFLICT DO NOTHING;
    SELECT * INTO site FROM fairshare.cluster c WHERE c.name = cluster_name FOR UPDATE;
    IF site.jobs IS NOT NULL THEN
        RAISE feature_not_supported USING
            MESSAGE = format('the jobs of cluster "%s" are in the attached table %s, which is only read', cluster_name, site.jobs);
    END IF;
    -- A later balance would hide the usage that is still to be loaded.
    cut := date_trunc('second', least(before, fairshare.data_through(cluster_name)));

    -- An earlier time is covered by the balances that are there.
    IF cut > coalesce(site.purged_before, '-infinity') THEN
        WITH closing AS MATERIALIZED (
            SELECT * FROM fairshare.closing_balances(cluster_name, cut)
        ), superseded AS (
            DELETE FROM fairshare.balance b WHERE b.cluster = cluster_name AND b.at < cut + interval '1 second' RETURNING 1
        )
        -- Counting them makes the deletions come first.
        INSERT INTO fairshare.balance (cluster, at, account, user_name, partition, qos, raw_usage, tres_minutes)
        SELECT cluster_name, cut, c.* FROM closing c WHERE (SELECT count(*) FROM superseded) >= 0;
        UPDATE fairshare.cluster c SET purged_before = cut WHERE c.name = cluster_name;
    END IF;

    DELETE FROM fairshare.job j WHERE j.cluster = cluster_name AND j.end_time < before AND j.end_time <= cut;
    GET DIAGNOSTICS removed = ROW_COUNT;
    PERFORM fairshare.repack();
    RETURN removed;
END
$$;
COMMENT ON FUNCTION @extschema@.fairshare_purge IS
    'Removes the runs that ended before a time, keeps what they still weigh as balances, and returns their number';
