-- Every answer must agree with fairshare_rank(): on each recording, and on random sites.
BEGIN;
SELECT no_plan();
-- What-ifs warn of settings that have no effect yet, and of balances that they cannot reprice.
SET client_min_messages = error;
SET jit = off;

CREATE FUNCTION pg_temp.near(a float8, b float8) RETURNS boolean IMMUTABLE
RETURN a IS NOT DISTINCT FROM b OR abs(a - b) <= 1e-9 * greatest(a, b);

CREATE FUNCTION pg_temp.check_answers(label text, site text, t timestamptz, change text DEFAULT NULL)
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    call text := format('as_of => %L, cluster => %L, what_if => %L', t, site, change);
    users text := '(SELECT * FROM ranked WHERE user_name IS NOT NULL) r';
    some_users text := '(SELECT * FROM ranked WHERE user_name IS NOT NULL ORDER BY md5(association_key) LIMIT 8) r';
    own text := 'r.user_name, r.account, partition => r.partition, ' || call;
    other text;
    side text;
BEGIN
    CREATE TEMP TABLE ranked AS SELECT * FROM fairshare_rank(t, site, change);
    RETURN NEXT ok((SELECT count(DISTINCT rank) > 2 FROM ranked), label || ': there are users to tell apart');

    RETURN NEXT is_empty(format($q$
        SELECT r.association_key FROM %s, LATERAL (
            SELECT sum(users_ahead) + 1 AS rank, count(*) - 1 AS depth, max(explanation) FILTER (WHERE e.user_name IS NOT NULL) AS last
            FROM fairshare_explain(%s) e) e
        WHERE (e.rank, e.depth) IS DISTINCT FROM (r.rank, r.depth)
           OR e.last !~ format('%%s of %%s users (is|are) ahead of you', r.rank - 1, r.user_count)
           OR (r.fairshare > 0 AND strpos(e.last, '= ' || round(r.fairshare::numeric, 6)) = 0)$q$, users, own),
        label || ': the users ahead add up to each rank, and the last row says so');

    RETURN NEXT is_empty(format($q$
        SELECT r.association_key, v.association_key FROM %s, LATERAL (
            SELECT * FROM ranked v WHERE v.user_name IS NOT NULL AND v.association_key <> r.association_key
            ORDER BY md5(v.association_key || r.association_key) LIMIT 1) v
        WHERE 1 <> (SELECT count(*) FILTER (WHERE separates) FROM fairshare_explain(%s,
                    versus => v.user_name, versus_account => v.account, versus_partition => v.partition))$q$, some_users, own),
        label || ': one level separates two users');

    RETURN NEXT is_empty(format($q$
        WITH h AS (SELECT * FROM fairshare_history(%1$L::timestamptz - interval '21 days', %1$L, '42 hours', cluster => %2$L, what_if => %3$L))
        SELECT at, association_key FROM h
        FULL JOIN (SELECT at, r.* FROM generate_series(%1$L::timestamptz - interval '21 days', %1$L, '42 hours') at,
                                       fairshare_rank(at, %2$L, %3$L) r) r USING (at, association_key)
        WHERE (h.parent_account, h.raw_shares, h.rank, h.user_count, h.depth) IS DISTINCT FROM (r.parent_account, r.raw_shares, r.rank, r.user_count, r.depth)
           OR (pg_temp.near(h.raw_usage, r.raw_usage) AND pg_temp.near(h.fairshare, r.fairshare)) IS NOT TRUE$q$, t, site, change),
        label || ': each point of a history is the ranking at its time');

    RETURN NEXT set_eq(
        format('SELECT h.* FROM ranked r, fairshare_history(%1$L::timestamptz - interval ''5 days'', %1$L, ''5 days'', r.account, r.user_name, %2$L, %3$L) h', t, site, change),
        format('SELECT * FROM fairshare_history(%1$L::timestamptz - interval ''5 days'', %1$L, ''5 days'', NULL, NULL, %2$L, %3$L)', t, site, change),
        label || ': a filter changes no figure');

    FOREACH other IN ARRAY '{PriorityDecayHalfLife=1-0; PriorityFlags=NO_FAIR_TREE, Account=* Fairshare=3, Account=root User=new Add=yes}'::text[] LOOP
        FOREACH side IN ARRAY '{before, after}'::text[] LOOP
            RETURN NEXT set_eq(
                format('SELECT association_key, raw_shares_%1$s, norm_shares_%1$s, raw_usage_%1$s, level_fs_%1$s, fairshare_%1$s, rank_%1$s
                        FROM fairshare_compare(%2$L, %3$L, %4$L) WHERE raw_usage_%1$s IS NOT NULL', side, other, t, site),
                format('SELECT association_key, raw_shares, norm_shares, raw_usage, level_fs, fairshare, rank FROM fairshare_rank(%L, %L, %L)',
                       t, site, CASE side WHEN 'after' THEN other END),
                format('%s: a comparison has the ranking %s %s', label, side, other));
        END LOOP;
    END LOOP;

    RETURN NEXT is_empty(format($q$
        SELECT r.association_key FROM ranked r
        WHERE NOT pg_temp.near(r.raw_usage, (
            SELECT coalesce(sum(remains), 0) FROM fairshare_job_usage(r.user_name, r.account, %s) j
            WHERE r.user_name IS NULL OR j.association_key = r.association_key))$q$, call),
        label || ': what remains of the jobs is the usage of each user and account');

    RETURN NEXT is_empty(format($q$
        SELECT r.association_key FROM %s LEFT JOIN fairshare_forecast(%s, horizon => '2 days') f ON f.at = %L
        WHERE (f.rank = r.rank AND pg_temp.near(f.raw_usage, r.raw_usage) AND pg_temp.near(f.fairshare, r.fairshare)) IS NOT TRUE$q$, users, own, t),
        label || ': a forecast starts at the present');

    RETURN NEXT is_empty(format($q$
        SELECT * FROM (
            SELECT r.association_key, f.at, b, f.rank - lag(f.rank) OVER (PARTITION BY r.association_key, f.at ORDER BY b) AS loss
            FROM %s, unnest('{0, 3, 3000}'::float8[]) b,
                 fairshare_forecast(%s, horizon => '9 days', step => '3 days', planned_billing => b, planned_time => '30 hours') f) s
        WHERE loss < 0$q$, some_users, own),
        label || ': a larger planned job never gives a better rank');
    DROP TABLE ranked;
END
$$;

\set recording campus
\i test/recording.sql
SELECT pg_temp.check_answers(:'recording', 'lab', :'as_of');
\set recording classic
\i test/recording.sql
SELECT pg_temp.check_answers(:'recording', 'lab', :'as_of');
\set recording depth-oblivious
\i test/recording.sql
SELECT pg_temp.check_answers(:'recording', 'lab', :'as_of');
\set recording equal-share
\i test/recording.sql
SELECT pg_temp.check_answers(:'recording', 'lab', :'as_of');
\set recording lifecycle
\i test/recording.sql
SELECT pg_temp.check_answers(:'recording', 'lab', :'as_of');
\set recording near-ties
\i test/recording.sql
SELECT pg_temp.check_answers(:'recording', 'lab', :'as_of');
\set recording no-limits
\i test/recording.sql
SELECT pg_temp.check_answers(:'recording', 'lab', :'as_of');
\set recording policy-change
\i test/recording.sql
SELECT pg_temp.check_answers(:'recording', 'lab', :'as_of');
\set recording ties
\i test/recording.sql
SELECT pg_temp.check_answers(:'recording', 'lab', :'as_of');
\set recording weekly-reset
\i test/recording.sql
SELECT pg_temp.check_answers(:'recording', 'lab', :'as_of');
SELECT pg_temp.check_answers('a what-if for a period', 'lab', :'as_of',
    format('PriorityUsageResetPeriod=NONE PriorityDecayHalfLife=2-0 Since=%s', :'as_of'::timestamptz::date - 3));

-- Attached tables: deep trees with ties, zero shares, parent rows, running jobs and strangers.
SELECT setseed(0.5) \gset
CREATE TABLE random_tree AS
SELECT 'a' || n AS account, NULL AS user_name, CASE WHEN n < 4 THEN 'root' ELSE 'a' || 1 + floor(random() * (n - 1)) END AS parent_account,
       ('{0, 1, 1, 1, 5, parent}'::text[])[1 + floor(random() * 6)] AS shares
FROM generate_series(1, 14) n
UNION ALL
SELECT 'a' || 1 + n % 12, 'u' || n, NULL, ('{0, 1, 1, 1, 5, parent}'::text[])[1 + floor(random() * 6)] FROM generate_series(1, 30) n;
CREATE TABLE random_job AS
SELECT n AS job_id, 'a' || 1 + u % 12 AS account, 'u' || u AS user_name, ceil(random() * 32) AS billing, start_time,
       CASE WHEN n % 40 > 0 THEN start_time + make_interval(secs => floor(random() * 200000)) END AS end_time, 20000 AS time_limit
FROM (SELECT n, 12 + floor(random() * 22)::int AS u, timestamptz '2026-03-01Z' + make_interval(secs => floor(random() * 30 * 86400)) AS start_time
      FROM generate_series(1, 300) n) s;
DO $$ BEGIN PERFORM fairshare_attach('random', 'random_job', 'random_tree'); END $$;
SELECT pg_temp.check_answers('attached ' || flags, 'random', '2026-03-28 12:34:56Z', 'PriorityFlags=' || flags)
FROM unnest('{"", NO_FAIR_TREE, DEPTH_OBLIVIOUS}'::text[]) flags;

INSERT INTO fairshare.balance (cluster, at, account, user_name, raw_usage)
VALUES ('random', '2026-03-20 01:02:03Z', 'a2', 'u13', 5e7), ('random', '2026-03-22Z', 'a3', 'u14', 0),
       ('random', '2026-03-23Z', 'a4', 'u15', 1000), ('random', '2026-03-24Z', 'a6', NULL, 9e8);
SELECT pg_temp.check_answers('with balances', 'random', '2026-03-28 12:34:56Z');
SELECT pg_temp.check_answers('with repriced balances', 'random', '2026-03-28 12:34:56Z', 'PriorityDecayHalfLife=3-0');

-- With no tree, the jobs make one.
DO $$ BEGIN PERFORM fairshare_attach('bare', 'random_job'); END $$;
SELECT pg_temp.check_answers('without a tree', 'bare', '2026-03-21 12:34:56Z');

SELECT * FROM finish();
ROLLBACK;
