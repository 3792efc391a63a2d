-- What "fairshare sync" keeps between its runs. A role that may only load has no right on any
-- table, so the command reaches them through these functions.

-- No foreign key: the first sync starts before its cluster exists.
CREATE TABLE fairshare.sync_state (
    cluster text PRIMARY KEY,
    since timestamptz NOT NULL,
    through timestamptz NOT NULL
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.sync_state', '');

COMMENT ON TABLE fairshare.sync_state IS 'How far "fairshare sync" has fetched each cluster''s jobs';
COMMENT ON COLUMN fairshare.sync_state.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.sync_state.since IS 'Where the latest backfill was asked to begin';
COMMENT ON COLUMN fairshare.sync_state.through IS 'The watermark: jobs up to here have been fetched';
