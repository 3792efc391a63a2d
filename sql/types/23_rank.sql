CREATE TYPE fairshare.rank_row AS (
\ir ../columns/rank.sql
);
COMMENT ON TYPE fairshare.rank_row IS 'An association with the columns of sshare, unrounded';
COMMENT ON COLUMN fairshare.rank_row.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.rank_row.account IS 'The account, or the user''s account';
COMMENT ON COLUMN fairshare.rank_row.user_name IS 'NULL for an account';
COMMENT ON COLUMN fairshare.rank_row.partition IS 'NULL unless the association is for one partition';
COMMENT ON COLUMN fairshare.rank_row.parent_account IS 'The account above this row; for a user, their account';
COMMENT ON COLUMN fairshare.rank_row.depth IS '0 for root';
COMMENT ON COLUMN fairshare.rank_row.raw_shares IS 'RawShares; NULL for "parent" and for root';
COMMENT ON COLUMN fairshare.rank_row.norm_shares IS 'NormShares';
COMMENT ON COLUMN fairshare.rank_row.raw_usage IS 'RawUsage: decayed billing-seconds';
COMMENT ON COLUMN fairshare.rank_row.norm_usage IS 'NormUsage: the part of all usage';
COMMENT ON COLUMN fairshare.rank_row.effective_usage IS 'EffectvUsage';
COMMENT ON COLUMN fairshare.rank_row.level_fs IS 'LevelFS, under Fair Tree: above 1 is under-served';
COMMENT ON COLUMN fairshare.rank_row.fairshare IS 'FairShare, the factor in job priority';
COMMENT ON COLUMN fairshare.rank_row.rank IS 'Place among all users; 1 goes first';
COMMENT ON COLUMN fairshare.rank_row.user_count IS 'How many user associations are ranked';
COMMENT ON COLUMN fairshare.rank_row.association_key IS 'A stable value to join on';
