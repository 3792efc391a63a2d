-- The examples of docs/administrators.md.
BEGIN;
\set recording campus
\i test/recording.sql
SET DateStyle = ISO;
SET TimeZone = :'time_zone';
\pset footer off

SELECT account, user_name, rank_before, rank_after, rank_change
FROM fairshare_compare('PriorityDecayHalfLife=1-0', :'as_of')
WHERE rank_change <> 0 ORDER BY abs(rank_change) DESC, rank_after LIMIT 5;

SELECT proposal, count(*) FILTER (WHERE rank_change <> 0) AS users_moved, max(abs(rank_change)) AS furthest
FROM (VALUES ('PriorityDecayHalfLife=14-0'),
             ('Account=deptc Fairshare=60'),
             ('Account=* Fairshare=parent'),
             ('PriorityFlags+=NO_FAIR_TREE')) p (proposal),
     fairshare_compare(proposal, :'as_of')
GROUP BY proposal ORDER BY users_moved, furthest;

SELECT account, round(raw_usage_before / 3600) AS hours_before, round(raw_usage_after / 3600) AS hours_after
FROM fairshare_compare('PartitionName=gpu TRESBillingWeights="CPU=0.5,Mem=0.125G,GRES/gpu=50"', :'as_of')
WHERE depth = 1 AND raw_usage_before > 0;

SELECT at::date, stored.rank, changed.rank AS with_60_shares
FROM fairshare_history('2026-10-20', '2026-10-29', '3 days', user_name => 'u23') stored
JOIN fairshare_history('2026-10-20', '2026-10-29', '3 days', user_name => 'u23',
                       what_if => 'Account=deptc Fairshare=60') changed USING (at);

SELECT at::date, round(effective_usage::numeric, 3) AS usage, round(level_fs::numeric, 2) AS level_fs, tree_assumed
FROM fairshare_history('2026-10-20', '2026-10-29', '3 days', 'deptc') WHERE user_name IS NULL;

SELECT user_name, partition, count(*) AS runs, round(sum(remains) / 3600) AS remains
FROM fairshare_job_usage(account => 'deptc', as_of => :'as_of')
GROUP BY user_name, partition ORDER BY remains DESC LIMIT 3;

ROLLBACK;
