-- Audits of who is in the tree, and who is not.

CREATE OR REPLACE FUNCTION fairshare.ranked_members(cluster text)
RETURNS TABLE (cluster text, account text, user_name text, partition text, raw_shares bigint, level_account text, users integer,
    entitled_share float8, norm_usage float8, overuse float8, fairshare float8, rank integer)
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_ranked_members';
COMMENT ON FUNCTION fairshare.ranked_members IS 'Today''s ranking below root, with the account in which each row competes, and its effective usage over its shares';

CREATE OR REPLACE FUNCTION fairshare.member_activity(cluster text)
RETURNS TABLE (association_key text, cluster text, account text, user_name text, partition text, raw_shares bigint,
    level_account text, level_shares bigint, joined timestamptz, last_run timestamptz, anyone_last_run timestamptz)
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_member_activity';
COMMENT ON FUNCTION fairshare.member_activity IS 'Today''s users, with the shares that they compete with, and when they joined and last ran';

CREATE OR REPLACE FUNCTION fairshare.run_span(cluster text) RETURNS TABLE (first_end timestamptz, last_end timestamptz)
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED ROWS 1 AS 'MODULE_PATHNAME', 'fairshare_run_span';
COMMENT ON FUNCTION fairshare.run_span IS 'When a cluster''s first and last finished runs ended';

CREATE OR REPLACE FUNCTION fairshare.unmatched_usage(cluster text)
RETURNS TABLE (account text, user_name text, charged_to text, association_key text, charged float8, raw_usage float8,
    was_member boolean)
LANGUAGE c STABLE STRICT PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'fairshare_unmatched_usage';
COMMENT ON FUNCTION fairshare.unmatched_usage IS 'The usage of names that are not in today''s tree';

-- Idleness counts up to the cluster's last run, so that a dead feed makes nobody idle.
CREATE OR REPLACE VIEW fairshare.audit_idle_members AS
SELECT c.name AS cluster, idle.*
FROM fairshare.clusters() c, LATERAL (
    SELECT m.user_name, m.account, m.partition, m.raw_shares, m.last_run,
        pg_catalog.floor(since.days)::integer AS idle_days,
        m.raw_shares::float8 / nullif(m.level_shares - m.raw_shares, 0) AS sibling_gain,
        sum(m.raw_shares) OVER level::float8 / nullif(m.level_shares - sum(m.raw_shares) OVER level, 0)::float8
            AS sibling_gain_without_all,
        m.association_key
    FROM fairshare.member_activity(c.name) m,
        LATERAL (SELECT greatest(pg_catalog.date_part('epoch', m.anyone_last_run - coalesce(m.last_run, m.joined,
            (SELECT s.first_end FROM fairshare.run_span(c.name) s))), 0) / 86400) since (days)
    WHERE m.raw_shares > 0 AND m.user_name <> 'root' AND m.anyone_last_run IS NOT NULL
        AND (since.days >= 30 OR m.last_run IS NULL AND m.joined IS NULL)
    WINDOW level AS (PARTITION BY m.level_account COLLATE "C")
) idle;

COMMENT ON VIEW fairshare.audit_idle_members IS 'Users who hold shares and have not run for 30 days, or at all';
COMMENT ON COLUMN fairshare.audit_idle_members.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.audit_idle_members.user_name IS 'The idle user';
COMMENT ON COLUMN fairshare.audit_idle_members.account IS 'The account in which they are idle';
COMMENT ON COLUMN fairshare.audit_idle_members.partition IS 'NULL unless the association has one';
COMMENT ON COLUMN fairshare.audit_idle_members.raw_shares IS 'The shares that they hold';
COMMENT ON COLUMN fairshare.audit_idle_members.last_run IS 'When their last run ended; NULL if none is known';
COMMENT ON COLUMN fairshare.audit_idle_members.idle_days IS 'From their last run, or their joining, or the first job, to the cluster''s last run';
COMMENT ON COLUMN fairshare.audit_idle_members.sibling_gain IS 'How much each sibling''s share would grow without them: 0.25 is 25%. NULL if no sibling has shares';
COMMENT ON COLUMN fairshare.audit_idle_members.sibling_gain_without_all IS 'The same, without all idle users of that level';
COMMENT ON COLUMN fairshare.audit_idle_members.association_key IS 'As in fairshare.tree';

