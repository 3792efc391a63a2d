CREATE OR REPLACE FUNCTION fairshare.is_what_if(change text) RETURNS boolean
    AS 'MODULE_PATHNAME', 'fairshare_is_what_if' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.is_what_if IS 'Whether the text changes anything; raises an error if it is not a what-if';

CREATE OR REPLACE FUNCTION fairshare.check_override() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT fairshare.is_what_if(NEW.change) THEN
        RAISE check_violation USING MESSAGE = format('the override "%s" changes nothing', NEW.change);
    END IF;
    RETURN NEW;
END
$$;
COMMENT ON FUNCTION fairshare.check_override IS 'Refuses an override that is not a what-if';

COMMENT ON TABLE fairshare.override IS 'Stored what-ifs, for policy that no export shows';
COMMENT ON COLUMN fairshare.override.cluster IS 'The cluster whose policy it changes';
COMMENT ON COLUMN fairshare.override.change IS 'In the syntax of what_if';
COMMENT ON COLUMN fairshare.override.added IS 'Later overrides win';
COMMENT ON COLUMN fairshare.override.id IS 'Identifies the row for logical replication';

-- Rows written with plain SQL need no row in fairshare.cluster. The recursion hops along an index.
CREATE OR REPLACE VIEW fairshare.known_cluster AS
WITH RECURSIVE with_jobs AS (
    SELECT min(cluster) AS name FROM fairshare.job
    UNION ALL
    SELECT (SELECT min(cluster) FROM fairshare.job WHERE cluster > name) FROM with_jobs WHERE name IS NOT NULL
), with_tree AS (
    SELECT min(cluster) AS name FROM fairshare.association
    UNION ALL
    SELECT (SELECT min(cluster) FROM fairshare.association WHERE cluster > name) FROM with_tree WHERE name IS NOT NULL
)
SELECT name FROM fairshare.cluster
UNION SELECT name FROM with_jobs WHERE name IS NOT NULL
UNION SELECT name FROM with_tree WHERE name IS NOT NULL;
COMMENT ON VIEW fairshare.known_cluster IS 'Every cluster that has a row in cluster, job or association';
COMMENT ON COLUMN fairshare.known_cluster.name IS 'ClusterName';

CREATE OR REPLACE FUNCTION fairshare.settings_in_force(cluster text, as_of timestamptz DEFAULT NULL) RETURNS TABLE (name text, value text)
    AS 'MODULE_PATHNAME', 'fairshare_settings_in_force' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 25;
COMMENT ON FUNCTION fairshare.settings_in_force IS 'The loaded settings with the overrides applied, as answers use them; without defaults';

CREATE OR REPLACE FUNCTION fairshare.only_cluster(cluster text DEFAULT NULL) RETURNS text
    AS 'MODULE_PATHNAME', 'fairshare_only_cluster' LANGUAGE C STABLE PARALLEL RESTRICTED;
COMMENT ON FUNCTION fairshare.only_cluster IS 'The named cluster, or for NULL the only one; an error lists them';

CREATE OR REPLACE FUNCTION fairshare.association_key(cluster text, account text, user_name text DEFAULT NULL, "partition" text DEFAULT NULL)
    RETURNS text AS 'MODULE_PATHNAME', 'fairshare_association_key' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION fairshare.association_key IS 'The association_key of an account or user: cluster/account/user/partition';
