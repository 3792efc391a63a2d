CREATE TYPE fairshare.explanation AS (
    depth integer,
    cluster text,
    account text,
    user_name text,
    partition text,
    raw_shares bigint,
    sibling_shares bigint,
    norm_shares float8,
    raw_usage float8,
    sibling_usage float8,
    effective_usage float8,
    level_fs float8,
    place integer,
    sibling_count integer,
    users_ahead integer,
    fairshare float8,
    rank integer,
    user_count integer,
    separates boolean,
    explanation text,
    association_key text
);

COMMENT ON TYPE fairshare.explanation IS 'One level on the way from root to a user';
COMMENT ON COLUMN fairshare.explanation.depth IS '0 for root';
COMMENT ON COLUMN fairshare.explanation.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.explanation.account IS 'The account, or the user''s account';
COMMENT ON COLUMN fairshare.explanation.user_name IS 'NULL for an account';
COMMENT ON COLUMN fairshare.explanation.partition IS 'NULL unless the association has one';
COMMENT ON COLUMN fairshare.explanation.raw_shares IS 'NULL for root and for Fairshare=parent';
COMMENT ON COLUMN fairshare.explanation.sibling_shares IS 'The shares of all that compete at this level, this row included';
COMMENT ON COLUMN fairshare.explanation.norm_shares IS 'NormShares';
COMMENT ON COLUMN fairshare.explanation.raw_usage IS 'RawUsage, in billing-seconds';
COMMENT ON COLUMN fairshare.explanation.sibling_usage IS 'The usage of the account in which this row competes';
COMMENT ON COLUMN fairshare.explanation.effective_usage IS 'EffectvUsage';
COMMENT ON COLUMN fairshare.explanation.level_fs IS 'Level FS: above 1 is under-served. Fair Tree only';
COMMENT ON COLUMN fairshare.explanation.place IS 'Among the siblings; 1 goes first, and ties share a place';
COMMENT ON COLUMN fairshare.explanation.sibling_count IS 'How many compete at this level, this row included';
COMMENT ON COLUMN fairshare.explanation.users_ahead IS 'Users who rank before this one and part from them at this level';
COMMENT ON COLUMN fairshare.explanation.fairshare IS 'The factor; under Fair Tree only the user has one';
COMMENT ON COLUMN fairshare.explanation.rank IS 'The user''s rank: the sum of users_ahead, plus 1';
COMMENT ON COLUMN fairshare.explanation.user_count IS 'User associations in the whole tree';
COMMENT ON COLUMN fairshare.explanation.separates IS 'With versus: whether this is the level at which the two users part';
COMMENT ON COLUMN fairshare.explanation.explanation IS 'This row in words';
COMMENT ON COLUMN fairshare.explanation.association_key IS 'The association, as in fairshare_rank()';
