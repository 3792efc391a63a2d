-- The steps that apply a what-if. test/slurm/commands.py runs such steps on a real Slurm.
BEGIN;
SELECT no_plan();
SET timezone = 'UTC';
SET client_min_messages = error;

INSERT INTO fairshare.cluster (name, time_zone) VALUES ('hpc', 'UTC');
INSERT INTO fairshare.association (cluster, account, user_name, partition, parent_account, shares, grp_tres) VALUES
    ('hpc', 'bio', NULL, NULL, 'root', 10, 'cpu=8'), ('hpc', 'o''neil $(id)', NULL, NULL, 'root', 1, NULL),
    ('hpc', E'a,b\nreboot', NULL, NULL, 'root', 1, NULL),
    ('hpc', 'bio', 'ana', NULL, NULL, 1, NULL), ('hpc', 'bio', 'ana', 'gpu', NULL, 2, NULL);
INSERT INTO fairshare.setting (cluster, name, value) VALUES
    ('hpc', 'PriorityDecayHalfLife', '7-0'), ('hpc', 'PriorityWeightAge', '1024'), ('hpc', 'PriorityFlags', 'NO_NORMAL_ALL'),
    ('hpc', 'SchedulerType', 'sched/backfill'), ('hpc', 'SchedulerParameters', 'bf_window=60,defer');
INSERT INTO fairshare.partition (cluster, name, billing_weights) VALUES ('hpc', 'cpu', NULL), ('hpc', 'gpu', 'CPU=1,GRES/gpu=8');
INSERT INTO fairshare.qos (cluster, name) VALUES ('hpc', 'normal');
INSERT INTO fairshare.node (cluster, name, cpus, gres) VALUES ('hpc', 'g1', 8, 'gres/gpu=4,gres/gpu:a100=3'), ('hpc', 'g2', 8, NULL);

CREATE FUNCTION steps(what_if text) RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT concat_ws(' <> ', command, undo) FROM fairshare_commands(what_if) WHERE kind IN ('sacctmgr', 'slurm.conf') ORDER BY step);
CREATE FUNCTION others(what_if text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(command, ' ' ORDER BY step) FROM fairshare_commands(what_if) WHERE kind IN ('note', 'shell'));

SELECT is(steps(what_if), expected, what_if) FROM (VALUES
    ('PriorityDecayHalfLife=14-0', ARRAY['PriorityDecayHalfLife=14-0 <> PriorityDecayHalfLife=7-0']),
    ('PriorityDecayHalfLife=168:00:00 PriorityWeightAge=1k; Account=bio Fairshare=10', '{}'),
    ('PriorityWeightAge=1e3', ARRAY['PriorityWeightAge=1000 <> PriorityWeightAge=1024']),
    ('PriorityWeightQOS=5', ARRAY['PriorityWeightQOS=5']),
    ('PriorityFlags-=NO_NORMAL_QOS', ARRAY['PriorityFlags=NO_NORMAL_ASSOC,NO_NORMAL_PART,NO_NORMAL_TRES <> PriorityFlags=NO_NORMAL_ALL']),
    ('SchedulerParameters+=bf_window=90', ARRAY['SchedulerParameters=defer,bf_window=90 <> SchedulerParameters=bf_window=60,defer']),
    ('PartitionName=* TRESBillingWeights+=CPU=2', ARRAY[
        'PartitionName=cpu TRESBillingWeights=CPU=2 <> # remove TRESBillingWeights from PartitionName=cpu',
        'PartitionName=gpu TRESBillingWeights=GRES/gpu=8,CPU=2 <> PartitionName=gpu TRESBillingWeights=CPU=1,GRES/gpu=8']),
    ('PartitionName=cpu DefaultTime=1-0', ARRAY['PartitionName=cpu DefaultTime=1-0 <> # remove DefaultTime from PartitionName=cpu']),
    ('QOS=normal MaxWall=1-0', ARRAY[
        'sacctmgr -i modify qos where Name=normal set MaxWall=1-0 <> sacctmgr -i modify qos where Name=normal set MaxWall=-1']),
    ('Account=bio GrpTRES=node=2', ARRAY['sacctmgr -i modify account where Name=bio Cluster=hpc set GrpTRES=cpu=8,node=2 <> '
                                         'sacctmgr -i modify account where Name=bio Cluster=hpc set GrpTRES=cpu=8,node=-1']),
    ('User=ana Fairshare=2', ARRAY[$$sacctmgr -i modify user where Name=ana Account=bio Partition='' Cluster=hpc set Fairshare=2 <> $$ ||
                                   $$sacctmgr -i modify user where Name=ana Account=bio Partition='' Cluster=hpc set Fairshare=1$$]),
    ('Account=* Fairshare=10', ARRAY[$$sacctmgr -i modify account where Name='o'\''neil $(id)' Cluster=hpc set Fairshare=10 <> $$ ||
                                     $$sacctmgr -i modify account where Name='o'\''neil $(id)' Cluster=hpc set Fairshare=1$$]),
    ('NodeName=g[1-3] CPUs=16 Gres=gpu:2', ARRAY['NodeName=g1 CPUs=16 Gres=gpu:2 <> NodeName=g1 CPUs=8 Gres=gpu:1,gpu:a100:3',
        'NodeName=g2 CPUs=16 Gres=gpu:2 <> NodeName=g2 CPUs=8 Gres=""', 'NodeName=g3 CPUs=16 Gres=gpu:2 <> # remove NodeName=g3']),
    ('PriorityDecayHalfLife=1-0 Until=2020-01-01; PriorityCalcPeriod=0 ClusterCPUs=5', '{}')) t (what_if, expected);

SELECT matches(others(what_if), pattern, what_if || ': ' || pattern) FROM (VALUES
    ('PriorityDecayHalfLife=14-0', '^# Slurm does not reprice the past.* scontrol reconfigure$'),
    ('PriorityDecayHalfLife=14-0 Since=2999-01-01', '^# Slurm cannot schedule a change. Take these steps at 2999-01-01 00:00:00\+00. scontrol'),
    ('PriorityWeightAge=1 Until=2999-01-01', 'Undo PriorityWeightAge=1 at 2999-01-01'),
    ('PriorityWeightAge=1 Until=2020-01-01', 'cannot change the past'),
    ('PriorityWeightQOS=5', 'PriorityWeightQOS is not loaded'),
    ('ClusterCPUs=5', 'no command sets it'),
    ('PriorityCalcPeriod=0', 'no continuous decay'),
    ('SchedulerType=sched/builtin', '^systemctl restart slurmctld$'),
    ('NodeName=g[1-2] State=DOWN', '^scontrol update NodeName=''g\[1-2\]'' State=DRAIN'),
    ('Account=* Fairshare=10', 'would misread "a,b\?reboot"'),
    ('Account=bio Remove=yes', 'neither its usage')) t (what_if, pattern);

SELECT is_empty('SELECT * FROM fairshare_commands(NULL)', 'no what-if needs no step');
SELECT throws_like($$SELECT fairshare_commands('Account=boi Fairshare=1')$$, 'unknown account "boi"%');
SELECT throws_like($$SELECT fairshare_commands('QOS=high Priority=1')$$, 'unknown QOS "high"%');

SELECT * FROM finish();
ROLLBACK;
