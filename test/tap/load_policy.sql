-- Settings, partitions, nodes and QOS.
BEGIN;
SELECT no_plan();
\i test/load_text.sql

CREATE FUNCTION pg_temp.setting(cluster text, name text, day integer DEFAULT 9999) RETURNS text LANGUAGE sql AS $$
    SELECT value FROM fairshare.setting s
    WHERE s.cluster = $1 AND s.name = $2 AND valid_from <= pg_temp.day(day) AND pg_temp.day(day) < valid_until
$$;

SELECT pg_temp.load(NULL, $$
# A comment that ends in a backslash \
ClusterName=Conf   # Slurm takes the name in lower case
prioritydecayhalflife=2-12 PriorityCalcPeriod = 4:01
PriorityFlags=max_tres,\
DEPTH_OBLIVIOUS
AccountingStorageEnforce=safe
PriorityWeightTRES="CPU=1000,GRES/gpu=-30"
RebootProgram=/sbin/shutdown -r now
PartitionName=early Nodes=n[01-02]
NodeName=DEFAULT Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=1000
NodeName=n[01-16,20] Features=old
NodeName=g[1-2]x[0-1] CPUs=64 CoreSpecCount=2 MemSpecLimit=200 Gres=gpu:a100:3,gpu:t4:1 Features=new,fast
NodeName=later[1-9] State=FUTURE
NodeSet=modern Feature=new
PartitionName=DEFAULT MaxTime=2-0 TRESBillingWeights="CPU=1,Mem=0.25G"
PartitionName=DEFAULT PriorityTier=3 Nodes=ALL
PartitionName=all QOS=part\#1
PartitionName=gpu Nodes=modern,g1x0,n20 MaxTime=INFINITE \
    Priority=7 TRESBillingWeights=GRES/gpu=8
$$);
SELECT is(pg_temp.setting('conf', name), value, name || ' from slurm.conf') FROM (VALUES
    ('PriorityDecayHalfLife', '2-12'), ('PriorityCalcPeriod', '5'), ('PriorityMaxAge', '7-0'), ('PriorityType', NULL),
    ('PriorityFlags', 'DEPTH_OBLIVIOUS,MAX_TRES,NO_FAIR_TREE'), ('AccountingStorageEnforce', 'associations,limits,safe'),
    ('PriorityWeightTRES', 'CPU=1000,GRES/gpu=-30'), ('ClusterNodes', '30'), ('ClusterCPUs', '1072')) v(name, value);
SELECT results_eq($$
    SELECT name, billing_weights, max_time, priority_job_factor::int, priority_tier::int, qos, total_tres
    FROM fairshare.partition WHERE cluster = 'conf' ORDER BY name
$$, $$VALUES
    ('all', 'CPU=1,Mem=0.25G', interval '48 h', 1, 3, 'part#1', 'cpu=1072,mem=29200M,node=30,gres/gpu=16,gres/gpu:a100=12,gres/gpu:t4=4'),
    ('early', NULL, NULL, 1, 1, NULL, 'cpu=64,mem=2000M,node=2'),
    ('gpu', 'GRES/gpu=8', NULL, 7, 7, NULL, 'cpu=272,mem=4200M,node=5,gres/gpu=16,gres/gpu:a100=12,gres/gpu:t4=4')
$$, 'DEFAULT applies to the lines after it, and nodes count once');

SELECT alike(problems[1], '%drops 2 of the 3 partitions%', 'losing most partitions is pointed out')
FROM pg_temp.load('conf', E'PartitionName=all Nodes=elsewhere\n');
SELECT is(pg_temp.setting('conf', 'PriorityDecayHalfLife'), '2-12', 'a file of partitions alone resets no setting');
SELECT results_eq($$SELECT name, left(total_tres, 8) FROM fairshare.partition WHERE cluster = 'conf' AND valid_until = 'infinity'$$,
    $$VALUES ('all', 'cpu=1072')$$, 'nor the totals of nodes that it does not define');

SELECT pg_temp.load('durations', 'PriorityDecayHalfLife=' || given, n) FROM unnest('{30,4:00,2-12,14-0,0,36:00:00}'::text[]) WITH ORDINALITY v(given, n);
SELECT is(array_agg(value ORDER BY valid_from), '{30,4,2-12,14-0,0,1-12}', 'durations')
FROM fairshare.setting WHERE cluster = 'durations' AND name = 'PriorityDecayHalfLife';

