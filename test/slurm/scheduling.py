"""Syncs a real Slurm whose jobs wait, and compares with sprio, its counters of limits, and its nodes."""
import re

from lab import wait_for
from lab_test import Test, run_steps

PERIOD = 300
SCENARIO = {
    "start": "2026-05-04T08:00:10+00:00",
    "tz": "Europe/Lisbon",
    "calc_period_s": PERIOD,
    "nodes": [
        {"name": "c1", "cpus": 16, "memory": 64000,
         "conf": "Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 CoreSpecCount=2 MemSpecLimit=1k Features=ib,big Weight=0x10"},
        {"name": "c2", "cpus": 32, "memory": 64000},
        {"name": "g1", "cpus": 16, "memory": 64000, "gpus": 4},
    ],
    "conf": [
        "PriorityCalcPeriod=5",
        "PriorityDecayHalfLife=1-0",
        "PriorityMaxAge=2:00:00",
        "PriorityWeightFairshare=10000",
        "PriorityWeightAge=2k",
        "PriorityWeightAssoc=300",
        "PriorityWeightJobSize=5000",
        "PriorityWeightPartition=700",
        "PriorityWeightQOS=900",
        "PriorityWeightTRES=CPU=400,Mem=200,GRES/gpu=800",
        "SchedulerParameters=bf_window=600",
        "FederationParameters=fed_display",
        "OverTimeLimit=15",
        "TaskPlugin=task/affinity",
        "SuspendProgram=/bin/true",
        "ResumeProgram=/bin/true",
        "SuspendTime=1000000",
        "NodeName=later1 CPUs=0100 RealMemory=1000 State=FUTURE",
        "NodeName=cloud1 CPUs=10 RealMemory=1000 State=CLOUD",
        "NodeSet=fast Feature=ib",
        "PartitionName=DEFAULT MaxTime=1-0 DefMemPerCPU=1k",
        'PartitionName=cpu Nodes=fast,c2 Default=YES DefaultTime=600 TRESBillingWeights="CPU=1,Mem=0.25GB"',
        "PartitionName=gpu Nodes=g1 PriorityJobFactor=3 MaxTime=-1 OverTimeLimit=infinite OverSubscribe=exclusive LLN=yes",
        "PartitionName=spare Nodes=later1,cloud1 State=down Shared=yes",
    ],
    "users": ["ana", "bo", "cy", "di"],
    "sacctmgr": [
        "add qos high Priority=10 MaxJobsPerUser=1",
        "add account arts fairshare=3 GrpTRES=cpu=12 GrpTRESMins=cpu=1000000",
        "add account science fairshare=1 GrpJobs=3 GrpTRESRunMins=cpu=900000",
        "add user ana account=arts Priority=5",
        "add user bo account=arts",
        "add user cy account=science qos=normal,high",
        "add user di account=science MaxJobs=1",
        "add coordinator account=arts names=ana",
    ],
}
TERMS = ("priority", "age", "assoc", "fairshare", "job_size", "partition_factor", "qos", "nice")


