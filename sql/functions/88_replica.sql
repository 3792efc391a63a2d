-- A publication of all tables includes what the publisher has derived, such as its packed copy. A
-- subscriber derives its own, and the two must not mix.
CREATE OR REPLACE FUNCTION fairshare.skip_replicated_row() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (SELECT backend_type FROM pg_stat_get_activity(pg_backend_pid())) LIKE 'logical replication%' THEN
        RETURN NULL;
    END IF;
    RETURN coalesce(NEW, OLD);
END
$$;
COMMENT ON FUNCTION fairshare.skip_replicated_row IS 'Drops rows that another server has derived';
