-- How a user table of jobs is read. These touch no extension table, so anyone may call them.

CREATE OR REPLACE FUNCTION fairshare.time_from_text("time" text, time_zone text) RETURNS timestamptz
    AS 'MODULE_PATHNAME', 'fairshare_time_from_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.time_from_text IS 'Reads a time as sacct prints it';

CREATE OR REPLACE FUNCTION fairshare.interval_from_text(length text, bare_seconds boolean) RETURNS interval
    AS 'MODULE_PATHNAME', 'fairshare_interval_from_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.interval_from_text IS 'Reads a length of time as sacct prints it';

CREATE OR REPLACE FUNCTION fairshare.tally_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'fairshare_tally_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.tally_combine IS 'Support for fairshare.tally()';

CREATE OR REPLACE FUNCTION fairshare.tally_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'fairshare_tally_serialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.tally_serialize IS 'Support for fairshare.tally()';

CREATE OR REPLACE FUNCTION fairshare.tally_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'fairshare_tally_deserialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.tally_deserialize IS 'Support for fairshare.tally()';

CREATE OR REPLACE FUNCTION fairshare.tally_final(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'fairshare_tally_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.tally_final IS 'Support for fairshare.tally()';

-- The first argument says what to sum (tally_message.c); then come a run's columns. Few tables have the last four, and every
-- argument costs time for each row, so there is a form without them.
DO $do$
DECLARE
    common constant text := 'bytea, text, text, text, text, text, float8, float8, timestamptz, timestamptz, interval';
    arguments text;
BEGIN
    FOREACH arguments IN ARRAY ARRAY[common, common || ', text, timestamptz, interval, boolean'] LOOP
        EXECUTE pg_catalog.format($$
            CREATE OR REPLACE FUNCTION fairshare.tally_add(internal, %1$s) RETURNS internal
                AS 'MODULE_PATHNAME', 'fairshare_tally_add' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
            COMMENT ON FUNCTION fairshare.tally_add(internal, %1$s) IS 'Support for fairshare.tally()';

            CREATE OR REPLACE AGGREGATE fairshare.tally(%1$s) (
                SFUNC = fairshare.tally_add, STYPE = internal, FINALFUNC = fairshare.tally_final,
                COMBINEFUNC = fairshare.tally_combine, SERIALFUNC = fairshare.tally_serialize,
                DESERIALFUNC = fairshare.tally_deserialize, PARALLEL = SAFE);
            COMMENT ON AGGREGATE fairshare.tally(%1$s) IS 'Internal: charges runs to their users';
        $$, arguments);
    END LOOP;
END
$do$;
