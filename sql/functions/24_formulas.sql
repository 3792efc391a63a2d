-- The engine's formulas, for those who write their own queries. They read no table.

CREATE OR REPLACE FUNCTION fairshare.decayed_usage_combine(point, point) RETURNS point
    AS 'MODULE_PATHNAME', 'fairshare_decayed_usage_combine' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.decayed_usage_combine IS 'Support for fairshare_decayed_usage()';

CREATE OR REPLACE FUNCTION fairshare.decayed_usage_final(point) RETURNS float8
    AS 'MODULE_PATHNAME', 'fairshare_decayed_usage_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.decayed_usage_final IS 'Support for fairshare_decayed_usage()';

DO $do$
DECLARE
    run constant text := 'billing float8, start_time timestamptz, end_time timestamptz, as_of timestamptz, half_life interval';
    steps constant text := run || ', calc_period interval, first_calculation timestamptz';
    arguments text;
    how text;
BEGIN
    FOR arguments, how IN VALUES
        (run, 'under continuous decay'),
        (steps, 'by Slurm''s steps'),
        (steps || ', limits boolean', 'by Slurm''s steps; without limits, end slices are not charged')
    LOOP
        EXECUTE pg_catalog.format($$
            CREATE OR REPLACE FUNCTION fairshare.decayed_usage_add(state point, %1$s) RETURNS point
                AS 'MODULE_PATHNAME', 'fairshare_decayed_usage_add' LANGUAGE C IMMUTABLE PARALLEL SAFE;
            COMMENT ON FUNCTION fairshare.decayed_usage_add(point, %1$s) IS 'Support for fairshare_decayed_usage()';

            CREATE OR REPLACE AGGREGATE @extschema@.fairshare_decayed_usage(%1$s) (
                SFUNC = fairshare.decayed_usage_add, STYPE = point, INITCOND = '(0,0)',
                COMBINEFUNC = fairshare.decayed_usage_combine, FINALFUNC = fairshare.decayed_usage_final,
                PARALLEL = SAFE);
            COMMENT ON AGGREGATE @extschema@.fairshare_decayed_usage(%1$s) IS %2$L;
        $$, arguments, 'Billing-seconds left at as_of, ' || how);
    END LOOP;
END
$do$;

CREATE OR REPLACE FUNCTION @extschema@.fairshare_level_fs(shares float8, sibling_shares float8, usage float8, sibling_usage float8)
    RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.fairshare_level_fs IS 'Level FS; both totals include the row itself';

CREATE OR REPLACE FUNCTION fairshare.fair_tree_factor(rank integer, user_count integer)
    RETURNS float8 AS 'MODULE_PATHNAME', 'fairshare_fair_tree_factor' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.fair_tree_factor IS 'The factor that Fair Tree gives to a rank';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_classic_factor(effective_usage float8, norm_shares float8, dampening float8 DEFAULT 1)
    RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION @extschema@.fairshare_classic_factor IS 'The classic fair-share factor, 2^(-usage / shares / dampening)';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_billing(tres text, weights text DEFAULT NULL, flags text DEFAULT NULL)
    RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION @extschema@.fairshare_billing IS 'A job''s rate under these TRESBillingWeights and PriorityFlags; its CPUs without weights';

CREATE OR REPLACE FUNCTION @extschema@.fairshare_tres(tres text, name text)
    RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION @extschema@.fairshare_tres IS 'One count from a TRES list, memory in MiB; 0 if it is missing';
