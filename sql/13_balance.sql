CREATE TABLE fairshare.balance (
    cluster text NOT NULL,
    at timestamptz NOT NULL CHECK (isfinite(at)),
    account text,
    user_name text,
    partition text,
    qos text,
    raw_usage float8 NOT NULL DEFAULT 0 CHECK (raw_usage >= 0 AND raw_usage < 'Infinity'),
    tres_minutes text,
    id uuid PRIMARY KEY DEFAULT pg_catalog.gen_random_uuid(),
    CONSTRAINT balance_of_association_or_qos CHECK ((account IS NULL) <> (qos IS NULL))
);
CREATE UNIQUE INDEX balance_name ON fairshare.balance
    (cluster, at, coalesce(account, ''), coalesce(user_name, ''), coalesce(partition, ''), coalesce(qos, ''));
SELECT pg_catalog.pg_extension_config_dump('fairshare.balance', '');

COMMENT ON TABLE fairshare.balance IS 'The usage of an association or QOS at one time: a reset, or an opening balance';
COMMENT ON COLUMN fairshare.balance.raw_usage IS 'Billing-seconds; for an account, with all that lies below it';
COMMENT ON COLUMN fairshare.balance.tres_minutes IS 'GrpTRESRaw, such as cpu=90,billing=120; NULL if unknown. A missing TRES is 0, and a reset has an empty string';
