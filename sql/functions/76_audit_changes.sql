-- A change is a version that ends, one that begins, or both at once. The first snapshot is none, nor is
-- the first sight of a setting, which only some formats carry.
CREATE OR REPLACE VIEW fairshare.audit_changes AS
WITH version (cluster, kind, name, account, user_name, partition, began, ended, attributes, vals) AS (
    SELECT a.cluster, CASE WHEN a.user_name IS NULL THEN 'account' ELSE 'user' END, coalesce(a.user_name, a.account),
        a.account, a.user_name, a.partition, nullif(a.valid_from, first.at), a.valid_until,
        '{Fairshare, Parent, Priority, GrpTRESMins, GrpTRESRunMins, GrpTRES, GrpJobs, MaxJobs, MaxWall, MaxTRESMins,
            MaxTRES, MaxTRESPerNode, GrpSubmitJobs, MaxSubmitJobs, GrpJobsAccrue, MaxJobsAccrue, QOS}'::text[],
        ARRAY[coalesce(a.shares::text, 'parent'), a.parent_account, a.priority::text, a.grp_tres_mins,
            a.grp_tres_run_mins, a.grp_tres, a.grp_jobs::text, a.max_jobs::text, a.max_wall::text, a.max_tres_mins,
            a.max_tres, a.max_tres_per_node, a.grp_submit_jobs::text, a.max_submit_jobs::text, a.grp_jobs_accrue::text,
            a.max_jobs_accrue::text, a.qos]
    FROM fairshare.association a
    JOIN (SELECT cluster, min(valid_from) AS at FROM fairshare.association GROUP BY 1) first USING (cluster)
    WHERE a.valid_from > first.at OR a.valid_until < 'infinity'
    UNION ALL
    SELECT cluster, 'setting', name, NULL, NULL, NULL,
        nullif(valid_from, min(valid_from) OVER (PARTITION BY cluster, name)), valid_until, ARRAY[name], ARRAY[value]
    FROM fairshare.setting WHERE name NOT IN ('BOOT_TIME', 'NoNormalFlags')
    UNION ALL
    SELECT cluster, 'partition', name, NULL, NULL, name,
        nullif(valid_from, min(valid_from) OVER (PARTITION BY cluster)), valid_until,
        '{TRESBillingWeights, MaxTime, PriorityJobFactor, PriorityTier, QOS, TRES, MaxNodes, MinNodes}',
        ARRAY[billing_weights, max_time::text, priority_job_factor::text, priority_tier::text, qos, total_tres,
            max_nodes::text, min_nodes::text]
    FROM fairshare.partition
    UNION ALL
    SELECT cluster, 'qos', name, NULL, NULL, NULL,
        nullif(valid_from, min(valid_from) OVER (PARTITION BY cluster)), valid_until,
        '{UsageFactor, Priority, Flags, GrpTRESMins, GrpTRESRunMins, GrpTRES, GrpJobs, MaxTRESPerUser, MaxJobsPerUser,
            MaxWall, MaxTRESMins, MaxTRES, MaxTRESPerNode, MinTRES, MaxTRESPerAccount, MaxJobsPerAccount, GrpSubmitJobs,
            MaxSubmitJobsPerUser, MaxSubmitJobsPerAccount, GrpJobsAccrue, MaxJobsAccruePerUser, MaxJobsAccruePerAccount,
            MaxTRESRunMinsPerUser, MaxTRESRunMinsPerAccount, LimitFactor}',
        ARRAY[usage_factor::text, priority::text, flags, grp_tres_mins, grp_tres_run_mins, grp_tres, grp_jobs::text,
            max_tres_per_user, max_jobs_per_user::text, max_wall::text, max_tres_mins, max_tres, max_tres_per_node,
            min_tres, max_tres_per_account, max_jobs_per_account::text, grp_submit_jobs::text,
            max_submit_jobs_per_user::text, max_submit_jobs_per_account::text, grp_jobs_accrue::text,
            max_jobs_accrue_per_user::text, max_jobs_accrue_per_account::text, max_tres_run_mins_per_user,
            max_tres_run_mins_per_account, limit_factor::text]
    FROM fairshare.qos
), event AS (
    SELECT v.cluster, edge.at, v.kind, v.name, v.account, v.user_name, v.partition, v.attributes,
        max(v.vals) FILTER (WHERE NOT edge.begins) AS before, max(v.vals) FILTER (WHERE edge.begins) AS after
    FROM version v, LATERAL (VALUES (v.began, true), (v.ended, false)) edge (at, begins)
    WHERE pg_catalog.isfinite(edge.at)
    GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
)
SELECT e.cluster, e.at AS changed_at, e.kind, e.name,
    CASE WHEN e.before IS NULL THEN 'added' WHEN e.after IS NULL THEN 'removed' ELSE 'changed' END AS change,
    item.attribute, item.old_value, item.new_value, e.account, e.user_name, e.partition
FROM event e, unnest(e.attributes, e.before, e.after) item (attribute, old_value, new_value)
WHERE item.old_value IS DISTINCT FROM item.new_value;

COMMENT ON VIEW fairshare.audit_changes IS 'What changed in the tree and the policy from one snapshot to the next';
COMMENT ON COLUMN fairshare.audit_changes.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.audit_changes.changed_at IS 'The time of the first snapshot that shows the change';
COMMENT ON COLUMN fairshare.audit_changes.kind IS 'account, user, setting, partition or qos';
COMMENT ON COLUMN fairshare.audit_changes.name IS 'The name of what changed';
COMMENT ON COLUMN fairshare.audit_changes.change IS 'added, removed or changed';
COMMENT ON COLUMN fairshare.audit_changes.attribute IS 'In the words of slurm.conf and sacctmgr';
COMMENT ON COLUMN fairshare.audit_changes.old_value IS 'NULL if it was not set';
COMMENT ON COLUMN fairshare.audit_changes.new_value IS 'NULL if it is no longer set';
COMMENT ON COLUMN fairshare.audit_changes.account IS 'The account, or the user''s account';
COMMENT ON COLUMN fairshare.audit_changes.user_name IS 'The user, if it is one';
COMMENT ON COLUMN fairshare.audit_changes.partition IS 'The partition, or that of the user''s association';
