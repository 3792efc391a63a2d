CREATE TYPE fairshare.tree_row AS (
    association_key text,
    parent_key text,
    cluster text,
    account text,
    user_name text,
    partition text,
    parent_account text,
    depth integer,
    raw_shares bigint,
    entitled_share float8,
    level_1 text,
    level_2 text,
    level_3 text,
    level_4 text,
    level_5 text,
    level_6 text
);
COMMENT ON TYPE fairshare.tree_row IS 'An association with the accounts above it';
