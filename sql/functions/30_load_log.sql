-- Loads of other clusters may be pruning too. Skipping their rows keeps them from waiting in turn.
CREATE OR REPLACE FUNCTION fairshare.prune_loads(newest bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    expired bigint := newest - 10000;
BEGIN
    DELETE FROM fairshare.load WHERE id = ANY (ARRAY(
        SELECT id FROM fairshare.load WHERE id <= expired FOR UPDATE SKIP LOCKED));

    IF EXISTS (SELECT FROM fairshare.load_problem WHERE load_id = newest) THEN
        expired := greatest(expired, (SELECT load_id FROM fairshare.load_problem
                                      ORDER BY load_id DESC OFFSET 100000 LIMIT 1));
    END IF;
    DELETE FROM fairshare.load_problem WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM fairshare.load_problem WHERE load_id <= expired FOR UPDATE SKIP LOCKED));
END
$$;
COMMENT ON FUNCTION fairshare.prune_loads IS 'Keeps fairshare.load and fairshare.load_problem from growing; each load calls it';
