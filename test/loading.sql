-- Helpers for the pgTAP tests of job files.
SET LOCAL timezone = 'UTC';
SET LOCAL client_min_messages = warning;

CREATE FUNCTION pg_temp.forget() RETURNS void LANGUAGE sql AS $$
    DELETE FROM fairshare.job; DELETE FROM fairshare.cluster;
$$;

CREATE FUNCTION pg_temp.bytes(VARIADIC lines text[]) RETURNS bytea LANGUAGE sql AS $$
    SELECT convert_to(array_to_string(lines, E'\n') || E'\n', 'UTF8')
$$;

CREATE FUNCTION pg_temp.load(file bytea, time_zone text DEFAULT 'UTC', columns text DEFAULT NULL)
RETURNS fairshare.load_result LANGUAGE sql AS $$
    SELECT * FROM fairshare_load(file, time_zone => time_zone, as_of => '2026-01-01', columns => columns)
$$;

-- Each user's usage without decay, as in "ana=7200 bo=100".
CREATE FUNCTION pg_temp.usage(what_if text DEFAULT '') RETURNS text LANGUAGE sql AS $$
    SELECT coalesce(string_agg(user_name || '=' || round(raw_usage), ' ' ORDER BY user_name, cluster), 'none')
    FROM fairshare_rank('2026-01-02', what_if => 'PriorityDecayHalfLife=0 PriorityCalcPeriod=0; ' || what_if)
    WHERE user_name IS NOT NULL AND raw_usage > 0
$$;

-- Loads a file into an empty database. Gives the number of runs, the usage, and any problems.
CREATE FUNCTION pg_temp.outcome(file bytea, time_zone text DEFAULT 'UTC', columns text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    problems text[];
BEGIN
    PERFORM pg_temp.forget();
    problems := (pg_temp.load(file, time_zone, columns)).problems;
    RETURN array_to_string(format('%s: %s', (SELECT count(*) FROM fairshare.job), pg_temp.usage()) || problems, '; ');
EXCEPTION WHEN OTHERS THEN
    RETURN format('ERROR %s: %s', SQLSTATE, SQLERRM);
END
$$;

-- The same for a table that lacks some of the needed columns. They are put in front, so that each
-- line that starts with a digit is a run of ana with one CPU for 100 seconds, unless it says otherwise.
CREATE FUNCTION pg_temp.completed(VARIADIC lines text[]) RETURNS bytea LANGUAGE sql AS $$
    SELECT pg_temp.bytes(VARIADIC array_agg(CASE WHEN n = 1 THEN names WHEN line ~ '^\d' THEN cells ELSE '' END || line ORDER BY n))
    FROM unnest(lines) WITH ORDINALITY l (line, n),
         (SELECT coalesce(string_agg(name || '|', ''), '') AS names, coalesce(string_agg(cell || '|', ''), '') AS cells
          FROM (VALUES ('Account', 'lab', 'Account'), ('User', 'ana', 'User'), ('Start', '1740823200', 'Start'),
                       ('End', '1740823300', 'End|Elapsed'), ('NCPUS', '1', 'CPUS|AllocTRES')) d (name, cell, unless)
          WHERE lines[1] !~ unless) missing
$$;

CREATE FUNCTION pg_temp.table_outcome(VARIADIC lines text[]) RETURNS text LANGUAGE sql AS $$
    SELECT pg_temp.outcome(pg_temp.completed(VARIADIC lines))
$$;

-- An expression over every run, in the order of their ids.
CREATE FUNCTION pg_temp.runs(expression text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE format($q$SELECT string_agg(coalesce((%s)::text, 'null'), ' ' ORDER BY cluster, raw_job_id, submit_time)
                      FROM fairshare.job$q$, expression) INTO result;
    RETURN result;
END
$$;
