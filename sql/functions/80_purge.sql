CREATE OR REPLACE FUNCTION fairshare.closing_usage(cluster text, at timestamptz, tres text, qos text) RETURNS SETOF fairshare.closing_row
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_closing_usage';
COMMENT ON FUNCTION fairshare.closing_usage IS 'Everyone''s usage at one moment, or their seconds of one TRES; with a QOS, only its total';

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
        SELECT NULL, NULL, NULL, u.usage, q.name, m.tres
        FROM (SELECT DISTINCT name FROM fairshare.qos q WHERE q.cluster = $1) q, measure m,
            fairshare.closing_usage($1, $2, m.tres, q.name) u
    )
    SELECT u.account, u.user_name, u.partition, u.qos, max(u.usage) FILTER (WHERE u.tres IS NULL),
        coalesce(string_agg(u.tres || '=' || u.usage / 60, ',' ORDER BY u.tres) FILTER (WHERE u.usage > 0 AND u.tres <> ''), '')
    FROM usage u
    GROUP BY 1, 2, 3, 4
    -- A site without a tree takes its users from the jobs and balances, so each keeps a row.
    HAVING u.user_name IS NOT NULL OR max(u.usage) > 0
$$;
COMMENT ON FUNCTION fairshare.closing_balances IS 'The balances that replace all that was charged up to this time';

-- An array or a heterogeneous job has 2^32 numbers: the first for "7_[0-9]", the next ones for "7_0", "7_1" and so on.
CREATE OR REPLACE FUNCTION fairshare.job_number(job_id text) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN job_id COLLATE "C" ~ '^[0-9]{1,18}$' THEN job_id::bigint
    WHEN job_id COLLATE "C" ~ '^[0-9]{1,9}[_+]([0-9]{1,9}$|\[)'
        THEN (pg_catalog.substring(job_id COLLATE "C", '^[0-9]+')::bigint << 32)
            + coalesce(pg_catalog.substring(job_id COLLATE "C", '[_+]([0-9]{1,9})$')::bigint + 1, 0)
    ELSE pg_catalog.hashtext(job_id COLLATE "C")::bigint - 2147483648
END;
COMMENT ON FUNCTION fairshare.job_number IS 'A number for a job id, such that neighbouring jobs or array tasks form a range; for any other id, a negative hash';

CREATE OR REPLACE FUNCTION fairshare.remove_runs(cluster text, before timestamptz, balance_time timestamptz) RETURNS bigint
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH removed AS (
        DELETE FROM fairshare.job j WHERE j.cluster = $1 AND j.end_time < $2 AND j.end_time <= $3
        RETURNING j.job_id, j.raw_job_id, j.submit_time
    ), number AS (
        SELECT fairshare.job_number(raw_job_id) AS n FROM removed
        UNION SELECT fairshare.job_number(job_id) FROM removed WHERE job_id <> raw_job_id
    ), series AS (
        -- range_agg() would hold every number in memory.
        SELECT int8range(min(n), max(n), '[]') AS numbers FROM (SELECT n, n - row_number() OVER (ORDER BY n) AS gap FROM number) s GROUP BY gap
    ), noted AS (
        INSERT INTO fairshare.purged_jobs AS p
        SELECT $1, $3, coalesce(range_agg(numbers), '{}'), (SELECT coalesce(min(submit_time), $3) FROM removed) FROM series
        ON CONFLICT (cluster, ended_before) DO UPDATE
        SET job_numbers = p.job_numbers + excluded.job_numbers, first_submit = least(p.first_submit, excluded.first_submit)
    )
    SELECT count(*) FROM removed
$$;
COMMENT ON FUNCTION fairshare.remove_runs IS 'Deletes the runs that a purge replaces, notes their job numbers, and counts them';

CREATE OR REPLACE FUNCTION fairshare.purges(since timestamptz) RETURNS SETOF fairshare.purged_jobs
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    -- The sum is a copy in memory; the stored value would be fetched again for each run that is tested.
    SELECT c.name, coalesce(p.ended_before, c.purged_before), coalesce(p.job_numbers + '{}', '{(,)}'),
        coalesce(p.first_submit, '-infinity')
    FROM fairshare.cluster c LEFT JOIN fairshare.purged_jobs p ON p.cluster = c.name
    WHERE coalesce(p.ended_before, c.purged_before) >= since
$$;
COMMENT ON FUNCTION fairshare.purges IS 'The rows of fairshare.purged_jobs from a time on; a purge that noted no numbers counts as having removed all';

CREATE OR REPLACE FUNCTION fairshare.drop_purged_runs() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    purge fairshare.purged_jobs;
    dropped bigint;
