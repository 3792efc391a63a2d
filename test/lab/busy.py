#!/usr/bin/env python3
"""Prints a scenario for record.py: a small cluster that is asked for nearly all that it has.

The same seed and traits give the same jobs, whatever the policy.
"""
import argparse
import json
import math
import random
from datetime import datetime, timedelta
from typing import Any

HOUR = 3600
START = datetime.fromisoformat("2026-04-14T06:00:10+00:00")
ARRIVALS_S = 16 * HOUR
LOAD = 0.95  # of the CPUs, in the CPU and the GPU partition alike
SHARES = {"bio": 40, "chem": 30, "phys": 20, "arts": 10}
USERS = [f"{account}{n}" for account in SHARES for n in range(3)]
TRAITS = {
    "unequal": "nodes of three sizes, with weights, and a feature that some jobs ask for",
    "overlap": "a partition for short jobs on some of the CPU nodes, and jobs that name both",
    "tiers": "a partition of a higher tier on some of the CPU nodes",
    "exclusive": "jobs that ask for whole nodes",
    "arrays": "job arrays",
    "dependencies": "jobs that wait for another",
    "reservation": "two nodes reserved for a course, and later all nodes for maintenance",
    "outage": "one node that is drained for some hours, and one that fails",
}
CONF = [
    "PriorityCalcPeriod=5",
    "SchedulerType=sched/backfill",
    "JobRequeue=0",
    "ReturnToService=0",
    "PriorityDecayHalfLife=6:00:00",
    "PriorityWeightFairshare=10000",
    "PriorityWeightAge=2000",
    "PriorityMaxAge=1-0",
    "PriorityWeightJobSize=500",
    'PartitionName=DEFAULT MaxTime=1-0 TRESBillingWeights="CPU=1.0,Mem=0.125G"',
    "PartitionName=cpu Nodes=c[1-6] Default=YES",
    'PartitionName=gpu Nodes=g[1-2] TRESBillingWeights="CPU=0.5,GRES/gpu=10"',
]

Job = dict[str, Any]


def make_nodes(traits: set[str]) -> list[dict[str, Any]]:
    sizes = [(32, 128000, "")] * 6
    if "unequal" in traits:
        sizes = [(64, 512000, "Weight=30 Features=large")] + [(32, 128000, "Weight=20")] * 3 + [(16, 64000, "Weight=10")] * 2
    return ([{"name": f"c{n}", "cpus": cpus, "memory": memory, "conf": conf} for n, (cpus, memory, conf) in enumerate(sizes, 1)]
            + [{"name": f"g{n}", "cpus": 32, "memory": 256000, "gpus": 4} for n in (1, 2)])


def run_seconds(rng: random.Random) -> int:
    return int(min(max(rng.lognormvariate(math.log(2400), 0.9), 120), 5 * HOUR))


def make_job(rng: random.Random, partition: str, traits: set[str]) -> tuple[Job, int]:
    """A job without its time, and the CPU-seconds that it will hold."""
    seconds: list[int] = [run_seconds(rng)]
    nodes, cpus, more = 1, rng.choice([1, 2, 4, 8, 8, 16, 16, 32]), []
    memory = min(cpus * rng.choice([1000, 2000, 3000, 3000, 8000]), 120000)
    held = cpus
    chance = rng.random()
    if partition == "gpu":
        gpus = rng.choice([1, 1, 1, 2, 4])
        cpus, held, memory, more = 4 * gpus, 8 * gpus, 30000 * gpus, [f"--gres=gpu:{gpus}"]
    elif chance < 0.08:
        nodes = rng.choice([2, 2, 3, 4])
    elif chance < 0.16 and "exclusive" in traits:
        held, more = 32, ["--exclusive"]
    elif 0.16 <= chance < 0.22 and "arrays" in traits and cpus <= 8:
        seconds = [int(seconds[0] * rng.uniform(0.6, 1)) for _ in range(rng.randint(4, 12))]
    elif 0.22 <= chance < 0.30 and "unequal" in traits:
        more = ["--constraint=large"]
    elif 0.30 <= chance < 0.55 and "overlap" in traits and seconds[0] < HOUR / 2:
        partition = rng.choice(["short", "short,cpu"])
    elif 0.55 <= chance < 0.63 and "tiers" in traits:
        partition = "owner"

    user = rng.choice(USERS)
    limit = 15 * math.ceil((max(seconds) * rng.uniform(1.1, 4) + 60) / 900)
    args = ["-A", user[:-1], "-p", partition, f"-N{nodes}", f"--ntasks-per-node={cpus}", f"--mem={memory}M", f"-t{limit}"]
    job = {"user": user, "args": args + more, "seconds": seconds if len(seconds) > 1 else seconds[0]}
    return job, nodes * held * sum(seconds)


