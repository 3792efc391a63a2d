CREATE TYPE fairshare.history_point AS (
    at timestamptz,
\ir ../columns/rank.sql
    , tree_assumed boolean
);

COMMENT ON TYPE fairshare.history_point IS 'An association''s standing at one time';
COMMENT ON COLUMN fairshare.history_point.at IS 'The time';
COMMENT ON COLUMN fairshare.history_point.tree_assumed IS 'No snapshot of the tree is this old, so the earliest one is used';