BEGIN
    IF NOT EXISTS (SELECT FROM fairshare.cluster WHERE purged_before IS NOT NULL) THEN
        RETURN NULL;
    END IF;
    FOR purge IN SELECT * FROM fairshare.purges((SELECT min(coalesce(n.end_time, n.start_time, n.submit_time)) FROM new_runs n)) LOOP
        -- An old export may show a purged run as it was while it ran, or as part of a pending array. Where no
        -- numbers were noted, a run that was seen after the purge is taken to be another one.
        EXECUTE 'DELETE FROM fairshare.job j USING new_runs n
                 WHERE (j.cluster, j.raw_job_id, j.submit_time) = (n.cluster, n.raw_job_id, n.submit_time) AND n.cluster = $1
                     AND coalesce(n.end_time, CASE WHEN upper_inf($3) THEN n.last_seen END, n.start_time, n.submit_time) <= $2
                     AND greatest(n.end_time, n.start_time, n.submit_time) >= $4
                     AND (fairshare.job_number(n.raw_job_id) <@ $3 OR fairshare.job_number(n.job_id) <@ $3
                          OR n.job_id ~ ''^[0-9]{1,9}_[[]''
                             AND int8range(fairshare.job_number(n.job_id), fairshare.job_number(n.job_id) + (1::bigint << 32)) && $3)'
        USING purge.cluster, purge.ended_before, purge.job_numbers, purge.first_submit;
        GET DIAGNOSTICS dropped = ROW_COUNT;
        IF dropped > 0 THEN
            RAISE NOTICE 'left out % that the purge at % has already counted', fairshare.count_of(dropped, 'run'), purge.ended_before;
        END IF;
    END LOOP;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION fairshare.drop_purged_runs IS 'Keeps a run that was purged from coming back, since the balances hold its usage';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_purge(before timestamptz, cluster text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET extra_float_digits = 1 AS $$
DECLARE
    cluster_name constant text := fairshare.only_cluster(cluster);
    site fairshare.cluster;
    cut timestamptz;
    closing jsonb;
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
    -- No further than the data, so that the times after it can still be ranked once their jobs arrive.
    cut := greatest(date_trunc('second', least(before, fairshare.data_through(cluster_name))), site.purged_before);
    closing := jsonb_agg(c) FROM fairshare.closing_balances(cluster_name, cut) c;

    INSERT INTO fairshare.purged_jobs SELECT * FROM fairshare.purges(site.purged_before) p WHERE p.cluster = cluster_name ON CONFLICT DO NOTHING;
    removed := fairshare.remove_runs(cluster_name, before, cut);
    UPDATE fairshare.cluster c SET purged_before = cut WHERE c.name = cluster_name;

    -- Resets and opening balances stay, since they also apply to the runs that are kept or arrive late.
    DELETE FROM fairshare.balance b
    WHERE b.cluster = cluster_name AND (b.kept_usage IS NOT NULL OR date_trunc('second', b.at) = cut);
    INSERT INTO fairshare.balance (cluster, at, account, user_name, partition, qos, raw_usage, tres_minutes, kept_usage, kept_tres_minutes)
    SELECT cluster_name, cut, b.account, b.user_name, b.partition, b.qos,
        coalesce(max(b.raw_usage) FILTER (WHERE NOT is_kept), 0), coalesce(max(b.tres_minutes) FILTER (WHERE NOT is_kept), ''),
        coalesce(max(b.raw_usage) FILTER (WHERE is_kept), 0), coalesce(max(b.tres_minutes) FILTER (WHERE is_kept), '')
    FROM (SELECT account, user_name, partition, qos, raw_usage, tres_minutes, false AS is_kept
          FROM jsonb_populate_recordset(NULL::fairshare.balance, closing)
          UNION ALL SELECT *, true FROM fairshare.closing_balances(cluster_name, cut)) b
    GROUP BY b.account, b.user_name, b.partition, b.qos;

    -- Only a replay of the purged runs could have used these.
    DELETE FROM fairshare.node n WHERE n.cluster = cluster_name AND n.valid_until <= cut;
    DELETE FROM fairshare.node_outage o WHERE o.cluster = cluster_name AND o.end_time <= cut;
    DELETE FROM fairshare.reservation r WHERE r.cluster = cluster_name AND r.end_time <= cut;

    PERFORM fairshare.repack();
    RETURN removed;
END
$$;
COMMENT ON FUNCTION @extschema@.fairshare_purge IS
    'Removes the runs that ended before a time, keeps what they still weigh as balances, and returns their number';
