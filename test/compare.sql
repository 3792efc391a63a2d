-- After recorded.sql: recorded_comparison has a row for each value of each snapshot's sshare, with
-- ours beside it.
CREATE TEMP VIEW recorded_comparison AS
WITH ours AS (
    SELECT s.as_of, r.*
    FROM (SELECT DISTINCT as_of FROM recorded_share) s, fairshare_rank(s.as_of) WITH ORDINALITY r
), paired AS (
    SELECT coalesce(s.as_of, o.as_of) AS as_of, coalesce(s.account, o.account) AS account,
           coalesce(s.user_name, o.user_name) AS user_name, s, o,
           -- One user's rows for several partitions come in no dependable order.
           min(s.line) OVER same_user AS slurm_line, min(o.ordinality) OVER same_user AS our_line
    FROM recorded_share s
    FULL JOIN ours o ON (s.as_of, s.account, coalesce(s.user_name, ''), coalesce(s.partition, ''))
                      = (o.as_of, o.account, coalesce(o.user_name, ''), coalesce(o.partition, ''))
    WINDOW same_user AS (PARTITION BY s.as_of, s.account, s.user_name)
)
SELECT as_of, account, user_name, name, slurm, ours,
       CASE WHEN slurm IN ('', 'parent') THEN ours IS NULL
            ELSE (ours = slurm::float8 OR abs(ours - slurm::float8) <= tolerance) IS TRUE END AS equal
FROM paired,
     -- Half of the last printed digit, and a little for a value that lies just between two.
     LATERAL (VALUES ('row', slurm_line::text, our_line::float8, 0),
                     ('RawShares', (s).raw_shares, (o).raw_shares, 0),
                     ('NormShares', (s).norm_shares, (o).norm_shares, 0.500001e-6),
                     ('RawUsage', (s).raw_usage, (o).raw_usage, 1.000001),
                     ('NormUsage', (s).norm_usage, (o).norm_usage, 0.500001e-6),
                     ('EffectvUsage', (s).effective_usage, (o).effective_usage, 0.500001e-6),
                     ('FairShare', (s).fairshare, (o).fairshare, 0.500001e-6),
                     ('LevelFS', (s).level_fs, (o).level_fs, 0.500001e-6)) v(name, slurm, ours, tolerance)
WHERE name <> 'LevelFS' OR slurm IS NOT NULL;
