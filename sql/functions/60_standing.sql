CREATE OR REPLACE FUNCTION fairshare.data_through(cluster text) RETURNS timestamptz
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_data_through';
COMMENT ON FUNCTION fairshare.data_through IS 'How far the cluster''s jobs reach, whether loaded or attached';

CREATE OR REPLACE FUNCTION fairshare.live_standing(clusters text[], as_of timestamptz)
RETURNS SETOF fairshare.standing_row
LANGUAGE plpgsql STABLE STRICT PARALLEL RESTRICTED ROWS 1 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    cluster_name text;
    reach timestamptz;
BEGIN
    FOREACH cluster_name IN ARRAY clusters LOOP
        reach := fairshare.data_through(cluster_name);
        RETURN QUERY
        SELECT r.cluster, r.account, r.user_name, r.partition, r.parent_account, r.depth, r.raw_shares,
            r.norm_shares, r.raw_usage, r.norm_usage, r.effective_usage, nullif(r.level_fs, 'Infinity'),
            r.fairshare, r.rank, r.user_count, r.association_key, as_of, reach
        FROM @extschema@.fairshare_rank(as_of, cluster_name) r;
    END LOOP;
END
$$;
COMMENT ON FUNCTION fairshare.live_standing IS 'The rows of fairshare.standing for these clusters, computed now';

CREATE OR REPLACE FUNCTION fairshare.note_refresh_failure(cluster text, message text, hint text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE WARNING 'could not refresh cluster "%": %', cluster, message
        USING HINT = coalesce(nullif(hint, ''), 'fairshare.health lists this until a refresh succeeds.');
    INSERT INTO fairshare.refresh_failure VALUES (cluster, now(), message, nullif(hint, '')) ON CONFLICT DO NOTHING;
END
$$;
COMMENT ON FUNCTION fairshare.note_refresh_failure IS 'Warns of a cluster that a refresh must leave out, and records it';

CREATE OR REPLACE FUNCTION fairshare.next_standing() RETURNS SETOF fairshare.standing_row
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- REFRESH takes no argument, so fairshare_refresh() leaves its own in a setting.
    as_of constant timestamptz := coalesce(nullif(current_setting('fairshare_refresh.as_of', true), '')::timestamptz, now());
    clusters constant text[] := ARRAY(SELECT k.name FROM fairshare.known_cluster k ORDER BY 1);
    cluster_name text;
    failures integer := 0;
    hint text;
BEGIN
    DELETE FROM fairshare.refresh_failure;
    FOREACH cluster_name IN ARRAY clusters LOOP
        BEGIN
            RETURN QUERY SELECT * FROM fairshare.live_standing(ARRAY[cluster_name], as_of);
        EXCEPTION WHEN OTHERS THEN
            failures := failures + 1;
            IF failures = cardinality(clusters) THEN
                RAISE;
            END IF;
            GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
            PERFORM fairshare.note_refresh_failure(cluster_name, SQLERRM, hint);
            RETURN QUERY SELECT * FROM fairshare.stored_standing s WHERE s.cluster = cluster_name;
        END;
    END LOOP;
END
$$;
COMMENT ON FUNCTION fairshare.next_standing IS 'What a refresh stores; a cluster that cannot be ranked keeps its rows';

-- Populated, though empty, and never dumped: after a restore it can be read and refreshed concurrently.
CREATE MATERIALIZED VIEW IF NOT EXISTS fairshare.stored_standing AS SELECT * FROM fairshare.next_standing() WITH DATA;
CREATE UNIQUE INDEX IF NOT EXISTS stored_standing_key ON fairshare.stored_standing (association_key);
CREATE INDEX IF NOT EXISTS stored_standing_account ON fairshare.stored_standing (cluster, account);
CREATE INDEX IF NOT EXISTS stored_standing_user_name ON fairshare.stored_standing (user_name);
COMMENT ON MATERIALIZED VIEW fairshare.stored_standing IS 'What the last refresh stored; read it through fairshare.standing';

CREATE OR REPLACE FUNCTION fairshare.standing_keys_of(viewer text) RETURNS SETOF text
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED ROWS 4 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    WITH RECURSIVE path AS (
        SELECT association_key, cluster, account AS above FROM fairshare.stored_standing WHERE user_name = viewer
        UNION
        SELECT association_key, cluster, account
        FROM fairshare.coordinated_accounts(viewer) JOIN fairshare.stored_standing USING (cluster, account)
        UNION
        SELECT s.association_key, s.cluster, s.parent_account
        FROM path p JOIN fairshare.stored_standing s ON s.cluster = p.cluster AND s.account = p.above AND s.user_name IS NULL
    )
    SELECT association_key FROM path;
END
$$;
COMMENT ON FUNCTION fairshare.standing_keys_of IS 'The rows of the stored standing that a user may see: their own, those that they coordinate, and the accounts above';

CREATE OR REPLACE FUNCTION fairshare.unstored_clusters() RETURNS text[]
LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_unstored_clusters';
COMMENT ON FUNCTION fairshare.unstored_clusters IS 'The clusters that no refresh has met yet; NULL if there are none';

CREATE OR REPLACE VIEW fairshare.standing AS SELECT * FROM fairshare.standing_row;
COMMENT ON VIEW fairshare.standing IS 'Each association''s fair-share as of the last refresh, or computed now for a cluster that has had none';
COMMENT ON COLUMN fairshare.standing.cluster IS 'The cluster';
COMMENT ON COLUMN fairshare.standing.account IS 'The account, or the user''s account';
COMMENT ON COLUMN fairshare.standing.user_name IS 'The user; NULL for an account';
COMMENT ON COLUMN fairshare.standing.partition IS 'The association''s partition, if it has one';
COMMENT ON COLUMN fairshare.standing.parent_account IS 'The account above this row';
COMMENT ON COLUMN fairshare.standing.depth IS 'Levels below root';
COMMENT ON COLUMN fairshare.standing.raw_shares IS 'RawShares; NULL for "parent"';
COMMENT ON COLUMN fairshare.standing.norm_shares IS 'NormShares';
COMMENT ON COLUMN fairshare.standing.raw_usage IS 'RawUsage: decayed billing-seconds, with all that lies below';
COMMENT ON COLUMN fairshare.standing.norm_usage IS 'NormUsage: the part of the cluster''s usage';
COMMENT ON COLUMN fairshare.standing.effective_usage IS 'EffectvUsage';
COMMENT ON COLUMN fairshare.standing.level_fs IS 'LevelFS: above 1 is under-served among siblings; NULL where it is infinite';
COMMENT ON COLUMN fairshare.standing.fairshare IS 'FairShare: the factor in job priority, from 0 to 1';
COMMENT ON COLUMN fairshare.standing.rank IS 'The user''s place; 1 goes first';
COMMENT ON COLUMN fairshare.standing.user_count IS 'How many user associations were ranked';
COMMENT ON COLUMN fairshare.standing.association_key IS 'One stable value to join on';
COMMENT ON COLUMN fairshare.standing.as_of IS 'The time for which this was computed';
COMMENT ON COLUMN fairshare.standing.data_through IS 'How far the jobs reached then; usage after it is missing';
