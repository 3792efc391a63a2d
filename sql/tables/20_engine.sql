CREATE TABLE fairshare.override (
    cluster text NOT NULL,
    change text NOT NULL,
    added timestamptz NOT NULL DEFAULT pg_catalog.clock_timestamp(),
    id uuid PRIMARY KEY DEFAULT pg_catalog.gen_random_uuid()
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.override', '');
