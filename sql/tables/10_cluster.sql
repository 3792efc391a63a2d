CREATE TABLE fairshare.cluster (
    name text PRIMARY KEY CONSTRAINT cluster_has_name CHECK (name <> ''),
    time_zone text,
    jobs text,
    associations text,
    provisional boolean NOT NULL DEFAULT false,
    data_through timestamptz,
    purged_before timestamptz
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.cluster', '');

COMMENT ON TABLE fairshare.cluster IS 'One row for each Slurm cluster';
COMMENT ON COLUMN fairshare.cluster.name IS 'ClusterName';
COMMENT ON COLUMN fairshare.cluster.time_zone IS 'The controller''s time zone, for local times and periodic resets';
-- Names, not regclass: they must survive a dump, an upgrade and logical replication.
COMMENT ON COLUMN fairshare.cluster.jobs IS 'Qualified name of the attached job table, read in place of fairshare.job';
COMMENT ON COLUMN fairshare.cluster.associations IS 'Qualified name of the attached tree, read in place of fairshare.association';
COMMENT ON COLUMN fairshare.cluster.data_through IS 'How far the loaded jobs reach';
COMMENT ON COLUMN fairshare.cluster.purged_before IS 'Runs that ended before this time have been replaced by balances';
COMMENT ON COLUMN fairshare.cluster.provisional IS 'No file has named the cluster yet; the first that does will rename it';
