CREATE OR REPLACE FUNCTION @extschema@.fairshare_entitlement(since timestamptz DEFAULT NULL, until timestamptz DEFAULT NULL,
    cluster text DEFAULT NULL, what_if text DEFAULT NULL)
RETURNS SETOF fairshare.entitlement
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'fairshare_entitlement';
COMMENT ON FUNCTION @extschema@.fairshare_entitlement IS 'Each account''s and user''s usage in a period, by default the last 365 days, against their entitlement';
