-- Nodes, and what the scheduler needs of partitions and settings.
BEGIN;
SELECT no_plan();
\i test/load_text.sql

CREATE FUNCTION pg_temp.nodes(cluster text) RETURNS text[] LANGUAGE sql AS $$
    SELECT array_agg(concat_ws(' ', name, cpus || '-' || specialized_cpus, 'x' || threads_per_core, memory || '-' || specialized_memory,
                               'w' || weight, gres, features, state) ORDER BY name)
    FROM fairshare.node n WHERE n.cluster = $1 AND valid_until = 'infinity'
$$;
CREATE FUNCTION pg_temp.partitions(cluster text) RETURNS text[] LANGUAGE sql AS $$
    SELECT array_agg(concat_ws(' ', name, nodes, over_subscribe, state, default_time, def_mem_per_cpu || '/cpu',
                               def_mem_per_node || '/node', lln) ORDER BY name)
    FROM fairshare.partition p WHERE p.cluster = $1 AND valid_until = 'infinity'
$$;
CREATE FUNCTION pg_temp.settings(cluster text, pattern text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(name || '=' || value, ' ' ORDER BY name COLLATE "C")
    FROM fairshare.setting s WHERE s.cluster = $1 AND name ~ pattern AND valid_until = 'infinity'
$$;

SELECT pg_temp.load('conf', $$
ClusterName=conf
NodeName=DEFAULT RealMemory=64000
NodeName=c1 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 CoreSpecCount=2 MemSpecLimit=1000 Features=ib,big Weight=5
NodeName=c2 CPUs=8 Sockets=1 CoresPerSocket=8 ThreadsPerCore=2 Gres=gpu:a100:2,gpu:t4,bw:lustre:no_consume:4G State=DRAIN
NodeName=cl1 CPUs=10 State=cloud
NodeName=f1 CPUs=100 State=FUTURE
NodeSet=fast Feature=ib
PartitionName=DEFAULT DefMemPerCPU=100
PartitionName=all Nodes=all DefaultTime=30 OverSubscribe=force
PartitionName=none Nodes="" Shared=YES:2 DefMemPerCPU=0
PartitionName=sets Nodes=fast,c2 OverSubscribe=EXCLUSIVE LLN=yes State=down DefMemPerNode=5
SchedulerParameters=bf_window=4320,bf_continue
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
$$, 1);
SELECT is(pg_temp.nodes('conf'), ARRAY[
    'c1 16-4 x2 64000-1000 w5 ib,big', 'c2 8-0 x1 64000-0 w1 gres/gpu=3,gres/gpu:a100=2,gres/gpu:t4=1',
    'cl1 10-0 x1 64000-0 w1 CLOUD', 'f1 100-0 x1 64000-0 w1 FUTURE'], 'slurm.conf gives each node');
SELECT is(pg_temp.partitions('conf'), ARRAY[
    'all ALL FORCE:4 UP 00:30:00 100/cpu NO', 'none YES:2 UP NO', 'sets c1,c2 EXCLUSIVE DOWN 5/node YES'],
    '... and the nodes and options of each partition');
SELECT is(pg_temp.settings('conf', '^(Sched|Select|Preempt|Topology)'),
    'PreemptType=preempt/none SchedulerParameters=bf_window=4320,bf_continue SchedulerType=sched/backfill '
    'SelectType=select/cons_tres SelectTypeParameters=CR_CORE_MEMORY TopologyPlugin=topology/none', '... and the scheduler''s settings');
SELECT is(pg_temp.settings('conf', '^Cluster'), 'ClusterCPUs=130 ClusterNodes=4',
    'the size counts FUTURE and cloud nodes, but no specialized cores');

CREATE TEMP TABLE printed AS SELECT $$NodeName=c1 Arch=x86_64 CoresPerSocket=4
   CPUAlloc=0 CPUEfctv=12 CPUTot=16 CPULoad=2.29
   AvailableFeatures=ib,big
   ActiveFeatures=ib
   Gres=(null)
   OS=Linux 6.1.0 #1 SMP PREEMPT_DYNAMIC
   RealMemory=64000 AllocMem=0 FreeMem=21513 Sockets=2 Boards=1
   CoreSpecCount=2 CPUSpecList=6-7,14-15 MemSpecLimit=1000
   State=IDLE+RESERVED ThreadsPerCore=2 TmpDisk=0 Weight=5 Owner=N/A MCS_label=N/A

NodeName=c2 Arch=x86_64 CoresPerSocket=8
   CPUAlloc=0 CPUTot=8 CPULoad=2.29
   AvailableFeatures=(null)
   Gres=gpu:a100:2(S:0,1),gpu:t4:1(S:0),bw:lustre:no_consume:4G
   RealMemory=64000 AllocMem=0 FreeMem=21513 Sockets=1 Boards=1
   State=IDLE+DRAIN ThreadsPerCore=2 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A
   Reason=Low RealMemory=100 CPUTot=1 NodeName=x [root@2026-05-04T08:00:20]

NodeName=cl1 CoresPerSocket=1  CPUEfctv=10 CPUTot=10 RealMemory=64000 Sockets=10 State=IDLE+CLOUD+POWERED_DOWN ThreadsPerCore=1 Weight=1
NodeName=f1 CoresPerSocket=1  CPUEfctv=100 CPUTot=100 RealMemory=64000 Sockets=100 State=FUTURE ThreadsPerCore=1 Weight=1
$$ AS nodes;
SELECT is((format, added + changed), ('scontrol show node'::text, 0::bigint), 'scontrol says the same of these nodes and their size')
FROM printed, pg_temp.load('conf', nodes, 2);
SELECT is(added + changed, 0::bigint, 'a node that gets busy or is powered up has not changed')
FROM printed, pg_temp.load('conf', replace(replace(nodes, 'IDLE', 'MIXED'), '+POWERED_DOWN', ''), 3);
SELECT pg_temp.load('conf', replace(nodes, 'Weight=5', 'Weight=6'), 4) FROM printed;
SELECT results_eq($$SELECT weight::int, valid_from FROM fairshare.node WHERE name = 'c1' ORDER BY 2$$,
    $$VALUES (5, pg_temp.day(1)), (6, pg_temp.day(4))$$, 'a change begins a period');
SELECT is(problems, '{}', 'cloud and FUTURE nodes may be left out') FROM printed, pg_temp.load('conf', split_part(nodes, 'NodeName=cl1', 1), 5);

SELECT pg_temp.load('conf', E'Cluster|TRES\nconf|billing=1,cpu=130,mem=250G,node=4\nunborn|\n', 5);
SELECT is(pg_temp.settings('conf', '^Cluster'), 'ClusterCPUs=130 ClusterNodes=4 ClusterTRES=billing=1,cpu=130,mem=250G,node=4',
    'the controller''s own totals win over a list of nodes');

SELECT pg_temp.load('printed', $$
PartitionName=a
   DefaultTime=00:30:00 ExclusiveUser=NO Exclusive=NO LLN=NO
   NodeSets=fast
   Nodes=c[1-2]
   OverSubscribe=FORCE:4 State=DRAIN TotalCPUs=32 TotalNodes=2
   DefMemPerCPU=100 MaxMemPerNode=UNLIMITED
PartitionName=b DefaultTime=NONE Exclusive=NODE LLN=YES Nodes=(null) OverSubscribe=NO State=UP TotalCPUs=0 DefMemPerNode=UNLIMITED
$$);
SELECT is(pg_temp.partitions('printed'), ARRAY['a c[1-2] FORCE:4 DRAIN 00:30:00 100/cpu NO', 'b EXCLUSIVE UP YES'], 'scontrol gives a partition''s options');
SELECT pg_temp.load('printed', E'PreemptType             = (null)\nSchedulerParameters     = (null)\nTopologyPlugin          = topology/default\n');
SELECT is(pg_temp.settings('printed', ''), 'PreemptType=preempt/none SchedulerParameters= TopologyPlugin=topology/none',
    '... and the scheduler''s settings, in one spelling for all releases');

SELECT pg_temp.load('late', E'OverTimeLimit           = 10 min\nPriorityMaxAge          = 1-00:00:00\n');
SELECT pg_temp.load('late', E'PartitionName=a OverTimeLimit=NONE TotalCPUs=1\nPartitionName=b OverTimeLimit=UNLIMITED TotalCPUs=1\n'
                            'PartitionName=c OverTimeLimit=0 TotalCPUs=1\n');
SELECT is((pg_temp.settings('late', 'OverTime'), array_agg(over_time_limit ORDER BY name)), ('OverTimeLimit=10'::text, '{NULL,UNLIMITED,0}'::text[]),
    'OverTimeLimit is kept for the cluster and for each partition') FROM fairshare.partition WHERE cluster = 'late';

SELECT pg_temp.load('part', E'ClusterName=part\nPriorityWeightAge=7\n', 1), pg_temp.load('part', E'SelectType=select/linear\nNodeName=n1\n', 2);
SELECT is(pg_temp.settings('part', 'WeightAge|SelectType$'), 'PriorityWeightAge=7 SelectType=select/linear',
    'a part of slurm.conf about the scheduler resets no priority setting');

SELECT pg_temp.load('odd', $$
NodeName=n1 CPUs=0x10 RealMemory=100k Weight=UNLIMITED Features=gpu Gres=gpu:2(S:0-1),mps:1K
NodeName=n2 CPUs=010 RealMemory=+1000 Gres="" State=EXTERNAL
PartitionName=a Nodes=feature{gpu} TRESBillingWeights="CPU=1,Mem=0.25GB" PriorityTier=0x2 DefMemPerCPU=2k DefMemPerGPU=1 MaxTime=-1
PartitionName=b Nodes=" " TRESBillingWeights="Mem=.25gib" Exclusive=TOPO DefMemPerNode=UNLIMITED
$$);
SELECT is(pg_temp.nodes('odd'), ARRAY['n1 16-0 x1 102400-0 w4294967295 gres/gpu=2,gres/mps=1024 gpu', 'n2 8-0 x1 1000-0 w1'],
    'a node''s values may be written in any way that Slurm accepts');
SELECT is(pg_temp.partitions('odd'), ARRAY['a n1 NO UP 2048/cpu NO', 'b EXCLUSIVE UP NO'], '... and so may a partition''s');
SELECT results_eq($$SELECT fairshare_billing('cpu=2,mem=8G', billing_weights) FROM fairshare.partition WHERE cluster = 'odd' ORDER BY name$$,
    ARRAY[4, 2]::float8[], 'only the first letter of a weight''s unit counts');

SELECT pg_temp.refuses(file, message, name) FROM (VALUES
    (E'NodeName=n1 RealMemory=64G\n', '%RealMemory%"64G"%', 'a unit that Slurm does not accept'),
    (E'NodeName=n1 CPUs=-4\n', '%CPUs%"-4"%', 'a negative count'),
    (E'NodeName=n1 Weigh=4\n', 'unknown key "Weigh"', 'a misspelt key'),
    (E'NodeName=n1 Arch=x86_64\n   CPUTot=8\n', '%"n1"%cut short%Weight', 'a node cut short'),
    (E'NodeName=n1 CPUTot=8 Weight=1\nNodeName=n1 CPUTot=8 Weight=1\n', 'duplicate node%lines 1 and 2', 'a node twice'),
    (E'NodeName=n1 CPUTot=8 Weight=1\nPartitionName=a TotalCPUs=8\n', '%own file%', 'nodes and partitions in one file'),
    (E'Cluster|TRES\nrefusing|cpu=8\n', '%no valid count for node', 'totals without the nodes')) v(file, message, name);

SELECT pg_temp.load('listed', E'PriorityType=priority/multifactor\nNodeName=n[1-3] Sockets=2 CoresPerSocket=5 CoreSpecCount=2\nNodeName=f1 CPUs=100 State=FUTURE\nNodeName=c[1-2] CPUs=1000 State=CLOUD\n', 1);
SELECT pg_temp.load('listed', E'n1 10\nn2 10\nn1 10\nc1 1000\nnew1 4\n', 2);
SELECT is(pg_temp.settings('listed', '^Cluster(CPUs|Nodes)'), 'ClusterCPUs=2120 ClusterNodes=6',
    'sinfo adds and drops nodes, but keeps the specialized cores and hidden nodes that it cannot show');

SELECT * FROM finish();
ROLLBACK;
