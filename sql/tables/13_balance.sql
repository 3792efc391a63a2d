CREATE TABLE fairshare.balance (
    cluster text NOT NULL,
    at timestamptz NOT NULL CONSTRAINT balance_at_finite CHECK (isfinite(at)),
    account text,
    user_name text,
    partition text,
    qos text,
    raw_usage float8 NOT NULL DEFAULT 0 CONSTRAINT balance_usage_in_range CHECK (raw_usage >= 0 AND raw_usage < 'Infinity'),
    tres_minutes text,
    provisional boolean NOT NULL DEFAULT false,
    id uuid PRIMARY KEY DEFAULT pg_catalog.gen_random_uuid(),
    kept_usage float8,
    kept_tres_minutes text,
    CONSTRAINT balance_of_association_or_qos CHECK (
        CASE WHEN qos IS NULL THEN account IS NOT NULL ELSE pg_catalog.num_nonnulls(account, user_name, partition) = 0 END)
);
CREATE UNIQUE INDEX balance_name ON fairshare.balance
    (cluster, at, coalesce(account, ''), coalesce(user_name, ''), coalesce(partition, ''), coalesce(qos, ''));
CREATE INDEX balance_provisional ON fairshare.balance (cluster) WHERE provisional;
SELECT pg_catalog.pg_extension_config_dump('fairshare.balance', '');

COMMENT ON TABLE fairshare.balance IS 'The usage of an association or QOS at one time: a reset, or an opening balance';
COMMENT ON COLUMN fairshare.balance.cluster IS 'The cluster''s name';
COMMENT ON COLUMN fairshare.balance.at IS 'The time from which it applies';
COMMENT ON COLUMN fairshare.balance.account IS 'The account; NULL for a QOS';
COMMENT ON COLUMN fairshare.balance.user_name IS 'The user; NULL for an account';
COMMENT ON COLUMN fairshare.balance.partition IS 'The partition, if the association is for one';
COMMENT ON COLUMN fairshare.balance.qos IS 'The QOS; NULL for an association';
COMMENT ON COLUMN fairshare.balance.raw_usage IS 'Billing-seconds; for an account, with all that lies below it';
COMMENT ON COLUMN fairshare.balance.tres_minutes IS 'GrpTRESRaw, such as cpu=90,billing=120; NULL if unknown. A missing TRES is 0, and a reset has an empty string';
COMMENT ON COLUMN fairshare.balance.provisional IS 'It comes from an sshare that was loaded alone, and goes when jobs or a tree arrive';
COMMENT ON COLUMN fairshare.balance.id IS 'A key for replication; it has no meaning';
COMMENT ON COLUMN fairshare.balance.kept_usage IS 'Set only by a purge: the part of raw_usage that came from what it kept. If that part changes, so does the balance. An account''s row then leaves out what lies below it';
COMMENT ON COLUMN fairshare.balance.kept_tres_minutes IS 'The same for tres_minutes';
