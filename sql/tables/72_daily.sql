-- Each association's standing and usage per day. A row for each would make 24 million on a site of
-- 20,000 users and three years. So each association gets a place in a block, and a block's day is one
-- row of arrays. The tables are derived, and not dumped.

CREATE TABLE fairshare.daily_association (
    cluster text NOT NULL,
    block integer NOT NULL,
    place smallint NOT NULL,
    association_key text NOT NULL UNIQUE,
    account text NOT NULL,
    user_name text,
    partition text,
    PRIMARY KEY (cluster, block, place)
);
CREATE INDEX daily_association_account ON fairshare.daily_association (account);
CREATE INDEX daily_association_user_name ON fairshare.daily_association (user_name);
COMMENT ON TABLE fairshare.daily_association IS 'Behind fairshare.daily: where each association is in the arrays of daily_block';
COMMENT ON COLUMN fairshare.daily_association.block IS 'The block that holds it';
COMMENT ON COLUMN fairshare.daily_association.place IS 'Its subscript in the block''s arrays';

CREATE TABLE fairshare.daily_day (
    cluster text NOT NULL,
    day date NOT NULL,
    as_of timestamptz NOT NULL,
    total_usage float8 NOT NULL,
    user_count integer NOT NULL,
    fingerprint bigint NOT NULL,
    PRIMARY KEY (cluster, day)
);
COMMENT ON TABLE fairshare.daily_day IS 'Behind fairshare.daily: the days that are stored, and what they were computed from';
COMMENT ON COLUMN fairshare.daily_day.total_usage IS 'The RawUsage of root';
COMMENT ON COLUMN fairshare.daily_day.fingerprint IS 'A hash of that day''s tree, and of the policy, balances and runs until then';

-- A row fits a page, and is not compressed, so that one element is read where it lies.
CREATE TABLE fairshare.daily_block (
    cluster text NOT NULL,
    day date NOT NULL,
    block integer NOT NULL,
    rank integer[] NOT NULL,
    raw_usage float8[] NOT NULL,
    level_fs real[],
    fairshare float8[],
    ran smallint[] NOT NULL,
    billing_hours float8[],
    cpu_hours float8[],
    gpu_hours float8[],
    PRIMARY KEY (cluster, day, block),
    FOREIGN KEY (cluster, day) REFERENCES fairshare.daily_day ON DELETE CASCADE
) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.01);
COMMENT ON TABLE fairshare.daily_block IS 'Behind fairshare.daily: one day of a block of associations';
COMMENT ON COLUMN fairshare.daily_block.block IS 'As in daily_association';
COMMENT ON COLUMN fairshare.daily_block.rank IS 'By place; 0 for an account, and -1 for what was not in the tree';
COMMENT ON COLUMN fairshare.daily_block.level_fs IS 'By place; NaN where there is none. NULL unless under Fair Tree';
COMMENT ON COLUMN fairshare.daily_block.fairshare IS 'By place; NULL under Fair Tree, where it follows from the rank';
COMMENT ON COLUMN fairshare.daily_block.ran IS 'The places that had usage that day; the hours follow this array';
