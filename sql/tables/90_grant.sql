CREATE TABLE fairshare.granted_version (
    version text NOT NULL,
    id uuid PRIMARY KEY DEFAULT pg_catalog.gen_random_uuid()
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.granted_version', '');

COMMENT ON TABLE fairshare.granted_version IS 'Internal: the versions whose objects have been granted to the roles that have access';
COMMENT ON COLUMN fairshare.granted_version.version IS 'A version of the extension';
COMMENT ON COLUMN fairshare.granted_version.id IS 'A key for replication; it has no meaning';

CREATE TABLE fairshare.grants_due (id uuid PRIMARY KEY DEFAULT pg_catalog.gen_random_uuid());

COMMENT ON TABLE fairshare.grants_due IS 'Internal: a row makes the transaction grant the new objects when it commits';
COMMENT ON COLUMN fairshare.grants_due.id IS 'A key for replication; it has no meaning';
