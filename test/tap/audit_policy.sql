-- Each finding of audit_policy is planted, found with the site's numbers, and cured by its what-if.
BEGIN;
SELECT no_plan();
\i test/sound_site.sql

-- Spoils the policy, and checks the finding. "effect" is a query on the suggested what-if, $1.
CREATE FUNCTION pg_temp.finds(name text, spoil text, words text, effect text DEFAULT NULL) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    found record;
    helps boolean;
BEGIN
    INSERT INTO fairshare.override (cluster, change) VALUES ('c', spoil);
    SELECT string_agg(finding, ' ') AS findings, min(explanation) AS explanation, min(what_if) AS what_if
    INTO found FROM fairshare.audit_policy;
    RETURN NEXT is(found.findings, name, name || ' is the one finding');
    RETURN NEXT matches(found.explanation, words, name || ' has the site''s numbers');
    IF effect IS NOT NULL THEN
        EXECUTE effect INTO helps USING found.what_if;
        RETURN NEXT ok(helps, name || ': the what-if has its effect');
    END IF;
    UPDATE fairshare.override SET change = spoil || '; ' || found.what_if;
    RETURN NEXT is_empty('TABLE fairshare.audit_policy', name || ': with the what-if in force, nothing is found');
    DELETE FROM fairshare.override;
END
$$;
SET LOCAL client_min_messages = error;

SELECT is_empty('TABLE fairshare.audit_policy', 'a sound policy has no findings');
SELECT pg_temp.finds('fairshare_unused', 'PriorityType=priority/basic', 'priority/basic');
SELECT pg_temp.finds('fairshare_weight_zero', 'PriorityWeightFairshare=0', 'your 4 users');
SELECT pg_temp.finds('fairshare_weight_too_small', 'PriorityWeightFairshare=2 PriorityWeightAge=0', 'is 2, but 4 users.* 0\.5 of a point');
SELECT pg_temp.finds('fairshare_drowned', 'PriorityWeightAge=500000 PriorityWeightTRES=CPU=20', '10000 points.* 500020: age 500000, TRES 20');
SELECT pg_temp.finds('dampening_ignored', 'FairShareDampeningFactor=5', 'is 5',
    'SELECT bool_or(fairshare_change <> 0) FROM fairshare_compare($1)');
SELECT pg_temp.finds('usage_never_forgotten', 'PriorityDecayHalfLife=0', 'is 0');
SELECT pg_temp.finds('parent_users_tie', 'Account=bio User=ana Fairshare=parent; Account=bio User=bo Fairshare=parent', '^2 users.* in bio',
    $$SELECT count(DISTINCT rank_before) = 1 AND count(DISTINCT rank_after) = 2 FROM fairshare_compare($1) WHERE account = 'bio'$$);
SELECT pg_temp.finds('zero_shares', 'Account=bio User=ana Fairshare=0', 'ana in bio',
    $$SELECT rank_change > 0 FROM fairshare_compare($1) WHERE user_name = 'ana'$$);
SELECT pg_temp.finds('factors_round_to_zero', 'PriorityFlags=NO_FAIR_TREE; Account=bio Fairshare=99', '^2 users, at .* di, cy',
    $$SELECT max(floor(fairshare_before * 10000)) = 0 AND count(DISTINCT floor(fairshare_after * 10000)) = 2
          AND min(fairshare_after * 10000) >= 10 FROM fairshare_compare($1) WHERE account = 'chem' AND user_name IS NOT NULL$$);

INSERT INTO fairshare.override (cluster, change) VALUES ('c', 'PriorityWeightPartition=1000000');
SELECT is_empty('TABLE fairshare.audit_policy', 'a weight that is the same for all jobs drowns nothing');
DELETE FROM fairshare.override;

SELECT pg_temp.run('bio', 'ana', pg_temp.ago(2) + '10 s', '100 s'), pg_temp.run('bio', 'ana', pg_temp.ago(2) + '250 s', '100 s') \g /dev/null
SELECT pg_temp.finds('short_jobs_free', 'AccountingStorageEnforce=associations', 'every 300 seconds.* 1 of 6 runs',
    $$SELECT raw_usage_after > raw_usage_before FROM fairshare_compare($1) WHERE user_name = 'ana'$$);

SELECT pg_temp.run('bio', 'bo', pg_temp.ago(2), '1 hour', 'cpu=1,gres/gpu=2,gres/gpu:a100=2') \g /dev/null
SELECT is_empty('TABLE fairshare.audit_policy', 'billed GPUs are no finding');
SELECT pg_temp.finds('gpus_not_billed', 'PartitionName=main TRESBillingWeights="CPU=2,Mem=0.25G"', '1 run in partition main held 2 GPUs',
    $$SELECT $1 LIKE '%GRES/gpu=32"' AND raw_usage_after > 10 * raw_usage_before FROM fairshare_compare($1) WHERE user_name = 'bo'$$);

INSERT INTO fairshare.association (cluster, account, user_name, shares, valid_from)
SELECT 'c', 'bio', name, 0, now() - interval '100 days' FROM unnest(ARRAY['o''brien; --', '=1+1']) name;
SELECT pg_temp.finds('zero_shares', 'PriorityMaxAge=7-0', 'o''brien; -- in bio');
DELETE FROM fairshare.association WHERE shares = 0;

DELETE FROM fairshare.setting;
DELETE FROM fairshare.partition;
UPDATE fairshare.job SET alloc_tres = 'billing=21,' || alloc_tres WHERE alloc_tres LIKE '%gpu%';
SELECT is_empty('TABLE fairshare.audit_policy', 'a policy that was never loaded is not judged');

SELECT * FROM finish();
ROLLBACK;
