-- What a load does with the outages and reservations that are stored already. Each function takes the
-- file's rows as a JSON array, and returns the name of each row that has changed.

CREATE OR REPLACE FUNCTION fairshare.revise_outages(cluster text, outages json) RETURNS SETOF text
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    UPDATE fairshare.node_outage o
    SET end_time = new.end_time, state = coalesce(new.state, o.state), reason = coalesce(new.reason, o.reason), as_of = new.as_of
    FROM json_populate_recordset(NULL::fairshare.node_outage, $2) new
    WHERE (o.cluster, o.node, o.start_time) = ($1, new.node, new.start_time)
      -- An export that saw the end is the later one, whatever time it was loaded with.
      AND (new.end_time IS NOT NULL, new.as_of) >= (o.end_time IS NOT NULL, o.as_of)
      AND (new.end_time, coalesce(new.state, o.state), coalesce(new.reason, o.reason)) IS DISTINCT FROM (o.end_time, o.state, o.reason)
    RETURNING o.node
$$;
COMMENT ON FUNCTION fairshare.revise_outages IS 'Gives stored outages the end, state and reason that a later export has';

CREATE OR REPLACE FUNCTION fairshare.revise_reservations(cluster text, reservations json) RETURNS SETOF text
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH listed AS (
        SELECT r.name, r.start_time, new.as_of, new.end_time, v.*, r.start_time > r.as_of AS was_planned,
            (new.end_time, v.nodes, v.tres, v.flags) IS DISTINCT FROM (r.end_time, r.nodes, r.tres, r.flags) AS differs
        FROM json_populate_recordset(NULL::fairshare.reservation, $2) new
        JOIN fairshare.reservation r ON (r.cluster, r.name, r.start_time) = ($1, new.name, new.start_time) AND r.as_of <= new.as_of,
        LATERAL (VALUES (coalesce(new.nodes, r.nodes), coalesce(new.tres, r.tres), coalesce(new.flags, r.flags))) v (nodes, tres, flags)
    ), revised AS (
        UPDATE fairshare.reservation r
        SET end_time = l.end_time, nodes = l.nodes, tres = l.tres, flags = l.flags, as_of = l.as_of
        FROM listed l
        -- A reservation that has not begun is dropped unless its as_of keeps up with the exports.
        WHERE (r.cluster, r.name, r.start_time) = ($1, l.name, l.start_time) AND (l.differs OR l.was_planned)
        RETURNING r.name, l.differs
    )
    SELECT name FROM revised WHERE differs
$$;
COMMENT ON FUNCTION fairshare.revise_reservations IS 'Gives stored reservations the end, nodes and flags that a later export has';
