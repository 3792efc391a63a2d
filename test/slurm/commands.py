"""Takes the steps of fairshare_commands() on a real Slurm. The synced policy must then be the what-if's, and after the undo the old one."""
import json
import re
import time

from lab_test import Test, run_steps

SCENARIO = {
    "start": "2026-05-04T08:00:10+00:00",
    "calc_period_s": 300,
    "nodes": [{"name": "c1", "cpus": 16, "memory": 64000}, {"name": "c2", "cpus": 32, "memory": 64000, "conf": "Features=ib"}],
    "conf": [
        "PriorityCalcPeriod=5",
        "PriorityDecayHalfLife=1-0",
        "PriorityWeightFairshare=10000",
        "PartitionName=cpu Nodes=c1,c2 Default=YES TRESBillingWeights=CPU=1,Mem=0.25G",
        "PartitionName=long Nodes=c2 MaxTime=7-0",
    ],
    "users": ["ana", "bo", "cy", "di"],
    "sacctmgr": [
        "add qos high Priority=10 MaxJobsPerUser=1 Flags=DenyOnLimit",
        "add account arts fairshare=3 GrpTRES=cpu=12",
        "add account science fairshare=2",
        "add account bio parent=science GrpJobs=3",
        "add account closing parent=science fairshare=4 MaxWall=90",
        "add user ana account=arts",
        "add user ana account=arts partition=long fairshare=5",
        "add user bo account=bio Priority=5",
        "add user cy account=closing fairshare=parent MaxJobs=2 qos=normal,high",
    ],
}

WHAT_IFS = (
    """PriorityDecayHalfLife=14-0 PriorityWeightAge=2k PriorityMaxAge=UNLIMITED PriorityFavorSmall=yes PriorityUsageResetPeriod=MONTHLY
       PriorityFlags+=MAX_TRES PriorityWeightTRES=CPU=400 SchedulerParameters+=bf_window=4320
       PartitionName=* TRESBillingWeights+=CPU=2 PriorityTier=3 MaxTime=2-0
       PartitionName=long QOS=high Nodes+=c1 DefaultTime=1:00:00 MaxNodes=1 LLN=yes OverSubscribe=EXCLUSIVE
       NodeName=c[1-2] Weight=7 Features=fast
       QOS=* UsageFactor=2.5 MaxWall=1-0 GrpTRES=cpu=20 LimitFactor=2; QOS=normal Flags+=NoDecay; QOS=high MaxJobsPU=-1 Flags-=DenyOnLimit Priority=0
       Account=* Fairshare=6; Account=arts GrpTRES=node=1 GrpTRES-=cpu; Account=bio GrpJobs=-1; User=bo Priority=-1 MaxWall=2:00:00
       User=ana Fairshare=5; Account=bio User=* Fairshare=parent""",
    """AccountingStorageEnforce+=safe SchedulerType=sched/backfill
       NodeName=later[1-2] CPUs=4 RealMemory=1000 State=FUTURE
       Account=new Add=yes Parent=arts Fairshare=9 GrpJobs=7; Account=new User=di Add=yes Fairshare=2
       Account=bio Parent=root; Account=science Parent=bio; Account=closing Remove=yes
       Account=bio User=bo Partition=cpu Add=yes; Account=arts User=ana Partition=long Remove=yes""",
)

POLICY = " UNION ALL ".join(
    f"SELECT (to_jsonb(t) - '{{id,valid_from,valid_until}}'::text[])::text FROM fairshare.{table} t WHERE valid_until = 'infinity'{condition}"
    for table, condition in (("association", ""), ("qos", ""), ("partition", ""), ("node", ""), ("setting", " AND name <> 'BOOT_TIME'")))


