CREATE TYPE fairshare.comparison AS (
    cluster text,
    account text,
    user_name text,
    partition text,
    parent_account text,
    depth integer,
    raw_shares_before bigint,
    raw_shares_after bigint,
    norm_shares_before float8,
    norm_shares_after float8,
    raw_usage_before float8,
    raw_usage_after float8,
    level_fs_before float8,
    level_fs_after float8,
    fairshare_before float8,
    fairshare_after float8,
    rank_before integer,
    rank_after integer,
    fairshare_change float8,
    rank_change integer,
    association_key text
);

COMMENT ON TYPE fairshare.comparison IS 'An association without and with a what-if; a side on which it does not exist is NULL';
COMMENT ON COLUMN fairshare.comparison.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.comparison.account IS 'The account, or the user''s account';
COMMENT ON COLUMN fairshare.comparison.user_name IS 'NULL for an account';
COMMENT ON COLUMN fairshare.comparison.partition IS 'NULL unless the association has one';
COMMENT ON COLUMN fairshare.comparison.parent_account IS 'The account above this row; under the what-if, where it exists there';
COMMENT ON COLUMN fairshare.comparison.depth IS 'Likewise; 0 for root';
COMMENT ON COLUMN fairshare.comparison.raw_shares_before IS 'Shares under the stored policy';
COMMENT ON COLUMN fairshare.comparison.raw_shares_after IS 'Shares under the what-if';
COMMENT ON COLUMN fairshare.comparison.norm_shares_before IS 'NormShares under the stored policy';
COMMENT ON COLUMN fairshare.comparison.norm_shares_after IS 'NormShares under the what-if';
COMMENT ON COLUMN fairshare.comparison.raw_usage_before IS 'RawUsage under the stored policy';
COMMENT ON COLUMN fairshare.comparison.raw_usage_after IS 'RawUsage under the what-if';
COMMENT ON COLUMN fairshare.comparison.level_fs_before IS 'Level FS under the stored policy';
COMMENT ON COLUMN fairshare.comparison.level_fs_after IS 'Level FS under the what-if';
COMMENT ON COLUMN fairshare.comparison.fairshare_before IS 'The factor under the stored policy';
COMMENT ON COLUMN fairshare.comparison.fairshare_after IS 'The factor under the what-if';
COMMENT ON COLUMN fairshare.comparison.rank_before IS 'The rank under the stored policy';
COMMENT ON COLUMN fairshare.comparison.rank_after IS 'The rank under the what-if';
COMMENT ON COLUMN fairshare.comparison.fairshare_change IS 'Positive is better';
COMMENT ON COLUMN fairshare.comparison.rank_change IS 'Places gained: positive is better';
COMMENT ON COLUMN fairshare.comparison.association_key IS 'The association, as in fairshare_rank()';