def nodes_are_fetched(test: Test) -> None:
    test.sync_and_check(10, "of an idle cluster")
    test.expect(test.sql("SELECT name, cpus, specialized_cpus, memory, specialized_memory, gres, features, weight, state"
                         " FROM fairshare.node WHERE name <> 'cloud1' ORDER BY 1").split(),
                ["c1|16|4|64000|1024||ib,big|16|", "c2|32|0|64000|0|||1|", "g1|16|0|64000|0|gres/gpu=4||1|",
                 "later1|64|0|1000|0|||1|FUTURE"], "... with its nodes")
    test.expect(test.sql("SELECT name, nodes, over_subscribe, state, default_time, def_mem_per_cpu, lln FROM fairshare.partition ORDER BY 1").split(),
                ["cpu|c[1-2]|NO|UP|10:00:00|1024|NO", "gpu|g1|EXCLUSIVE|UP||1024|YES", "spare|cloud1,later1|YES:4|DOWN||1024|NO"],
                "... its partitions")
    test.expect(test.sql("SELECT value FROM fairshare.setting WHERE name ~ '^(ClusterCPUs|ClusterNodes|Scheduler)' ORDER BY name").split(),
                ["134", "5", "bf_window=600", "sched/builtin"], "... its size and scheduler")
    test.expect(test.sql("SELECT account, user_name FROM fairshare.coordinator"), "arts|ana", "... and its coordinator")

    # The odd spellings of the scenario mean to us what they meant to Slurm.
    test.fairshare(0, "slurm.conf loads as another cluster", "load", "--cluster", "written", "--time-zone", "UTC", test.write_conf())
    differences = """
        SELECT to_jsonb(t) - '{{cluster,valid_from,nodes,total_tres}}'::text[] FROM fairshare.{} t WHERE name <> 'cloud1' AND {}
        GROUP BY 1 HAVING count(*) <> 2"""
    settings = "name ~ '^(ClusterCPUs|ClusterNodes|Sched|Select|OverTime|Preempt|Topology|PriorityWeight)'"
    for table, rows in ("node", "true"), ("partition", "true"), ("setting", settings):
        test.expect(test.sql(differences.format(table, rows)), "", f"... with the same rows in fairshare.{table}")
    for table in "node", "partition", "setting", "snapshot":
        test.sql(f"DELETE FROM fairshare.{table} WHERE cluster = 'written'")
    test.sql("DELETE FROM fairshare.cluster WHERE name = 'written'")


def jobs_wait(test: Test) -> None:
    test.submit(20, "start", "arts", "ana", "-n8 -C ib|big")
    test.submit(30, "start", "high", "cy", "-n4 -q high")
    test.submit(40, "start", "single", "di", "-n2")
    test.submit(50, "queue", "over-tres", "bo", "-n6 --nice=25", until="PENDING")
    test.submit(60, "queue", "over-qos", "cy", "-n2 -q high", until="PENDING")
    test.submit(70, "queue", "over-jobs", "di", "-n1 -p gpu --gres=gpu:2", until="PENDING")
    test.submit(80, "queue", "too-large", "cy", "-n40 -N2", until="PENDING")
    for calculation in range(1, 5):
        test.lab.advance(test.lab.start + calculation * PERIOD)
        test.give_scheduler_a_turn()
    test.sync_and_check(4 * PERIOD, "while jobs wait")
    test.expect(test.sql("SELECT node_list, constraints, nice FROM fairshare.job WHERE account = 'arts' ORDER BY job_id").split(),
                ["c1|ib|big|", "||25"], "... with their nodes, constraints and nice values")


def priorities_match_sprio(test: Test) -> None:
    rounded = ", ".join(f"round({term})" for term in TERMS)
    reported = test.sql(f"SELECT job_id, {rounded}, tres FROM fairshare.reported_priority ORDER BY 1").split()
    computed = test.sql("BEGIN; DELETE FROM fairshare.reported_priority; UPDATE fairshare.queue SET priority = NULL;"
                        f" SELECT job_id, {rounded}, tres_terms FROM fairshare_priority({test.now()}) ORDER BY 1; ROLLBACK").split()
    test.expect(len(reported), 4, "sprio lists the waiting jobs")
    test.expect(computed, reported, "... and we compute each of its terms without it")


def limits_match_counters(test: Test) -> None:
    """scontrol prints each limit as "GrpJobs=3(2)" or "GrpTRES=cpu=12(8),...", with its counter in brackets."""
    counters = []
    for line in test.lab.run("scontrol", "-o", "show", "assoc_mgr", "flags=assoc").stdout.splitlines():
        words = dict(word.split("=", 1) for word in line.split() if "=" in word)
        for limit in "GrpJobs", "GrpTRES", "GrpTRESMins", "GrpTRESRunMins", "MaxJobs":
            for value, counter in re.findall(r"^(?:cpu=)?(\d+)\((\d+)\)", words.get(limit, "")):
                counters.append(f"{words['Account']}|{words['UserName'].split('(')[0]}|{limit}|{value}|{counter}")
    computed = test.sql("SELECT account, user_name, limit_name, limit_value,"
                        " floor(CASE limit_name WHEN 'GrpTRESMins' THEN used ELSE coalesce(nullif(running, 0), used) END)"
                        f" FROM fairshare_limits(as_of => {test.now()}) WHERE account IS NOT NULL AND qos IS NULL").split()
    test.expect(len(counters), 5, "the controller counts against five limits of associations")
    test.expect(sorted(computed), sorted(counters), "... and we count the same")

    held = "reason ~ '^(Assoc|QOS)' ORDER BY 1"
    reported = test.sql(f"SELECT job_id, reason FROM fairshare.queue WHERE {held}").split()
    found = test.sql("BEGIN; UPDATE fairshare.queue SET reason = NULL;"
                     f" SELECT job_id, reason FROM fairshare_why_pending(as_of => {test.now()}) WHERE {held}; ROLLBACK").split()
    test.expect(len(reported), 3, "squeue says that limits hold three jobs")
    test.expect(found, reported, "... and we find the same limits without it")


