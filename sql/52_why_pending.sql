CREATE TYPE fairshare.pending_row AS (
    reason text,
    explanation text,
    limit_clears_at timestamptz,
    job_id text,
    account text,
    user_name text,
    partition text,
    priority bigint,
    jobs_ahead integer,
    deciding_term text,
    limit_name text,
    freed_by_job text,
    freed_at timestamptz,
    reported_reason text,
    known_at timestamptz,
    cluster text
);

COMMENT ON TYPE fairshare.pending_row IS 'What holds one pending job';
COMMENT ON COLUMN fairshare.pending_row.reason IS 'The cause in squeue''s words; None if the data shows none, NULL if the job is not pending';
COMMENT ON COLUMN fairshare.pending_row.explanation IS 'The cause in sentences and numbers';
COMMENT ON COLUMN fairshare.pending_row.limit_clears_at IS 'The first calculation at which the job fits its limits on minutes, if nothing else starts; infinity for never';
COMMENT ON COLUMN fairshare.pending_row.job_id IS 'The job, as squeue prints it';
COMMENT ON COLUMN fairshare.pending_row.account IS 'The job''s account';
COMMENT ON COLUMN fairshare.pending_row.user_name IS 'The job''s user';
COMMENT ON COLUMN fairshare.pending_row.partition IS 'The job''s partitions; with priority, the one in which it stands best';
COMMENT ON COLUMN fairshare.pending_row.priority IS 'Its priority there; NULL unless it only waits for its turn';
COMMENT ON COLUMN fairshare.pending_row.jobs_ahead IS 'How many pending jobs go before it there';
COMMENT ON COLUMN fairshare.pending_row.deciding_term IS 'What puts those jobs, or the first of it and versus_job, ahead: a column of fairshare_priority(), submit_time or job_id';
COMMENT ON COLUMN fairshare.pending_row.limit_name IS 'The limit that holds the job, in sacctmgr''s word';
COMMENT ON COLUMN fairshare.pending_row.freed_by_job IS 'The running job whose end makes room, if jobs run to their time limits';
COMMENT ON COLUMN fairshare.pending_row.freed_at IS 'When the time limit of that job is up';
COMMENT ON COLUMN fairshare.pending_row.reported_reason IS 'The Reason in the loaded squeue';
COMMENT ON COLUMN fairshare.pending_row.known_at IS 'How far the loaded queue and jobs reach, if that is before as_of';
COMMENT ON COLUMN fairshare.pending_row.cluster IS 'The cluster';

CREATE FUNCTION @extschema@.fairshare_why_pending(
    job_id text DEFAULT NULL,
    versus_job text DEFAULT NULL,
    as_of timestamptz DEFAULT pg_catalog.now(),
    cluster text DEFAULT NULL,
    what_if text DEFAULT NULL)
RETURNS SETOF fairshare.pending_row
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 10;

COMMENT ON FUNCTION @extschema@.fairshare_why_pending IS 'What holds a pending job, or each one, and until when';

-- With a form for each mix of types, an untyped id stays text: as a number, '12_3' would be 123.
CREATE FUNCTION @extschema@.fairshare_why_pending(job_id bigint, versus_job text DEFAULT NULL,
    as_of timestamptz DEFAULT pg_catalog.now(), cluster text DEFAULT NULL, what_if text DEFAULT NULL)
RETURNS SETOF fairshare.pending_row LANGUAGE sql STABLE PARALLEL RESTRICTED
AS $$ SELECT * FROM @extschema@.fairshare_why_pending($1::pg_catalog.text, $2::pg_catalog.text, $3, $4, $5) $$;
COMMENT ON FUNCTION @extschema@.fairshare_why_pending(bigint, text, timestamptz, text, text) IS 'What holds a pending job; an id may be a number';

CREATE FUNCTION @extschema@.fairshare_why_pending(job_id bigint, versus_job bigint,
    as_of timestamptz DEFAULT pg_catalog.now(), cluster text DEFAULT NULL, what_if text DEFAULT NULL)
RETURNS SETOF fairshare.pending_row LANGUAGE sql STABLE PARALLEL RESTRICTED
AS $$ SELECT * FROM @extschema@.fairshare_why_pending($1::pg_catalog.text, $2::pg_catalog.text, $3, $4, $5) $$;
COMMENT ON FUNCTION @extschema@.fairshare_why_pending(bigint, bigint, timestamptz, text, text) IS 'What holds a pending job; an id may be a number';

CREATE FUNCTION @extschema@.fairshare_why_pending(job_id text, versus_job bigint,
    as_of timestamptz DEFAULT pg_catalog.now(), cluster text DEFAULT NULL, what_if text DEFAULT NULL)
RETURNS SETOF fairshare.pending_row LANGUAGE sql STABLE PARALLEL RESTRICTED
AS $$ SELECT * FROM @extschema@.fairshare_why_pending($1::pg_catalog.text, $2::pg_catalog.text, $3, $4, $5) $$;
COMMENT ON FUNCTION @extschema@.fairshare_why_pending(text, bigint, timestamptz, text, text) IS 'What holds a pending job; an id may be a number';
