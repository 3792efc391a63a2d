CREATE TYPE fairshare.replayed_run AS (
    cluster text,
    job_id text,
    account text,
    user_name text,
    partition text,
    qos text,
    association_key text,
    eligible_time timestamptz,
    recorded_start timestamptz,
    start_time timestamptz,
    end_time timestamptz,
    backfilled boolean,
    cut_off boolean
);

COMMENT ON TYPE fairshare.replayed_run IS 'A run as it would have gone';
COMMENT ON COLUMN fairshare.replayed_run.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.replayed_run.job_id IS 'JobID as sacct prints it';
COMMENT ON COLUMN fairshare.replayed_run.account IS 'The account that is charged';
COMMENT ON COLUMN fairshare.replayed_run.user_name IS 'The user who submitted it';
COMMENT ON COLUMN fairshare.replayed_run.partition IS 'Its partition';
COMMENT ON COLUMN fairshare.replayed_run.qos IS 'Its QOS';
COMMENT ON COLUMN fairshare.replayed_run.association_key IS 'The association that is charged, for joins';
COMMENT ON COLUMN fairshare.replayed_run.eligible_time IS 'When it joins the queue; its submit time if that is all that is known';
COMMENT ON COLUMN fairshare.replayed_run.recorded_start IS 'When it really started';
COMMENT ON COLUMN fairshare.replayed_run.start_time IS 'When it starts in the replay; NULL if it never can';
COMMENT ON COLUMN fairshare.replayed_run.end_time IS 'When it ends in the replay';
COMMENT ON COLUMN fairshare.replayed_run.backfilled IS 'The backfill scheduler started it, not the main one';
COMMENT ON COLUMN fairshare.replayed_run.cut_off IS 'The what-if''s MaxWall or MaxTime ended it early';

CREATE TYPE fairshare.impact AS (
    cluster text,
    account text,
    user_name text,
    partition text,
    parent_account text,
    depth integer,
    association_key text,
    jobs bigint,
    mean_wait_recorded interval,
    mean_wait_before interval,
    mean_wait_after interval,
    median_wait_recorded interval,
    median_wait_before interval,
    median_wait_after interval,
    p90_wait_recorded interval,
    p90_wait_before interval,
    p90_wait_after interval,
    cpu_hours_before float8,
    cpu_hours_after float8,
    gpu_hours_before float8,
    gpu_hours_after float8,
    billing_hours_before float8,
    billing_hours_after float8,
    entitled_share float8,
    noise interval,
    replay_error float8,
    never_started_before bigint,
    never_started_after bigint,
    cut_off bigint
);

COMMENT ON TYPE fairshare.impact IS 'An association''s waits and hours, replayed without and with a what-if';
COMMENT ON COLUMN fairshare.impact.cluster IS 'ClusterName';
COMMENT ON COLUMN fairshare.impact.account IS 'The account, or the user''s account; root is the whole site';
COMMENT ON COLUMN fairshare.impact.user_name IS 'NULL for an account';
COMMENT ON COLUMN fairshare.impact.partition IS 'NULL unless the association has one';
COMMENT ON COLUMN fairshare.impact.parent_account IS 'The account above this row';
COMMENT ON COLUMN fairshare.impact.depth IS '0 for root';
COMMENT ON COLUMN fairshare.impact.association_key IS 'The names in one string, for joins';
COMMENT ON COLUMN fairshare.impact.jobs IS 'The runs that started after "since" and were eligible before "until", in this row and below it';
COMMENT ON COLUMN fairshare.impact.mean_wait_recorded IS 'The mean wait in the record';
COMMENT ON COLUMN fairshare.impact.mean_wait_before IS 'The mean wait in the replay of the stored policy';
COMMENT ON COLUMN fairshare.impact.mean_wait_after IS 'The mean wait in the replay of the what-if';
COMMENT ON COLUMN fairshare.impact.median_wait_recorded IS 'The median wait in the record';
COMMENT ON COLUMN fairshare.impact.median_wait_before IS 'The median wait in the replay of the stored policy';
COMMENT ON COLUMN fairshare.impact.median_wait_after IS 'The median wait in the replay of the what-if';
COMMENT ON COLUMN fairshare.impact.p90_wait_recorded IS 'The wait that nine jobs in ten do not exceed, in the record';
COMMENT ON COLUMN fairshare.impact.p90_wait_before IS 'The wait that nine jobs in ten do not exceed, in the replay of the stored policy';
COMMENT ON COLUMN fairshare.impact.p90_wait_after IS 'The wait that nine jobs in ten do not exceed, in the replay of the what-if';
COMMENT ON COLUMN fairshare.impact.cpu_hours_before IS 'CPU-hours held inside the period under the stored policy';
COMMENT ON COLUMN fairshare.impact.cpu_hours_after IS 'CPU-hours held inside the period under the what-if';
COMMENT ON COLUMN fairshare.impact.gpu_hours_before IS 'GPU-hours held inside the period under the stored policy';
COMMENT ON COLUMN fairshare.impact.gpu_hours_after IS 'GPU-hours held inside the period under the what-if';
COMMENT ON COLUMN fairshare.impact.billing_hours_before IS 'Charged inside the period, with usage factors and without decay, under the stored policy';
COMMENT ON COLUMN fairshare.impact.billing_hours_after IS 'Charged inside the period, with usage factors and without decay, under the what-if';
COMMENT ON COLUMN fairshare.impact.entitled_share IS 'The part of the cluster that its shares entitle it to, under the what-if';
COMMENT ON COLUMN fairshare.impact.noise IS 'How far the mean wait moves when jobs end a few seconds earlier or later; a smaller change is no finding';
COMMENT ON COLUMN fairshare.impact.replay_error IS 'How far the stored policy''s replay is from the record, for the whole site; do not trust more than 0.25';
COMMENT ON COLUMN fairshare.impact.never_started_before IS 'Jobs that cannot start under the stored policy; they are not in the waits';
COMMENT ON COLUMN fairshare.impact.never_started_after IS 'Jobs that cannot start under the what-if; they are not in the waits';
COMMENT ON COLUMN fairshare.impact.cut_off IS 'Jobs that the what-if''s MaxWall or MaxTime ended early';
