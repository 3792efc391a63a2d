CREATE OR REPLACE FUNCTION @extschema@.fairshare_refresh(as_of timestamptz DEFAULT pg_catalog.now()) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    moment constant timestamptz := coalesce(as_of, now());
    cluster_name text;
    hint text;
    daily_errors jsonb := '{}';
BEGIN
    IF NOT isfinite(moment) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('as_of must be finite, not "%s"', moment);
    END IF;

    -- First, as in a transaction that loads and then refreshes: the other order could deadlock with it.
    PERFORM fairshare.repack();
    -- One refresh at a time. Readers pass.
    LOCK TABLE fairshare.refresh_failure IN EXCLUSIVE MODE;
    PERFORM fairshare.grant_new_objects();

    -- The days come first, since their scan of an attached table serves the standing too.
    PERFORM fairshare.prune_daily();
    FOR cluster_name IN SELECT k.name FROM fairshare.known_cluster k LOOP
        BEGIN
            PERFORM fairshare.extend_daily(moment, cluster_name);
        EXCEPTION WHEN OTHERS THEN
            GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
            daily_errors := daily_errors || jsonb_build_object(cluster_name, ARRAY[SQLERRM, hint]);
        END;
    END LOOP;
    PERFORM fairshare.store_standing(moment);

    FOR cluster_name IN
        SELECT k.name FROM fairshare.known_cluster k EXCEPT SELECT f.cluster FROM fairshare.refresh_failure f
    LOOP
        IF daily_errors ? cluster_name THEN
            PERFORM fairshare.note_refresh_failure(cluster_name, 'its daily history failed: ' || (daily_errors -> cluster_name ->> 0),
                daily_errors -> cluster_name ->> 1);
        END IF;
        BEGIN
            PERFORM fairshare.store_starts(moment, cluster_name);
        EXCEPTION WHEN OTHERS THEN
            RAISE WARNING 'could not estimate when the jobs of cluster "%" start: %', cluster_name, SQLERRM;
        END;
    END LOOP;

    BEGIN
        PERFORM fairshare.renew_user_roles();
    EXCEPTION WHEN OTHERS THEN
        RAISE WARNING 'could not renew the users'' roles: %', SQLERRM USING HINT = 'Call fairshare_keep_roles() again.';
    END;
    RETURN (SELECT count(*) FROM fairshare.stored_standing);
END
$$;
COMMENT ON FUNCTION @extschema@.fairshare_refresh IS
    'Renews fairshare.standing and fairshare.daily without blocking readers; returns the rows of the standing';

CREATE OR REPLACE FUNCTION fairshare.empty_catalog_caches() RETURNS void LANGUAGE sql AS '';
COMMENT ON FUNCTION fairshare.empty_catalog_caches IS 'Does nothing. A dump of version 1.0.0 grants on it, and could not be restored without it';

-- A concurrent refresh analyzes two temporary copies, for a plan that could only be a hash join.
CREATE OR REPLACE FUNCTION fairshare.store_standing(as_of timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET default_statistics_target = 1 SET work_mem = '64MB' SET jit = off AS $$
BEGIN
    PERFORM set_config('fairshare_refresh.as_of', to_json(as_of) #>> '{}', true);
    REFRESH MATERIALIZED VIEW CONCURRENTLY fairshare.stored_standing;
    PERFORM set_config('fairshare_refresh.as_of', '', true);
END
$$;
COMMENT ON FUNCTION fairshare.store_standing IS 'Refreshes the materialized view for this time';
