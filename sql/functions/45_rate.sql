CREATE OR REPLACE FUNCTION @extschema@.fairshare_rate(tres text, "partition" text DEFAULT NULL, qos text DEFAULT NULL,
    as_of timestamptz DEFAULT pg_catalog.now(), cluster text DEFAULT NULL, what_if text DEFAULT NULL)
RETURNS float8 LANGUAGE c STABLE PARALLEL RESTRICTED COST 10000 AS 'MODULE_PATHNAME', 'fairshare_rate';
COMMENT ON FUNCTION @extschema@.fairshare_rate IS
    'The billing units that a job with these TRES is charged, by the weights of its partition and the usage factor of its QOS';
