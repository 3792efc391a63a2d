-- The limits that 1.0.0 did not know.

ALTER TABLE fairshare.association
    ADD max_wall interval,
    ADD max_tres_mins text,
    ADD max_tres text,
    ADD max_tres_per_node text,
    ADD grp_submit_jobs bigint,
    ADD max_submit_jobs bigint,
    ADD grp_jobs_accrue bigint,
    ADD max_jobs_accrue bigint;

ALTER TABLE fairshare.qos
    ADD max_wall interval,
    ADD max_tres_mins text,
    ADD max_tres text,
    ADD max_tres_per_node text,
    ADD min_tres text,
    ADD max_tres_per_account text,
    ADD max_jobs_per_account bigint,
    ADD grp_submit_jobs bigint,
    ADD max_submit_jobs_per_user bigint,
    ADD max_submit_jobs_per_account bigint,
    ADD grp_jobs_accrue bigint,
    ADD max_jobs_accrue_per_user bigint,
    ADD max_jobs_accrue_per_account bigint,
    ADD max_tres_run_mins_per_user text,
    ADD max_tres_run_mins_per_account text,
    ADD limit_factor float8;

ALTER TABLE fairshare.partition
    ADD max_nodes bigint,
    ADD min_nodes bigint;
