CREATE TYPE fairshare.history_point AS (
    at timestamptz,
    cluster text,
    account text,
    user_name text,
    partition text,
    parent_account text,
    depth integer,
    raw_shares bigint,
    norm_shares float8,
    raw_usage float8,
    norm_usage float8,
    effective_usage float8,
    level_fs float8,
    fairshare float8,
    rank integer,
    user_count integer,
    association_key text,
    tree_assumed boolean
);

COMMENT ON TYPE fairshare.history_point IS 'An association''s standing at one time';
COMMENT ON COLUMN fairshare.history_point.at IS 'The time';
COMMENT ON COLUMN fairshare.history_point.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.history_point.account IS 'The account, or the user''s account';
COMMENT ON COLUMN fairshare.history_point.user_name IS 'NULL for an account';
COMMENT ON COLUMN fairshare.history_point.partition IS 'NULL unless the association has one';
COMMENT ON COLUMN fairshare.history_point.parent_account IS 'The account above this row';
COMMENT ON COLUMN fairshare.history_point.depth IS '0 for root';
COMMENT ON COLUMN fairshare.history_point.raw_shares IS 'NULL for Fairshare=parent';
COMMENT ON COLUMN fairshare.history_point.norm_shares IS 'NormShares';
COMMENT ON COLUMN fairshare.history_point.raw_usage IS 'RawUsage, in billing-seconds';
COMMENT ON COLUMN fairshare.history_point.norm_usage IS 'NormUsage';
COMMENT ON COLUMN fairshare.history_point.effective_usage IS 'EffectvUsage';
COMMENT ON COLUMN fairshare.history_point.level_fs IS 'Level FS: above 1 is under-served';
COMMENT ON COLUMN fairshare.history_point.fairshare IS 'The factor';
COMMENT ON COLUMN fairshare.history_point.rank IS '1 goes first';
COMMENT ON COLUMN fairshare.history_point.user_count IS 'User associations in the whole tree';
COMMENT ON COLUMN fairshare.history_point.association_key IS 'The association, as in fairshare_rank()';
COMMENT ON COLUMN fairshare.history_point.tree_assumed IS 'No snapshot of the tree is this old, so the earliest one stands in';
