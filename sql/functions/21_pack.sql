CREATE OR REPLACE FUNCTION fairshare.pack_changes() RETURNS trigger
    AS 'MODULE_PATHNAME', 'fairshare_pack_changes' LANGUAGE C;
COMMENT ON FUNCTION fairshare.pack_changes IS 'Packs the runs that a statement added, and marks those that it removed';

CREATE OR REPLACE FUNCTION fairshare.pack_truncate() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    TRUNCATE fairshare.pack_segment, fairshare.pack_mark, fairshare.pack_total, fairshare.pack_page;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION fairshare.pack_truncate IS 'Empties the packed copy with fairshare.job';

-- Logical replication fires no statement triggers, so a subscriber marks row by row.
CREATE OR REPLACE FUNCTION fairshare.pack_mark_row() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO fairshare.pack_mark (cluster, since, until)
    SELECT DISTINCT run.cluster, since, since + 1024
    FROM (VALUES (OLD.cluster, OLD.end_time), (NEW.cluster, NEW.end_time)) run (cluster, end_time),
         LATERAL (SELECT floor(date_part('epoch', run.end_time) / 1024)::bigint * 1024) mark (since)
    WHERE run.end_time IS NOT NULL;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION fairshare.pack_mark_row IS 'Marks a replicated run as not packed';

-- ENABLE TRIGGER ALL, as in pg_restore --disable-triggers, forgets which triggers are for replicas. One that is disabled
-- stays so. If a table is busy, the next repack tries again.
CREATE OR REPLACE FUNCTION fairshare.rearm_triggers() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wrong record;
BEGIN
    FOR wrong IN
        SELECT t.tgrelid::regclass AS relation, t.tgname, ours.clause
        FROM (VALUES ('pack_inserts', 'O', ''), ('pack_updates', 'O', ''), ('pack_deletes', 'O', ''), ('pack_truncate', 'A', 'ALWAYS'),
                     ('pack_replicated', 'R', 'REPLICA'), ('skip_replicated_row', 'R', 'REPLICA')) ours (name, state, clause)
        JOIN pg_trigger t ON t.tgname = ours.name AND t.tgenabled::text NOT IN (ours.state, 'D')
        JOIN pg_class c ON c.oid = t.tgrelid AND c.relnamespace = 'fairshare'::regnamespace
        -- The rebuild that follows needs a snapshot that is taken after the lock.
        WHERE current_setting('transaction_isolation') = 'read committed'
    LOOP
        EXECUTE format('LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE NOWAIT', wrong.relation);
        EXECUTE format('ALTER TABLE %s ENABLE %s TRIGGER %I', wrong.relation, wrong.clause, wrong.tgname);
    END LOOP;
EXCEPTION WHEN lock_not_available OR object_in_use THEN
    NULL;
END
$$;
COMMENT ON FUNCTION fairshare.rearm_triggers IS 'Puts the enabled triggers of the packed copy back into the state in which they were installed';

CREATE OR REPLACE FUNCTION fairshare.renew_totals(cluster text) RETURNS void
    AS 'MODULE_PATHNAME', 'fairshare_renew_totals' LANGUAGE C STRICT;
COMMENT ON FUNCTION fairshare.renew_totals IS 'Brings a cluster''s rows of fairshare.pack_total up to date';

-- Totals only save time. A policy that cannot be ranked must not stop the load that mends it.
CREATE OR REPLACE FUNCTION fairshare.try_totals(cluster text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM fairshare.renew_totals(cluster);
EXCEPTION WHEN data_exception OR syntax_error_or_access_rule_violation OR program_limit_exceeded
        OR object_not_in_prerequisite_state THEN
    DELETE FROM fairshare.pack_total t WHERE t.cluster = try_totals.cluster;
END
$$;
COMMENT ON FUNCTION fairshare.try_totals IS 'Renews a cluster''s totals, or drops them if its policy is broken';

CREATE OR REPLACE FUNCTION fairshare.repack(rebuild boolean DEFAULT false) RETURNS void
    AS 'MODULE_PATHNAME', 'fairshare_repack' LANGUAGE C STRICT;
COMMENT ON FUNCTION fairshare.repack IS 'Tidies the packed copy of fairshare.job, as loads and refreshes do; or makes it anew';
