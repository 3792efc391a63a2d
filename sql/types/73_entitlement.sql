CREATE TYPE fairshare.entitlement AS (
    cluster text,
    account text,
    user_name text,
    partition text,
    parent_account text,
    depth integer,
    billing_hours float8,
    cpu_hours float8,
    gpu_hours float8,
    usage_share float8,
    entitled_share float8,
    usage_ratio float8,
    runs bigint,
    median_wait interval,
    in_tree boolean,
    association_key text
);

COMMENT ON TYPE fairshare.entitlement IS 'What an association used in a period, against what it was entitled to';
COMMENT ON COLUMN fairshare.entitlement.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.entitlement.account IS 'The account, or the user''s account';
COMMENT ON COLUMN fairshare.entitlement.user_name IS 'NULL for an account, whose figures include all below it';
COMMENT ON COLUMN fairshare.entitlement.partition IS 'NULL unless the association has one';
COMMENT ON COLUMN fairshare.entitlement.parent_account IS 'The account directly above, at the end of the period';
COMMENT ON COLUMN fairshare.entitlement.depth IS '0 for root';
COMMENT ON COLUMN fairshare.entitlement.billing_hours IS 'Charged inside the period, with usage factors and without decay';
COMMENT ON COLUMN fairshare.entitlement.cpu_hours IS 'CPU-hours held inside the period';
COMMENT ON COLUMN fairshare.entitlement.gpu_hours IS 'GPU-hours held inside the period';
COMMENT ON COLUMN fairshare.entitlement.usage_share IS 'Its part of the cluster''s billing-hours';
COMMENT ON COLUMN fairshare.entitlement.entitled_share IS 'The part that its shares entitled it to, averaged over the period; NULL for a "parent" user';
COMMENT ON COLUMN fairshare.entitlement.usage_ratio IS 'usage_share over entitled_share: above 1, it got more than its due';
COMMENT ON COLUMN fairshare.entitlement.runs IS 'Runs that started inside the period';
COMMENT ON COLUMN fairshare.entitlement.median_wait IS 'From submission to start, of those runs';
COMMENT ON COLUMN fairshare.entitlement.in_tree IS 'False for someone who ran, but is not in the tree at the end of the period';
COMMENT ON COLUMN fairshare.entitlement.association_key IS 'As in fairshare_rank()';
