-- The tour of "make demo".
\ir recorded.sql
\ir compare.sql
\pset footer off

\echo
\echo 'A campus as recorded from a real Slurm, ranked from its jobs alone:'
\echo '  SELECT * FROM fairshare_rank(':'as_of'');'
\echo
SELECT repeat(' ', depth - (user_name IS NOT NULL)::int) || coalesce(' ' || user_name, account) ||
           coalesce(' (' || partition || ')', '') AS association,
       CASE WHEN depth > 0 THEN lpad(coalesce(raw_shares::text, 'parent'), 6) END AS shares,
       floor(raw_usage)::bigint AS raw_usage, round(level_fs::numeric, 3) AS level_fs,
       round(fairshare::numeric, 6) AS fairshare, rank
FROM fairshare_rank(:'as_of');

SELECT count(*) FILTER (WHERE equal) AS equal, count(*) AS compared, count(DISTINCT as_of) AS snapshots,
       bool_and(equal) AS all_equal
FROM recorded_comparison WHERE name <> 'row' AND slurm <> '' \gset
\echo :equal of :compared 'values equal those that Slurm''s sshare printed, at' :snapshots moments.
\if :all_equal
\else
    DO $$ BEGIN RAISE 'the ranking differs from Slurm''s'; END $$;
\endif
