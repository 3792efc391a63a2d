CREATE TABLE fairshare.coordinator (
    cluster text NOT NULL,
    account text NOT NULL,
    user_name text NOT NULL,
    PRIMARY KEY (cluster, user_name, account)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.coordinator', '');

COMMENT ON TABLE fairshare.coordinator IS 'Who coordinates each account now, as in the latest list from sacctmgr';
COMMENT ON COLUMN fairshare.coordinator.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.coordinator.account IS 'The account; its coordinator also coordinates the accounts below it, whether or not they have rows';
COMMENT ON COLUMN fairshare.coordinator.user_name IS 'The coordinator';