\set scontrol 'Configuration data as of 2026-01-03T00:00:00\nBOOT_TIME               = 2026-01-01T00:00:00\nPriorityDecayHalfLife   = 14-00:00:00\nPriorityFlags           = MAX_TRES,NO_NORMAL_ALL\nPriorityWeightTRES      = (null)\nSLURM_VERSION           = 23.02.2\n\nCgroup Support Configuration:\nMinRAMSpace             = 30 MB\n'
\set conf 'PriorityDecayHalfLife=1-0\nPriorityFlags=NO_NORMAL_PART\n'
SELECT pg_temp.load('first', :'scontrol', 2), pg_temp.load('first', :'conf', 2);
SELECT pg_temp.load('second', :'conf', 2), pg_temp.load('second', :'scontrol', 2);
SELECT is(pg_temp.setting(c, 'PriorityDecayHalfLife') || ' ' || pg_temp.setting(c, 'PriorityFlags'), '14-0 MAX_TRES,NO_NORMAL_PART',
    'scontrol wins, except for the NO_NORMAL_ flags, when it comes ' || c) FROM unnest('{first,second}'::text[]) c;
SELECT is(added + changed, 0::bigint, 'a later scontrol keeps those flags') FROM pg_temp.load('first', :'scontrol', 3);
SELECT pg_temp.load('first', :'conf', 4);
SELECT is(pg_temp.setting('first', 'PriorityDecayHalfLife'), '1-0', 'a later slurm.conf wins');
SELECT is(pg_temp.setting('first', 'BOOT_TIME'), '1767225600', 'and leaves the controller''s start');
SELECT pg_temp.load('second', replace(:'scontrol', '23.02.2', '25.11.0'), 5);
SELECT is(pg_temp.setting('second', 'PriorityFlags'), 'MAX_TRES,NO_NORMAL_ALL', 'from 25.11, scontrol means what it says');
SELECT pg_temp.load('conf', E'PriorityMaxAge          = 1-00:00:00\n');
SELECT is(pg_temp.setting('conf', 'PriorityMaxAge') || ' ' || pg_temp.setting('conf', 'AccountingStorageEnforce'),
    '1-0 associations,limits,safe', 'what grep took out of scontrol stays as it was');

SELECT pg_temp.load('blocks', $$
PartitionName=gpu
   AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL
   Default=NO QoS=N/A
   MaxTime=3-00:00:00 PriorityJobFactor=40 PriorityTier=2
   State=UP TotalCPUs=64 TotalNodes=2
   TRES=cpu=64,mem=500G,node=2,billing=64,gres/gpu=8
   TRESBillingWeights=CPU=0.5,GRES/gpu=12.5

PartitionName=old AllowGroups=ALL QoS=slow MaxTime=UNLIMITED PriorityJobFactor=1 PriorityTier=1 TotalCPUs=8 TotalNodes=1
$$);
SELECT results_eq($$SELECT name, billing_weights, max_time, priority_job_factor::int, qos, total_tres FROM fairshare.partition WHERE cluster = 'blocks' ORDER BY 1$$,
    $$VALUES ('gpu', 'CPU=0.5,GRES/gpu=12.5', interval '72 h', 40, NULL, 'cpu=64,mem=500G,node=2,billing=64,gres/gpu=8'),
             ('old', NULL, NULL, 1, 'slow', 'cpu=8,node=1')$$, 'partitions in blocks or on one line');

SELECT pg_temp.load('sinfo' || n, file) FROM unnest(ARRAY[
    E'n1 8\nn1 8\nn2 8\nn3 16\n', E'CLUSTER: sinfo2\nn1 8\nn2 8\nn3 16\n', E'NODELIST CPUS\nn[1-2] 8\nn3 16\n',
    E'n1 8\nn2 8\nn3 16\nNODELIST CPUS\n', E'NODELIST|PARTITION|CPUS\nn1|a|8\nn1|b|8\nn2|a|8\nn3|a|16\n']) WITH ORDINALITY v(file, n);
SELECT is(pg_temp.setting('sinfo' || n, 'ClusterCPUs') || '/' || pg_temp.setting('sinfo' || n, 'ClusterNodes'), '32/3', 'sinfo, form ' || n)
FROM generate_series(1, 5) n;
SELECT pg_temp.load('large', E'n1 2K\nn2 1.50K\n');
SELECT is(pg_temp.setting('large', 'ClusterCPUs'), '3584', 'sinfo shortens multiples of 512');

SELECT pg_temp.load('table', E'Name;Priority;UsageFactor;Flags;MaxTRESPU;GrpJobs\nhigh;100;0,250000;NoDecay,OverPartQOS;gres/gpu=4;60\n');
SELECT pg_temp.load('json', $${"qos": [{"name": "high", "flags": ["NO_DECAY", "OVERRIDE_PARTITION_QOS"], "priority": 100,
    "usage_factor": {"set": true, "infinite": false, "number": 0.25},
    "limits": {"max": {"active_jobs": {"count": 60}, "tres": {"per": {"user": [{"type": "gres", "name": "gpu", "count": 4}]}}}}}]}$$);
SELECT results_eq($$SELECT DISTINCT name, priority::int, usage_factor, flags, max_tres_per_user, grp_jobs::int FROM fairshare.qos$$,
    $$VALUES ('high', 100, 0.25::float8, 'NoDecay,OverPartQOS', 'gres/gpu=4', 60)$$, 'a QOS is the same from a spreadsheet and from JSON');

