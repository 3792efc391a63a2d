-- Helpers for comparing with the sprio, squeue and counters of the recording that is loaded.

-- The rows of each snapshot's file of this name, split into cells.
CREATE FUNCTION pg_temp.recorded_rows(file text, OUT as_of timestamptz, OUT c text[]) RETURNS SETOF record
LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT f.as_of, string_to_array(l.line, '|')
    FROM recorded_file f, string_to_table(convert_from(f.data, 'UTF8'), E'\n') WITH ORDINALITY l(line, number)
    WHERE f.name = file AND f.path LIKE 'at/%' AND l.number > 1 AND l.line <> '';
END
$$;

-- Makes a snapshot's squeue and sprio the loaded ones.
CREATE FUNCTION pg_temp.load_queue(at timestamptz) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM fairshare.queue;
    DELETE FROM fairshare.reported_priority;
    DELETE FROM fairshare.report;
    PERFORM fairshare_load(f.data, 'lab', NULL, at)
    FROM recorded_file f WHERE f.as_of = at AND f.name IN ('squeue.txt', 'sprio.txt');
END
$$;

CREATE FUNCTION pg_temp.queue_times() RETURNS SETOF timestamptz LANGUAGE sql AS $$
    SELECT DISTINCT as_of FROM pg_temp.recorded_rows('squeue.txt') ORDER BY 1
$$;