def edit_conf(conf: str, step: str) -> str:
    """As an administrator would: sets or removes keys on the line of their setting, partition or node."""
    lines = [line.split() for line in conf.splitlines()]
    removes = step.startswith("# remove ")
    words = [word for word in step.removeprefix("# remove ").split() if word != "from"]
    subject = next((word for word in words if re.match("(Partition|Node)Name=", word)), "")
    keys = [word.split("=")[0] for word in words if word != subject]
    # Each of the lab's nodes has a line of its own.
    subjects = [f"NodeName=c{n}" for n in (1, 2)] if subject == "NodeName=c[1-2]" else [subject]
    for first in subjects:
        line = next((line for line in lines if line and (line[0] == first or not first and line[0].startswith(keys[0] + "="))), None)
        if line is None:
            lines.insert(0, words)
        else:
            line[:] = [word for word in line if keys and word.split("=")[0] not in keys]
            line += [word for word in words if word != subject and not removes]
    return "".join(" ".join(line) + "\n" for line in lines)


def take_steps(test: Test, steps: list[tuple[str, str]], when: str) -> None:
    lab, conf = test.lab, test.lab.work / "slurm.conf"
    lab.advance(lab.now + 10)
    for kind, text in steps:
        if kind == "slurm.conf":
            conf.write_text(edit_conf(conf.read_text(), text))
        elif text == "systemctl restart slurmctld":
            lab.restart_controller()
        elif kind != "note":
            lab.run("sh", "-c", text)
    time.sleep(1)  # from 23.11 the controller restarts in the background
    test.sync(lab.now - lab.start + 10, when, "--force")


def steps_of(test: Test, what_if: str) -> list[dict[str, str]]:
    listing = f"SET client_min_messages = error; SELECT coalesce(json_agg(c ORDER BY step), '[]') FROM fairshare_commands($${what_if}$$) c"
    return [step for step in json.loads(test.sql(listing)) if step["kind"] != "note"]


def answers(test: Test, what_if: str) -> str:
    """What the engine makes of the policy, apart from fairshare_commands()."""
    return test.sql(f"""SET client_min_messages = error;
        SELECT association_key, parent_account, raw_shares FROM fairshare_rank(what_if => $${what_if}$$) ORDER BY 1;
        SELECT account, user_name, partition, qos, limit_name, tres, limit_value FROM fairshare_limits(what_if => $${what_if}$$)
        WHERE concat(account, partition, qos) <> '' -- "*" also covers the jobs of no known QOS
        ORDER BY 1, 2, 3, 4, 5, 6""")


def check_what_ifs(test: Test) -> None:
    test.sync(10, "before any change")
    for number, what_if in enumerate(WHAT_IFS, 1):
        before, expected, steps = set(test.sql(POLICY).splitlines()), answers(test, what_if), steps_of(test, what_if)
        take_steps(test, [(step["kind"], step["command"]) for step in steps], f"after the {len(steps)} steps of what-if {number}")
        test.expect(answers(test, ""), expected, "... gives the what-if's tree and limits")
        # What has been removed can no longer be named. Node lines and lists are written again, in another spelling.
        again = steps_of(test, re.sub(r"[^;\n]*Remove=yes|Nodes\+=c1", "", what_if))
        test.expect([step["command"] for step in again if step["kind"] != "shell" and not means_the_same(step)], [], "... and leaves no step to take")

        undo = sorted(reversed(steps), key=lambda step: step["kind"] == "shell")
        take_steps(test, [(step["kind"], step["undo"]) for step in undo], "after their undo")
        test.expect(sorted(set(test.sql(POLICY).splitlines()) ^ before), [], "... gives the old policy")


def means_the_same(step: dict[str, str]) -> bool:
    def items(text: str) -> list[str]:
        return sorted(item for item in re.findall(r"[^ ,=]+=[^ ,=]+(?=[ ,]|$)|[^ ,=]+", text.lower()) if not item.endswith("=-1"))
    return items(step["command"]) == items(step["undo"])


if __name__ == "__main__":
    run_steps(SCENARIO, check_what_ifs)
