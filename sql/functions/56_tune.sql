CREATE OR REPLACE FUNCTION @extschema@.fairshare_tune(
    aim text,
    vary text DEFAULT NULL,
    since timestamptz DEFAULT NULL,
    until timestamptz DEFAULT NULL,
    replays integer DEFAULT 100,
    cluster text DEFAULT NULL
) RETURNS SETOF fairshare.proposal
AS 'MODULE_PATHNAME', 'fairshare_tune' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 4;

COMMENT ON FUNCTION @extschema@.fairshare_tune IS 'Searches the settings for an aim: shares, wait or worst_wait';
