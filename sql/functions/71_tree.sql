CREATE OR REPLACE FUNCTION fairshare.tree_rows(cluster text) RETURNS SETOF fairshare.tree_row
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_tree_rows';
COMMENT ON FUNCTION fairshare.tree_rows IS 'Today''s tree, as far as the caller may see it';

CREATE OR REPLACE VIEW fairshare.tree WITH (security_barrier) AS
SELECT c.name AS cluster, t.account, t.user_name, t.partition, t.parent_account, t.depth, t.raw_shares, t.entitled_share,
    t.level_1, t.level_2, t.level_3, t.level_4, t.level_5, t.level_6, t.association_key, t.parent_key
FROM fairshare.clusters() c, fairshare.tree_rows(c.name) t;

COMMENT ON VIEW fairshare.tree IS 'Today''s associations, with the accounts above them as level columns for drill-down';
COMMENT ON COLUMN fairshare.tree.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.tree.association_key IS 'The key that the other views refer to';
COMMENT ON COLUMN fairshare.tree.parent_key IS 'The key of the account directly above; NULL for root';
COMMENT ON COLUMN fairshare.tree.account IS 'The account, or the user''s account';
COMMENT ON COLUMN fairshare.tree.user_name IS 'NULL for an account';
COMMENT ON COLUMN fairshare.tree.partition IS 'NULL unless the association has one';
COMMENT ON COLUMN fairshare.tree.parent_account IS 'The account directly above; NULL for root';
COMMENT ON COLUMN fairshare.tree.depth IS '0 for root';
COMMENT ON COLUMN fairshare.tree.raw_shares IS 'Fairshare; NULL for "parent"';
COMMENT ON COLUMN fairshare.tree.entitled_share IS 'The part of the whole cluster that its shares entitle it to; NULL for a "parent" user';
COMMENT ON COLUMN fairshare.tree.level_1 IS 'The account directly below root that it is, or lies in';
COMMENT ON COLUMN fairshare.tree.level_2 IS 'Its account at depth 2; NULL if it has none that deep';
COMMENT ON COLUMN fairshare.tree.level_3 IS 'Its account at depth 3';
COMMENT ON COLUMN fairshare.tree.level_4 IS 'Its account at depth 4';
COMMENT ON COLUMN fairshare.tree.level_5 IS 'Its account at depth 5';
COMMENT ON COLUMN fairshare.tree.level_6 IS 'Its account at depth 6';
