-- What pg_dump wrote of version 1.0.0, with a row in every table. Never change it.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE EXTENSION IF NOT EXISTS fairshare WITH SCHEMA public;
COPY fairshare.association (cluster, account, user_name, partition, parent_account, shares, valid_from, valid_until, priority, grp_tres_mins, grp_tres_run_mins, grp_tres, grp_jobs, max_jobs, qos, id) FROM stdin;
lab	even0	\N	\N	root	13	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	11cc2c39-0b13-4fb0-b946-f6742d88c36f
lab	even0	even00	\N	\N	60	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	1c5e7dcc-9ac6-4249-bf42-543cc2c84c4a
lab	even0	even01	\N	\N	70	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	7da5f510-5511-4998-88d7-ec343fcc9ec7
lab	even1	\N	\N	root	5	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	1069638e-482d-4017-862f-8e225bccd0c0
lab	even1	even10	\N	\N	40	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	5e1abc4d-8bb7-412e-a240-40c930f955aa
lab	even1	even11	\N	\N	10	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	75e810f3-c313-484e-ab90-ce1675406767
lab	even2	\N	\N	root	7	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	62fb5001-2de9-4d5b-9f0b-37337ad334ba
lab	even2	even20	\N	\N	30	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	52250920-2247-4697-b692-f601a7778dad
lab	even2	even21	\N	\N	40	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	d49b4bb0-6c44-4e24-acef-242cbb57dcd6
lab	even3	\N	\N	root	20	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	42ee433f-6747-4320-87a8-d44009fd7db4
lab	even3	even30	\N	\N	40	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	6e494dc5-28c7-4469-b36e-a5154c108126
lab	even3	even31	\N	\N	70	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	be327643-5fbe-4de3-b327-64a7d52c9471
lab	even3	even32	\N	\N	10	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	5ee018d6-8ec8-46c1-b4e6-b98d057be980
lab	even3	even33	\N	\N	80	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	e9c63bb8-c5be-41f7-8ff1-b372edfe82fc
lab	even4	\N	\N	root	23	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	db4b6170-3526-4f0c-8d92-d745e45f446a
lab	even4	even40	\N	\N	80	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	b990be09-ceda-497f-99dc-50f7f93f8324
lab	even4	even41	\N	\N	70	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	0195a70b-5976-491c-a114-9a5d1c5f916e
lab	even4	even42	\N	\N	80	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	d4d26f7e-3011-4793-9ced-5b7bac2b92d7
lab	root	\N	\N	\N	1	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	406b7f29-b005-4841-a58b-a5a640d61843
lab	root	root	\N	\N	1	2026-03-09 10:01:17+00	infinity	\N	\N	\N	\N	\N	\N	normal	03bd2cc3-11b2-4cf0-b336-d0ba5b75c3cd
\.
COPY fairshare.balance (cluster, at, account, user_name, partition, qos, raw_usage, tres_minutes, provisional, id) FROM stdin;
lab	2026-01-01 00:00:00+00	root	\N	\N	\N	0		f	f0d5e23e-b836-4360-b5af-e614e848a639
\.
COPY fairshare.cluster (name, time_zone, jobs, associations, provisional, data_through, purged_before) FROM stdin;
lab	UTC	\N	\N	f	2026-03-09 08:20:01+00	\N
\.
COPY fairshare.job (cluster, job_id, raw_job_id, account, user_name, partition, qos, state, submit_time, eligible_time, start_time, end_time, last_seen, lost, suspended, time_limit, req_tres, alloc_tres, total_cpu, max_rss, guessed) FROM stdin;
lab	1	1	even0	even00	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=6,cpu=6,mem=1024M,node=1	billing=6,cpu=6,mem=1024M,node=1	\N	\N	0
lab	2	2	even0	even01	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=7,cpu=7,mem=1024M,node=1	billing=7,cpu=7,mem=1024M,node=1	\N	\N	0
lab	3	3	even1	even10	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=4,cpu=4,mem=1024M,node=1	billing=4,cpu=4,mem=1024M,node=1	\N	\N	0
lab	4	4	even1	even11	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=1,cpu=1,mem=1024M,node=1	billing=1,cpu=1,mem=1024M,node=1	\N	\N	0
lab	5	5	even2	even20	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=3,cpu=3,mem=1024M,node=1	billing=3,cpu=3,mem=1024M,node=1	\N	\N	0
lab	6	6	even2	even21	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=4,cpu=4,mem=1024M,node=1	billing=4,cpu=4,mem=1024M,node=1	\N	\N	0
lab	7	7	even3	even30	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=4,cpu=4,mem=1024M,node=1	billing=4,cpu=4,mem=1024M,node=1	\N	\N	0
lab	8	8	even3	even31	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=7,cpu=7,mem=1024M,node=1	billing=7,cpu=7,mem=1024M,node=1	\N	\N	0
lab	9	9	even3	even32	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=1,cpu=1,mem=1024M,node=1	billing=1,cpu=1,mem=1024M,node=1	\N	\N	0
lab	10	10	even3	even33	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=8,cpu=8,mem=1024M,node=1	billing=8,cpu=8,mem=1024M,node=1	\N	\N	0
lab	11	11	even4	even40	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=8,cpu=8,mem=1024M,node=1	billing=8,cpu=8,mem=1024M,node=1	\N	\N	0
lab	12	12	even4	even41	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=7,cpu=7,mem=1024M,node=1	billing=7,cpu=7,mem=1024M,node=1	\N	\N	0
lab	13	13	even4	even42	plain	normal	CANCELLED	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:02:57+00	2026-03-09 08:20:01+00	\N	f	00:00:00	\N	billing=8,cpu=8,mem=1024M,node=1	billing=8,cpu=8,mem=1024M,node=1	\N	\N	0
\.
COPY fairshare.load (id, loaded_at, loaded_by, file_name, format, kind, cluster, as_of, records, added, changed, rejected, warnings) FROM stdin;
1	2027-01-04 14:15:28.195006+00	postgres	test/recordings/near-ties/slurm.conf	slurm.conf	policy	lab	2026-03-09 10:01:17+00	20	20	0	0	0
2	2027-01-04 14:15:28.216738+00	postgres	test/recordings/near-ties/scontrol-config.txt	scontrol show config	policy	lab	2026-03-09 10:01:17+00	18	2	0	0	0
3	2027-01-04 14:15:28.224173+00	postgres	test/recordings/near-ties/assoc.txt	sacctmgr show assoc	tree	lab	2026-03-09 10:01:17+00	20	20	0	0	0
4	2027-01-04 14:15:28.231624+00	postgres	test/recordings/near-ties/sacct-epoch.txt	sacct	jobs	lab	2026-03-09 10:01:17+00	13	13	0	0	0
5	2027-01-04 14:15:28.239081+00	postgres	test/recordings/near-ties/scontrol-partitions.txt	scontrol show partition	policy	lab	2026-03-09 10:01:17+00	1	0	1	0	0
6	2027-01-04 14:15:28.241228+00	postgres	test/recordings/near-ties/qos.txt	sacctmgr show qos	policy	lab	2026-03-09 10:01:17+00	1	1	0	0	0
7	2027-01-04 14:15:28.370467+00	postgres	test/recordings/near-ties/at/20260309T100117Z/sshare.txt	sshare	shares	lab	2026-03-09 10:01:17+00	20	20	0	0	0
8	2027-01-04 14:15:28.407202+00	postgres	test/recordings/near-ties/at/20260309T100117Z/sshare-tres.txt	sshare	shares	lab	2026-03-09 10:01:17+00	20	20	0	0	0
9	2027-01-04 14:15:28.471394+00	postgres	stdin	squeue	queue	lab	2026-03-09 10:01:17+00	1	1	0	1	0
10	2027-01-04 14:15:28.552581+00	postgres	stdin	sprio	priorities	lab	2026-03-09 10:01:17+00	1	1	0	0	0
\.
COPY fairshare.load_problem (load_id, number, line, rejected, reason, content) FROM stdin;
9	1	3	t	the row has 1 field, not 7	broken
\.
COPY fairshare.override (cluster, change, added, id) FROM stdin;
lab	PriorityWeightAge=10	2027-01-04 14:15:28.640908+00	07fcd3a3-1215-403c-945a-f0f78f61c029
\.
COPY fairshare.partition (cluster, name, billing_weights, max_time, priority_job_factor, priority_tier, qos, total_tres, valid_from, valid_until) FROM stdin;
lab	plain	\N	\N	5	1	\N	cpu=2048,mem=15625G,node=1,billing=2048	2026-03-09 10:01:17+00	infinity
\.
COPY fairshare.qos (cluster, name, usage_factor, priority, flags, grp_tres_mins, grp_tres_run_mins, grp_tres, grp_jobs, max_tres_per_user, max_jobs_per_user, valid_from, valid_until) FROM stdin;
lab	normal	1	0	\N	\N	\N	\N	\N	\N	\N	2026-03-09 10:01:17+00	infinity
\.
COPY fairshare.queue (cluster, job_id, account, user_name, partition, qos, state, reason, submit_time, eligible_time, accrue_time, start_time, time_limit, nice, tres, priority, as_of) FROM stdin;
lab	99	root	root	\N	\N	PENDING	Priority	\N	\N	\N	\N	01:00:00	\N	cpu=1	\N	2026-03-09 10:01:17+00
\.
COPY fairshare.report (cluster, topic, as_of, detail, digest) FROM stdin;
lab	reported_share	2026-03-09 10:01:17+00	1107	-4136753798664347872
lab	reported_tres	2026-03-09 10:01:17+00	1100	5159317594878612175
lab	queue	2026-03-09 10:01:17+00	7	2896682838946110697
lab	reported_priority	2026-03-09 10:01:17+00	5	-597209396601321291
\.
COPY fairshare.reported_priority (cluster, job_id, partition, qos_name, priority, site, age, assoc, fairshare, job_size, partition_factor, qos, nice, tres, as_of) FROM stdin;
lab	99	cpu		100	5	\N	\N	\N	\N	\N	\N	\N	\N	2026-03-09 10:01:17+00
\.
COPY fairshare.reported_share (cluster, line, account, user_name, partition, parent_account, raw_shares, norm_shares, raw_usage, norm_usage, effective_usage, fairshare, level_fs, as_of) FROM stdin;
lab	1	root	\N	\N	\N	\N	0	69632	\N	1	\N	\N	2026-03-09 10:01:17+00
lab	2	root	root	\N	\N	1	0.014493	0	0	0	1	Infinity	2026-03-09 10:01:17+00
lab	3	even0	\N	\N	root	13	0.188406	13312	0.191176	0.191176	\N	0.985507	2026-03-09 10:01:17+00
lab	4	even0	even00	\N	\N	60	0.461538	6144	0.088235	0.461538	0.357143	1	2026-03-09 10:01:17+00
lab	5	even0	even01	\N	\N	70	0.538462	7168	0.102941	0.538462	0.285714	1	2026-03-09 10:01:17+00
lab	6	even1	\N	\N	root	5	0.072464	5120	0.073529	0.073529	\N	0.985507	2026-03-09 10:01:17+00
lab	7	even1	even10	\N	\N	40	0.8	4096	0.058824	0.8	0.785714	1	2026-03-09 10:01:17+00
lab	8	even1	even11	\N	\N	10	0.2	1024	0.014706	0.2	0.785714	1	2026-03-09 10:01:17+00
lab	9	even2	\N	\N	root	7	0.101449	7168	0.102941	0.102941	\N	0.985507	2026-03-09 10:01:17+00
lab	10	even2	even20	\N	\N	30	0.428571	3072	0.044118	0.428571	0.928571	1	2026-03-09 10:01:17+00
lab	11	even2	even21	\N	\N	40	0.571429	4096	0.058824	0.571429	0.928571	1	2026-03-09 10:01:17+00
lab	12	even3	\N	\N	root	20	0.289855	20480	0.294118	0.294118	\N	0.985507	2026-03-09 10:01:17+00
lab	13	even3	even30	\N	\N	40	0.2	4096	0.058824	0.2	0.785714	1	2026-03-09 10:01:17+00
lab	14	even3	even31	\N	\N	70	0.35	7168	0.102941	0.35	0.428571	1	2026-03-09 10:01:17+00
lab	15	even3	even32	\N	\N	10	0.05	1024	0.014706	0.05	0.785714	1	2026-03-09 10:01:17+00
lab	16	even3	even33	\N	\N	80	0.4	8192	0.117647	0.4	0.785714	1	2026-03-09 10:01:17+00
lab	17	even4	\N	\N	root	23	0.333333	23552	0.338235	0.338235	\N	0.985507	2026-03-09 10:01:17+00
lab	18	even4	even40	\N	\N	80	0.347826	8192	0.117647	0.347826	0.142857	1	2026-03-09 10:01:17+00
lab	19	even4	even41	\N	\N	70	0.304348	7168	0.102941	0.304348	0.214286	1	2026-03-09 10:01:17+00
lab	20	even4	even42	\N	\N	80	0.347826	8192	0.117647	0.347826	0.142857	1	2026-03-09 10:01:17+00
\.
COPY fairshare.reported_tres (cluster, line, account, user_name, partition, tres_minutes, as_of) FROM stdin;
lab	1	root	\N	\N	cpu=1160,mem=227191,energy=0,node=221,billing=1160,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	2	root	root	\N	cpu=0,mem=0,energy=0,node=0,billing=0,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	3	even0	\N	\N	cpu=221,mem=34952,energy=0,node=34,billing=221,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	4	even0	even00	\N	cpu=102,mem=17476,energy=0,node=17,billing=102,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	5	even0	even01	\N	cpu=119,mem=17476,energy=0,node=17,billing=119,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	6	even1	\N	\N	cpu=85,mem=34952,energy=0,node=34,billing=85,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	7	even1	even10	\N	cpu=68,mem=17476,energy=0,node=17,billing=68,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	8	even1	even11	\N	cpu=17,mem=17476,energy=0,node=17,billing=17,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	9	even2	\N	\N	cpu=119,mem=34952,energy=0,node=34,billing=119,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	10	even2	even20	\N	cpu=51,mem=17476,energy=0,node=17,billing=51,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	11	even2	even21	\N	cpu=68,mem=17476,energy=0,node=17,billing=68,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	12	even3	\N	\N	cpu=341,mem=69905,energy=0,node=68,billing=341,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	13	even3	even30	\N	cpu=68,mem=17476,energy=0,node=17,billing=68,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	14	even3	even31	\N	cpu=119,mem=17476,energy=0,node=17,billing=119,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	15	even3	even32	\N	cpu=17,mem=17476,energy=0,node=17,billing=17,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	16	even3	even33	\N	cpu=136,mem=17476,energy=0,node=17,billing=136,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	17	even4	\N	\N	cpu=392,mem=52428,energy=0,node=51,billing=392,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	18	even4	even40	\N	cpu=136,mem=17476,energy=0,node=17,billing=136,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	19	even4	even41	\N	cpu=119,mem=17476,energy=0,node=17,billing=119,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
lab	20	even4	even42	\N	cpu=136,mem=17476,energy=0,node=17,billing=136,fs/disk=0,vmem=0,pages=0,gres/gpu=0	2026-03-09 10:01:17+00
\.
COPY fairshare.setting (cluster, name, value, valid_from, valid_until) FROM stdin;
lab	AccountingStorageEnforce	associations,limits,qos	2026-03-09 10:01:17+00	infinity
lab	ClusterCPUs	4096	2026-03-09 10:01:17+00	infinity
lab	ClusterNodes	2	2026-03-09 10:01:17+00	infinity
lab	FairShareDampeningFactor	1	2026-03-09 10:01:17+00	infinity
lab	NoNormalFlags		2026-03-09 10:01:17+00	infinity
lab	PriorityCalcPeriod	5	2026-03-09 10:01:17+00	infinity
lab	PriorityDecayHalfLife	0	2026-03-09 10:01:17+00	infinity
lab	PriorityFavorSmall	NO	2026-03-09 10:01:17+00	infinity
lab	PriorityFlags		2026-03-09 10:01:17+00	infinity
lab	PriorityMaxAge	2-0	2026-03-09 10:01:17+00	infinity
lab	PriorityType	priority/multifactor	2026-03-09 10:01:17+00	infinity
lab	PriorityUsageResetPeriod	YEARLY	2026-03-09 10:01:17+00	infinity
lab	PriorityWeightAge	1000	2026-03-09 10:01:17+00	infinity
lab	PriorityWeightAssoc	300	2026-03-09 10:01:17+00	infinity
lab	PriorityWeightFairshare	100000	2026-03-09 10:01:17+00	infinity
lab	PriorityWeightJobSize	5000	2026-03-09 10:01:17+00	infinity
lab	PriorityWeightPartition	15000	2026-03-09 10:01:17+00	infinity
lab	PriorityWeightQOS	2000	2026-03-09 10:01:17+00	infinity
lab	PriorityWeightTRES	CPU=1000,Mem=2000,GRES/gpu=3000	2026-03-09 10:01:17+00	infinity
lab	BOOT_TIME	1773043277	2026-03-09 10:01:17+00	infinity
lab	SLURM_VERSION	22.05.8	2026-03-09 10:01:17+00	infinity
\.
COPY fairshare.snapshot (cluster, topic, digest, authority, carries, first_seen, last_seen, seen_earlier, seen_lately) FROM stdin;
lab	setting	6420690343570638569	2	{AccountingStorageEnforce,ClusterCPUs,ClusterNodes,FairShareDampeningFactor,NoNormalFlags,PriorityCalcPeriod,PriorityDecayHalfLife,PriorityFavorSmall,PriorityFlags,PriorityMaxAge,PriorityType,PriorityUsageResetPeriod,PriorityWeightAge,PriorityWeightAssoc,PriorityWeightFairshare,PriorityWeightJobSize,PriorityWeightPartition,PriorityWeightQOS,PriorityWeightTRES}	2026-03-09 10:01:17+00	2026-03-09 10:01:17+00	{}	{"2026-03-09 10:01:17+00"}
lab	partition	8602018012308990228	2	{name,billing_weights,max_time,priority_job_factor,priority_tier,qos,total_tres}	2026-03-09 10:01:17+00	2026-03-09 10:01:17+00	{}	{"2026-03-09 10:01:17+00"}
lab	setting	9143152184766948579	3	{AccountingStorageEnforce,BOOT_TIME,FairShareDampeningFactor,PriorityCalcPeriod,PriorityDecayHalfLife,PriorityFavorSmall,PriorityFlags,PriorityMaxAge,PriorityType,PriorityUsageResetPeriod,PriorityWeightAge,PriorityWeightAssoc,PriorityWeightFairshare,PriorityWeightJobSize,PriorityWeightPartition,PriorityWeightQOS,PriorityWeightTRES,SLURM_VERSION}	2026-03-09 10:01:17+00	2026-03-09 10:01:17+00	{}	{"2026-03-09 10:01:17+00"}
lab	association	-3213988168987707981	3	{account,user_name,partition,parent_account,shares,priority,grp_tres_mins,qos}	2026-03-09 10:01:17+00	2026-03-09 10:01:17+00	{}	{"2026-03-09 10:01:17+00"}
lab	partition	-2012933520186467082	3	{name,billing_weights,max_time,priority_job_factor,priority_tier,qos,total_tres}	2026-03-09 10:01:17+00	2026-03-09 10:01:17+00	{}	{"2026-03-09 10:01:17+00"}
lab	qos	6178959241982919237	3	{name,usage_factor,priority,flags,max_tres_per_user,max_jobs_per_user}	2026-03-09 10:01:17+00	2026-03-09 10:01:17+00	{}	{"2026-03-09 10:01:17+00"}
\.
COPY fairshare.sync_state (cluster, since, through) FROM stdin;
lab	2026-03-01 00:00:00+00	2026-03-01 00:00:00+00
\.
SELECT pg_catalog.setval('fairshare.load_id_seq', 10, true);
