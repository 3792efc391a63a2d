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
    association_key text,
    waiting_part float8,
    billing_hours_while_waiting float8,
    share_while_waiting float8,
    denied_hours float8,
    unused_hours float8
);

COMMENT ON TYPE fairshare.entitlement IS 'What an association used in a period, against what it was entitled to';
COMMENT ON COLUMN fairshare.entitlement.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.entitlement.account IS 'The account, or the user''s account';
COMMENT ON COLUMN fairshare.entitlement.user_name IS 'NULL for an account, whose figures include all that lay below it at the time';
COMMENT ON COLUMN fairshare.entitlement.partition IS 'NULL unless the association has one';
COMMENT ON COLUMN fairshare.entitlement.parent_account IS 'The account directly above, at the end of the period';
COMMENT ON COLUMN fairshare.entitlement.depth IS '0 for root';
COMMENT ON COLUMN fairshare.entitlement.billing_hours IS 'Charged inside the period, with usage factors and without decay';
COMMENT ON COLUMN fairshare.entitlement.cpu_hours IS 'CPU-hours held inside the period; NULL under a what-if, or if a run has only a billing rate';
COMMENT ON COLUMN fairshare.entitlement.gpu_hours IS 'GPU-hours held inside the period; NULL like cpu_hours';
COMMENT ON COLUMN fairshare.entitlement.usage_share IS 'Its part of the cluster''s billing-hours';
COMMENT ON COLUMN fairshare.entitlement.entitled_share IS 'The part that its shares entitled it to, averaged over the period; NULL for a "parent" user';
COMMENT ON COLUMN fairshare.entitlement.usage_ratio IS 'usage_share over entitled_share: above 1, it got more than its due';
COMMENT ON COLUMN fairshare.entitlement.runs IS 'Runs that started inside the period; NULL under a what-if';
COMMENT ON COLUMN fairshare.entitlement.median_wait IS 'From submission to start, of those runs';
COMMENT ON COLUMN fairshare.entitlement.in_tree IS 'False for a user or account that ran, but is not in the tree at the end of the period';
COMMENT ON COLUMN fairshare.entitlement.association_key IS 'As in fairshare_rank()';
COMMENT ON COLUMN fairshare.entitlement.waiting_part IS 'The part of the period in which it had a job waiting, from 0 to 1';
COMMENT ON COLUMN fairshare.entitlement.billing_hours_while_waiting IS 'What it got while it had a job waiting';
COMMENT ON COLUMN fairshare.entitlement.share_while_waiting IS 'Its part of the cluster''s billing-hours in that time; compare with entitled_share';
COMMENT ON COLUMN fairshare.entitlement.denied_hours IS 'Billing-hours that it was entitled to but did not get, while it had a job waiting';
COMMENT ON COLUMN fairshare.entitlement.unused_hours IS 'Billing-hours that it was entitled to but did not ask for, while it had no job waiting';
