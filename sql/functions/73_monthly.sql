CREATE OR REPLACE FUNCTION fairshare.monthly_rows(cluster text) RETURNS SETOF fairshare.monthly_row
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_monthly_rows';
COMMENT ON FUNCTION fairshare.monthly_rows IS 'A cluster''s rows of fairshare.monthly, as far as the caller may see them';

CREATE OR REPLACE VIEW fairshare.monthly AS
SELECT c.name AS cluster, m.* FROM fairshare.clusters() c, fairshare.monthly_rows(c.name) m;

COMMENT ON VIEW fairshare.monthly IS 'Hours by month, association, partition and QOS, under the tree of that time. Any of its rows can be added up';
COMMENT ON COLUMN fairshare.monthly.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.monthly.month IS 'Its first day; in the cluster''s time zone, or else UTC';
COMMENT ON COLUMN fairshare.monthly.account IS 'The jobs'' account';
COMMENT ON COLUMN fairshare.monthly.user_name IS 'The jobs'' user';
COMMENT ON COLUMN fairshare.monthly.partition IS 'Where they ran';
COMMENT ON COLUMN fairshare.monthly.qos IS 'Their QOS';
COMMENT ON COLUMN fairshare.monthly.level_1 IS 'The account directly below root in which theirs lay at the time';
COMMENT ON COLUMN fairshare.monthly.level_2 IS 'The same at depth 2; NULL if there was none that deep';
COMMENT ON COLUMN fairshare.monthly.level_3 IS 'The same at depth 3; NULL if there was none that deep';
COMMENT ON COLUMN fairshare.monthly.level_4 IS 'The same at depth 4; NULL if there was none that deep';
COMMENT ON COLUMN fairshare.monthly.level_5 IS 'The same at depth 5; NULL if there was none that deep';
COMMENT ON COLUMN fairshare.monthly.level_6 IS 'The same at depth 6; NULL if there was none that deep';
COMMENT ON COLUMN fairshare.monthly.billing_hours IS 'Charged inside the month, with usage factors and without decay';
COMMENT ON COLUMN fairshare.monthly.cpu_hours IS 'CPU-hours held inside the month; NULL if a run has only a billing rate';
COMMENT ON COLUMN fairshare.monthly.gpu_hours IS 'GPU-hours held inside the month; NULL like cpu_hours';
COMMENT ON COLUMN fairshare.monthly.association_key IS 'The user''s association, as in fairshare.tree if it still exists';