def downtime_is_fetched(test: Test) -> None:
    listing = "SELECT {}, extract(epoch FROM start_time)::int - {start}, extract(epoch FROM end_time - start_time)::int FROM fairshare.{} ORDER BY 1"
    reservations = listing.format("name, nodes", "reservation", start=test.lab.start)
    outages = listing.format("node, state, reason", "node_outage WHERE node <> 'later1'", start=test.lab.start)

    test.run(1300, "scontrol create reservation ReservationName=course StartTime=now Duration=60 Nodes=g1 Users=cy")
    test.run(1300, "scontrol create reservation ReservationName=plan StartTime=now+7days Duration=60 Nodes=c1,c2 Users=root")
    test.submit(1310, "start", "student", "cy", "-p gpu -n1 -t10 --reservation=course")
    test.run(1400, "scancel {student}", job="student", until="CANCELLED")
    test.run(1410, "scontrol update NodeName=g1 State=DRAIN Reason=disk|fan")
    test.sync(1500, "with reservations and a drained node")
    test.expect(test.sql(reservations).split(), ["course|g1|1300|3600", "plan|c[1-2]|606100|3600"], "... has the reservations")
    test.expect(test.sql("SELECT string_agg(reservation, ',') FROM fairshare.job"), "course", "... the job in one of them")
    test.expect(test.sql(outages), "g1|DRAIN|disk|fan|1410|", "... and the outage, but not the node that is powered down")

    test.run(1600, "scontrol update NodeName=g1 State=RESUME")
    test.run(1600, "scontrol delete ReservationName=plan")
    test.sync(1700, "when the node is back and a reservation is deleted")
    test.expect([test.sql(outages), test.sql(reservations)], ["g1|DRAIN|disk|fan|1410|190", "course|g1|1300|3600"], "... has both")
    test.expect(test.sql("SELECT count(*) FROM fairshare.node WHERE valid_until < 'infinity'"), "0", "... and no node has changed meanwhile")


def siblings_stay_out(test: Test) -> None:
    ours = "SELECT (SELECT count(*) FROM fairshare.queue WHERE state = 'PENDING'), count(*), (SELECT count(*) FROM fairshare.node) FROM fairshare.job"
    before = test.sql(ours)
    test.run(1800, "sacctmgr -i add cluster west")
    test.run(1800, "sacctmgr -i add account arts cluster=west")
    test.run(1800, "sacctmgr -i add user bo account=arts cluster=west")
    test.lab.start_sibling("west")
    test.run(1800, "sacctmgr -i add federation both clusters=lab,west")
    test.play(1810, do="queue", job="western", user="bo", args=["-Mwest", "-pspare", "--mem=1"])
    western = test.lab.job_ids["western"].split(";")[0]
    for command in "squeue -ho%i", "sacct -naXo JobID%20":
        wait_for(f"the sibling's job in {command}", lambda: western in test.lab.run(*command.split()).stdout.split())
    test.sync(1900, "of a cluster whose commands also list a sibling's job")
    test.expect([test.sql(ours), test.sql("SELECT name FROM fairshare.cluster")], [before, "lab"], "... takes nothing of the sibling's")


if __name__ == "__main__":
    run_steps(SCENARIO, nodes_are_fetched, jobs_wait, priorities_match_sprio, limits_match_counters, downtime_is_fetched,
              siblings_stay_out)