def make_jobs(rng: random.Random, partition: str, cpus: int, traits: set[str]) -> list[Job]:
    """People submit several jobs at a sitting."""
    jobs: list[Job] = []
    asked = 0
    while asked < LOAD * cpus * ARRIVALS_S:
        at = rng.randrange(60, ARRIVALS_S)
        job, cost = make_job(rng, partition, traits)
        is_chain = "dependencies" in traits and rng.random() < 0.3
        for n in range(rng.choice([1, 1, 1, 2, 3, 5]) if cost < 40 * HOUR else 1):
            after = [f"--dependency=afterany:{{{jobs[-1]['job']}}}"] if is_chain and n > 0 else []
            seconds = job["seconds"] if n == 0 or isinstance(job["seconds"], list) else int(job["seconds"] * rng.uniform(0.8, 1))
            jobs.append({**job, "job": f"{partition}{len(jobs)}", "at": at + 20 * n, "args": job["args"] + after, "seconds": seconds})
            asked += cost
    return jobs


def command(hour: float, text: str) -> dict[str, Any]:
    return {"at": int(hour * HOUR), "args": text.split()}


def reserve(name: str, hour: int, hours: int, details: str) -> list[dict[str, Any]]:
    """Announced before any job runs. The other commands only give the schedulers a turn as it begins and ends."""
    begin = (START + timedelta(hours=hour)).strftime("%Y-%m-%dT%H:%M:%S")
    return [command(0, f"scontrol create reservation ReservationName={name} StartTime={begin} Duration={hours * 60} {details}"),
            command(hour, "true"), command(hour + hours, "true")]


def make_scenario(seed: int, traits: set[str]) -> dict[str, Any]:
    rng = random.Random(seed)
    nodes, conf = make_nodes(traits), list(CONF)
    jobs = make_jobs(rng, "cpu", sum(node["cpus"] for node in nodes[:6]), traits) + make_jobs(rng, "gpu", 64, traits)
    interventions = []
    if "overlap" in traits:
        conf.append("PartitionName=short Nodes=c[4-6] MaxTime=3:00:00")
    if "tiers" in traits:
        conf.append("PartitionName=owner Nodes=c[2-3] PriorityTier=10")
    if "reservation" in traits:
        interventions += reserve("course", 5, 3, "Nodes=c[2-3] Accounts=arts")
        interventions += reserve("maintenance", 13, 1, "Nodes=ALL Users=root Flags=MAINT")
        jobs += [{"at": 5 * HOUR + 600 * n - 900, "user": "arts0", "seconds": rng.randrange(600, 3000),
                  "args": ["-A", "arts", "-N1", "-n8", "--mem=8000M", "-t60", "--reservation=course"]} for n in range(6)]
    if "outage" in traits:
        interventions += [command(3, "scontrol update NodeName=c4 State=DRAIN Reason=disk"),
                          command(9, "scontrol update NodeName=c4 State=RESUME"),
                          command(10, "scontrol update NodeName=g1 State=DOWN Reason=power"),
                          command(12, "scontrol update NodeName=g1 State=RESUME")]
    accounts = [f"add account {account} fairshare={shares}" for account, shares in SHARES.items()]
    return {"start": START.isoformat(), "calc_period_s": 300, "users": USERS, "nodes": nodes, "conf": conf,
            "sacctmgr": accounts + [f"add user {user} account={user[:-1]}" for user in USERS], "events": [],
            "jobs": sorted(jobs, key=lambda job: int(job["at"])), "interventions": interventions,
            "looks": [8 * HOUR, 14 * HOUR], "squeue_states": "PD,R"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
                                     epilog="traits:\n" + "\n".join(f"  {name:14}{text}" for name, text in TRAITS.items()))
    parser.add_argument("seed", type=int)
    parser.add_argument("traits", nargs="*", metavar="trait")
    parser.add_argument("--conf", action="append", default=[], metavar="LINE", help="a further line of slurm.conf")
    parser.add_argument("--sacctmgr", action="append", default=[], metavar="COMMAND", help="a further sacctmgr command")
    options = parser.parse_args()
    for trait in set(options.traits) - set(TRAITS):
        parser.error(f"unknown trait {trait}")

    scenario = make_scenario(options.seed, set(options.traits))
    scenario["conf"] += options.conf
    scenario["sacctmgr"] += options.sacctmgr
    scenario["about"] = " ".join(["busy.py", str(options.seed), *options.traits, *(f"--conf '{line}'" for line in options.conf),
                                  *(f"--sacctmgr '{line}'" for line in options.sacctmgr)])
    print(json.dumps(scenario))


if __name__ == "__main__":
    main()
