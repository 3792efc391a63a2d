#!/usr/bin/env bash
# busy_site.sh JOBS USERS SEED FOLDER: writes slurm.conf, assoc.txt and sacct.txt of a crowded site.
#
# It has 2,000 shared nodes, a tenth of them with GPUs. The first jobs arrive at once, and the rest as fast as
# the machine works them off, so that about 10,000 wait throughout. A million jobs last a month. The recorded
# start times are made up: this site is for timing replays, not for judging them.
set -euo pipefail

cat >"$4/slurm.conf" <<'CONF'
ClusterName=site
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
AccountingStorageEnforce=associations,limits
PriorityType=priority/multifactor
PriorityDecayHalfLife=7-0
PriorityWeightFairshare=10000
PriorityWeightAge=5000
PriorityMaxAge=3-0
PriorityWeightJobSize=1000
NodeName=c[1-1800] CPUs=64 RealMemory=256000
NodeName=g[1-200] CPUs=64 RealMemory=512000 Gres=gpu:4
PartitionName=cpu Nodes=c[1-1800] MaxTime=2-0 TRESBillingWeights="CPU=1,Mem=0.25G"
PartitionName=gpu Nodes=g[1-200] MaxTime=2-0 TRESBillingWeights="CPU=1,GRES/gpu=16"
CONF

awk -v jobs="$1" -v users="$2" -v seed="$3" -v folder="$4" -v busy=0.961 '
	function pick(list, items, count) { count = split(list, items, " "); return items[1 + int(rand() * count)] + 0 }
	function normal() { return sqrt(-2 * log(1 - rand())) * cos(6.283185 * rand()) }
	function min(a, b) { return a < b ? a : b }
	BEGIN {
		srand(seed * 1000)
		OFS = "|"
		tree = folder "/assoc.txt"
		print "Cluster|Account|User|ParentName|Share\nsite|root|||1" >tree
		for (d = 0; d < 40; d++) print "site", "dept" d, "", "root", 1 + int(rand() * 99) >tree
		for (g = 0; g < users / 10; g++) print "site", "lab" g, "", "dept" g % 40, 1 + int(rand() * 19) >tree
		for (u = 0; u < users; u++) print "site", "lab" int(u / 10), "user" u, "", 1 >tree

		out = folder "/sacct.txt"
		print "JobID|Account|User|Partition|QOS|State|Submit|Eligible|Start|End|TimelimitRaw|ReqTRES|AllocTRES" >out
		clock["cpu"] = clock["gpu"] = 0
		while (id < jobs) {
			# Each partition has its own clock, and the one that is behind gets the next jobs.
			part = clock["gpu"] < clock["cpu"] ? "gpu" : "cpu"
			user = int(rand() ^ 3 * users) * 7919 % users
			nodes = 1
			cpus = pick("1 1 2 4 8 8 16 16 32 64")
			gpus = part == "gpu" ? pick("1 1 1 2 4") : 0
			if (gpus) cpus = 16 * gpus
			else if (rand() < 0.04) { nodes = pick("2 2 2 4 4 8 16 32"); cpus = 64 }
			memory = rand() < 0.02 ? 500 + int(rand() * cpus * 3500) : min(cpus * 1000 * pick("1 2 2 3 4 4 4 8"), 256000)
			tres = "cpu=" cpus * nodes (gpus ? ",gres/gpu=" gpus : "") ",mem=" memory * nodes "M,node=" nodes
			typical = min(10000 * exp(normal()), 86400)
			limit = min(15 * (1 + int(typical * (1.2 + 3 * rand()) / 900)), 2880)
			# People submit several like jobs at a sitting.
			for (n = nodes > 1 ? 1 : pick("1 1 1 1 2 3 5 10"); n > 0 && id < jobs; n--) {
				run = 10 + int(typical * (0.5 + 0.6 * rand()))
				clock[part] += run * cpus * nodes / (64 * (gpus ? 200 : 1800) * busy)
				submit = 1796083200 + (++id > 17000 ? int(clock[part] - backlog) : 0)
				if (id <= 17000) backlog = min(clock["cpu"], clock["gpu"])
				start = 1796083200 + int(clock[part])
				print id, "lab" int(user / 10), "user" user, part, "normal", "COMPLETED", submit, submit, start, start + run, limit, tres, tres >out
			}
		}
	}'