SELECT is(problems, ARRAY['line 5: unknown key "PriorityHalfLife" is ignored; did you mean "PriorityDecayHalfLife"?'],
          'keys that are only like ours pass, but for a warning on an unknown Priority key')
FROM pg_temp.load('keys', $$
PriorityParameters=x PrioritySiteFactorPlugin=x PreemptType=x AccountingStorageHost=x KeyOfNextYear=x
NodeName=n1 NodeAddr=x CpuBind=core Procs=2 Feature=x Port=1
NodeSet=s Nodes=n1
PartitionName=a MaxNodes=1 DefaultTime=1 AllowQos=x DenyQos=y Priority=2
PriorityHalfLife=1
$$);

SELECT pg_temp.refuses(file, message, name) FROM (VALUES
    (E'PriorityDecayHalfLife=soon\n', '%PriorityDecayHalfLife%"soon"%', 'a bad duration'),
    (E'ClusterName=refusing\nPriorityDecayHalfLive=1-0\n', 'unknown key "PriorityDecayHalfLive"', 'a misspelt setting'),
    (E'PriorityMaxAge=1 fairsharedampingfactor=2\n', 'unknown key "fairsharedampingfactor"', 'also in lower case and further on'),
    (E'PartitionName=a TRESBillingWeight=CPU=2\n', 'unknown key "TRESBillingWeight"', 'or in a partition'),
    (E'NodeName=a CoresPerSockets=2\n', 'unknown key "CoresPerSockets"', 'or a node'),
    (E'ClusterName=refusing\n' || repeat('#' || repeat('-', 1000) || E'\n', 17000), '%limit of 16 MB for slurm.conf', 'a vast file'),
    ((SELECT string_agg('PartitionName=p' || n, E'\n') FROM generate_series(0, 10000) n), '%more than 10000 partitions', 'too many partitions'),
    (E'PriorityWeightAge=-1\n', '%PriorityWeightAge%"-1"%', 'a negative weight'),
    (E'PriorityDecayHalfLife=7 days\n', '%"days"%', 'a word too many'),
    (E'PriorityMaxAge=1-0\nInclude nodes.conf\n', '%line 2 includes%', 'an Include'),
    (E'PartitionName=a TRESBillingWeights=CPU=-1\n', '%"CPU=-1"%negative%', 'a negative billing weight'),
    (E'PartitionName=a TRESBillingWeights="CPU=1\n', '%quote%', 'an open quote'),
    (E'PartitionName=a\nPartitionName=a\n', 'duplicate%"a"%lines 1 and 2', 'a partition twice'),
    (E'NodeName="n1 CPUs=4"\n', 'invalid NodeName%', 'a whole line in quotes'),
    (:'scontrol' || E'PartitionName=a TotalCPUs=1\n', '%own file%', 'two outputs in one file'),
    (E'NodeName=n[1-\n', '%host list%', 'an open range'),
    (E'NodeName=n[0-999999999]\n', '%host list%', 'a vast range'),
    (E'NodeName=n[0-9999]x[0-9999]\n', '%more than 1000000 nodes%', 'too many nodes'),
    (E'Configuration data as of 2026-01-03T00:00:00\nAccountingStorageEnforce = none\n', '%no Priority settings%', 'scontrol cut short'),
    (E'PartitionName=a\n   AllowGroups=ALL QoS=N/A\n', '%"a"%cut short%', 'a partition cut short'),
    (E'NODELIST CPUS\nn[1-9] 8+\n', '%"8+"%', 'nodes of mixed sizes on one line'),
    (E'Name|UsageFactor\n', '%empty%', 'no QOS'),
    (E'Name|UsageFactor\nhigh|', '%ends in the middle%UsageFactor', 'a QOS cut short'),
    (E'Name|UsageFactor\nhigh|-2\n', '%UsageFactor "-2"%negative%', 'a negative usage factor'),
    (E'Name|UsageFactor\nhigh|1,500\n', '%UsageFactor "1,500"%', 'a comma that may mean either')) v(file, message, name);

SELECT pg_temp.load('json wall', $${"qos": [
    {"name": "endless", "limits": {"factor": {"set": false, "infinite": true, "number": 0.0},
                                   "max": {"wall_clock": {"per": {"job": {"set": false, "infinite": true, "number": 0}}}}}},
    {"name": "short", "limits": {"max": {"wall_clock": {"per": {"job": {"set": true, "infinite": false, "number": 90}}}}}}]}$$);
SELECT results_eq($$SELECT max_wall FROM fairshare.qos WHERE cluster = 'json wall' ORDER BY name$$, ARRAY[NULL, interval '90 min'],
    'in JSON a MaxWall is infinite, or a number of minutes');
SELECT is(limit_factor, NULL, '... and an infinite LimitFactor is none') FROM fairshare.qos WHERE name = 'endless';

SELECT * FROM finish();
ROLLBACK;