CREATE OR REPLACE VIEW fairshare.audit_multi_account AS
SELECT c.name AS cluster, several.*
FROM fairshare.clusters() c, LATERAL (
    WITH member AS MATERIALIZED (SELECT * FROM fairshare.ranked_members(c.name) WHERE user_name IS NOT NULL)
    SELECT m.user_name, count(DISTINCT m.account)::integer AS account_count,
        pg_catalog.string_agg(DISTINCT m.account, ', ' ORDER BY m.account) AS accounts,
        sum(m.entitled_share) AS combined_share, sum(m.norm_usage) AS combined_usage,
        min(m.rank) AS best_rank, max(m.rank) AS worst_rank,
        (pg_catalog.array_agg(m.account ORDER BY m.rank, m.account))[1] AS best_account
    FROM member m
    WHERE m.user_name IN (SELECT user_name FROM member GROUP BY 1 HAVING min(account COLLATE "C") <> max(account COLLATE "C"))
    GROUP BY m.user_name
) several;

COMMENT ON VIEW fairshare.audit_multi_account IS 'Users in several accounts, who can choose the one that ranks best';
COMMENT ON COLUMN fairshare.audit_multi_account.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.audit_multi_account.user_name IS 'The user';
COMMENT ON COLUMN fairshare.audit_multi_account.account_count IS 'How many accounts they are in';
COMMENT ON COLUMN fairshare.audit_multi_account.accounts IS 'Those accounts';
COMMENT ON COLUMN fairshare.audit_multi_account.combined_share IS 'The part of the cluster that all their own shares entitle them to';
COMMENT ON COLUMN fairshare.audit_multi_account.combined_usage IS 'Their part of the cluster''s RawUsage';
COMMENT ON COLUMN fairshare.audit_multi_account.best_rank IS 'Their best rank; 1 goes first';
COMMENT ON COLUMN fairshare.audit_multi_account.worst_rank IS 'Their worst rank';
COMMENT ON COLUMN fairshare.audit_multi_account.best_account IS 'Where they have their best rank';

CREATE OR REPLACE VIEW fairshare.audit_unmatched AS
SELECT c.name AS cluster, u.account, u.user_name, u.charged_to, sum(u.raw_usage) AS raw_usage,
    sum(u.charged) / 3600 AS billing_hours, pg_catalog.bool_or(u.was_member) AS was_member, u.association_key
FROM fairshare.clusters() c, fairshare.unmatched_usage(c.name) u
GROUP BY c.name, u.account, u.user_name, u.charged_to, u.association_key;

COMMENT ON VIEW fairshare.audit_unmatched IS 'Usage whose user or account is not in the tree, and where it is charged';
COMMENT ON COLUMN fairshare.audit_unmatched.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.audit_unmatched.account IS 'The account that the jobs name';
COMMENT ON COLUMN fairshare.audit_unmatched.user_name IS 'The user that the jobs name';
COMMENT ON COLUMN fairshare.audit_unmatched.charged_to IS 'The nearest known account, which bears the usage';
COMMENT ON COLUMN fairshare.audit_unmatched.raw_usage IS 'What the jobs add to its RawUsage today';
COMMENT ON COLUMN fairshare.audit_unmatched.billing_hours IS 'What they were charged, without decay';
COMMENT ON COLUMN fairshare.audit_unmatched.was_member IS 'Another snapshot of the tree has this association';
COMMENT ON COLUMN fairshare.audit_unmatched.association_key IS 'The key of charged_to';
