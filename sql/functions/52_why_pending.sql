CREATE OR REPLACE FUNCTION @extschema@.fairshare_why_pending(
    job_id text DEFAULT NULL,
    versus_job text DEFAULT NULL,
    as_of timestamptz DEFAULT pg_catalog.now(),
    cluster text DEFAULT NULL,
    what_if text DEFAULT NULL)
RETURNS SETOF fairshare.pending_row
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 10;

COMMENT ON FUNCTION @extschema@.fairshare_why_pending(text, text, timestamptz, text, text) IS 'What holds a pending job, or each one, and until when';

-- With a form for each mix of types, an untyped id stays text: as a number, '12_3' would be 123.
CREATE OR REPLACE FUNCTION @extschema@.fairshare_why_pending(job_id bigint, versus_job text DEFAULT NULL,
    as_of timestamptz DEFAULT pg_catalog.now(), cluster text DEFAULT NULL, what_if text DEFAULT NULL)
RETURNS SETOF fairshare.pending_row LANGUAGE sql STABLE PARALLEL RESTRICTED
AS $$ SELECT * FROM @extschema@.fairshare_why_pending($1::pg_catalog.text, $2::pg_catalog.text, $3, $4, $5) $$;
COMMENT ON FUNCTION @extschema@.fairshare_why_pending(bigint, text, timestamptz, text, text) IS 'What holds a pending job; an id may be a number';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_why_pending(job_id bigint, versus_job bigint,
    as_of timestamptz DEFAULT pg_catalog.now(), cluster text DEFAULT NULL, what_if text DEFAULT NULL)
RETURNS SETOF fairshare.pending_row LANGUAGE sql STABLE PARALLEL RESTRICTED
AS $$ SELECT * FROM @extschema@.fairshare_why_pending($1::pg_catalog.text, $2::pg_catalog.text, $3, $4, $5) $$;
COMMENT ON FUNCTION @extschema@.fairshare_why_pending(bigint, bigint, timestamptz, text, text) IS 'What holds a pending job; an id may be a number';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_why_pending(job_id text, versus_job bigint,
    as_of timestamptz DEFAULT pg_catalog.now(), cluster text DEFAULT NULL, what_if text DEFAULT NULL)
RETURNS SETOF fairshare.pending_row LANGUAGE sql STABLE PARALLEL RESTRICTED
AS $$ SELECT * FROM @extschema@.fairshare_why_pending($1::pg_catalog.text, $2::pg_catalog.text, $3, $4, $5) $$;
COMMENT ON FUNCTION @extschema@.fairshare_why_pending(text, bigint, timestamptz, text, text) IS 'What holds a pending job; an id may be a number';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_versus(
    job_id text,
    versus_job text,
    as_of timestamptz DEFAULT pg_catalog.now(),
    cluster text DEFAULT NULL,
    what_if text DEFAULT NULL)
RETURNS SETOF fairshare.versus_row
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 10;

COMMENT ON FUNCTION @extschema@.fairshare_versus IS 'The priorities of two pending jobs, term by term';
