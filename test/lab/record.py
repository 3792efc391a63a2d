#!/usr/bin/env python3
"""Play a scenario on a real Slurm and save what its own commands print.

usage: record.py SCENARIO.json OUT_DIR      (as root; see README.md)
"""
import json
import subprocess
import sys
import time
from datetime import datetime, timezone
from pathlib import Path

from lab import Lab, running_lab
from workload import work_off

SACCT_FIELDS = ("JobID,JobIDRaw,Cluster,Account,User,Partition,QOS,State,Submit,Eligible,"
                "Start,End,Elapsed,Suspended,Timelimit,ReqTRES,AllocTRES,NodeList,Flags,Reservation")
SHARED_LIMITS = ("GrpTRESMins,GrpTRESRunMins,GrpTRES,GrpJobs,GrpSubmitJobs,GrpJobsAccrue,"
                 "MaxWall,MaxTRESMins,MaxTRES,MaxTRESPerNode")
ASSOC_FIELDS = f"ID,Cluster,Account,User,Partition,ParentName,Share,Priority,{SHARED_LIMITS},MaxJobs,MaxSubmitJobs,MaxJobsAccrue,QOS"
QOS_FIELDS = f"Name,Priority,UsageFactor,LimitFactor,Flags,{SHARED_LIMITS},MinTRES," + ",".join(
    f"Max{what}Per{holder}" for what in ("TRES", "Jobs", "SubmitJobs", "JobsAccrue", "TRESRunMins") for holder in ("User", "Account"))
SQUEUE_FORMAT = ",".join(f"{field}:|" for field in (
    "JobID Account UserName Partition QOS State Reason SubmitTime EligibleTime "
    "AccrueTime TimeLimit Nice tres-alloc PriorityLong StartTime").split())
SCHEDULER_TURN_S = 2


def save(lab: Lab, folder: Path, name: str, *argv: str) -> None:
    (folder / name).write_text(lab.run(*argv).stdout.replace(str(lab.work), "/var/spool/slurm"))


def snapshot(lab: Lab, out: Path) -> None:
    folder = out / "at" / datetime.fromtimestamp(lab.now, timezone.utc).strftime("%Y%m%dT%H%M%SZ")
    folder.mkdir(parents=True)
    time.sleep(0.3)
    save(lab, folder, "sshare.txt", "sshare", "-a", "-l", "-m", "-P")
    save(lab, folder, "sshare-tres.txt", "sshare", "-a", "-P", "-o", "Account,User,Partition,GrpTRESMins,GrpTRESRaw,TRESRunMins")
    save(lab, folder, "sshare-columns.txt", "sshare", "-a", "-l")
    save(lab, folder, "assoc.txt", "sacctmgr", "-P", "show", "assoc", f"format={ASSOC_FIELDS}")
    if lab.scenario.get("policy_changes"):
        save(lab, folder, "qos.txt", "sacctmgr", "-P", "show", "qos", f"format={QOS_FIELDS}")
        save(lab, folder, "scontrol-config.txt", "scontrol", "show", "config")
        save(lab, folder, "scontrol-partitions.txt", "scontrol", "show", "partition")
    if lab.scenario.get("qos_counters"):
        save(lab, folder, "qos-counters.txt", "scontrol", "-o", "show", "assoc_mgr", "flags=qos")
    if lab.run("squeue", "-h", "-t", "PD").stdout:
        save(lab, folder, "sprio.txt", "sprio", "-o", "%i|%r|%u|%o|%Y|%S|%A|%B|%F|%J|%P|%Q|%N|%T")
        save(lab, folder, "squeue.txt", "squeue", "-t", lab.scenario.get("squeue_states", "PD"), "-O", SQUEUE_FORMAT)


def linger(lab: Lab, through: int) -> None:
    """Give the scheduler a turn now and after each calculation, so that jobs start as soon as they fit."""
    time.sleep(SCHEDULER_TURN_S)
    while lab.last_tick + lab.period <= lab.start + through:
        lab.advance(lab.last_tick + lab.period)
        lab.advance(lab.now + 5)
        time.sleep(SCHEDULER_TURN_S)


def export(lab: Lab, out: Path) -> None:
    lab.wait_for_accounting()
    window = ("-a", "-S", "2020-01-01", "-E", "now", "--duplicates")
    save(lab, out, "sacct.txt", "sacct", *window, "-P", "-o", SACCT_FIELDS + ",JobName")
    save(lab, out, "sacct-epoch.txt", "env", "SLURM_TIME_FORMAT=%s", "sacct", *window, "-X", "-P", "--noconvert",
              "-o", SACCT_FIELDS + ",Constraints")
    save(lab, out, "scontrol-partitions.txt", "scontrol", "show", "partition")
    save(lab, out, "scontrol-nodes.txt", "scontrol", "show", "node")
    save(lab, out, "reservations.txt", "sacctmgr", "-P", "show", "reservation", "start=2020-01-01", "end=2100-01-01",
         "format=Cluster,Name,TimeStart,TimeEnd,NodeName,TRES,Flags")
    save(lab, out, "events.txt", "sacctmgr", "-P", "show", "event", "start=2020-01-01",
         "format=Cluster,NodeName,TimeStart,TimeEnd,State,Reason")
    save(lab, out, "assoc.txt", "sacctmgr", "-P", "show", "assoc", f"format={ASSOC_FIELDS}")
    save(lab, out, "qos.txt", "sacctmgr", "-P", "show", "qos", f"format={QOS_FIELDS}")
    lab.run("sacctmgr", "dump", "lab", f"file={out}/sacctmgr-dump.cfg")
    save(lab, out, "slurm.conf", "cat", "slurm.conf")
    save(lab, out, "scontrol-config.txt", "scontrol", "show", "config")
    if lab.scenario.get("dump_mysql"):
        tables = ["cluster_table", "qos_table", "tres_table", "lab_assoc_table", "lab_job_table", "lab_suspend_table"]
        dump = subprocess.run(["mariadb-dump", "--no-defaults", "--skip-comments", "-S", lab.work / "mysql.sock",
                               "slurm_acct_db", *tables], check=True, capture_output=True)
        (out / "slurmdbd.sql").write_bytes(dump.stdout.replace(bytes(lab.work), b"/var/spool/slurm"))
    facts = {"slurm": lab.run("sinfo", "-V").stdout.strip(), "time_zone": lab.env["TZ"],
             "first_calculation": datetime.fromtimestamp(lab.start, timezone.utc).isoformat(),
             "about": lab.scenario["about"]}
    (out / "recording.json").write_text(json.dumps(facts, indent=1) + "\n")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    scenario, out = json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2]).resolve()
    with running_lab(scenario) as lab:
        out.mkdir(parents=True)
        for event in sorted(scenario["events"], key=lambda event: int(event["at"])):
            lab.play(event)
            if event["do"] == "snapshot":
                snapshot(lab, out)
            elif event["do"] == "linger":
                linger(lab, event.get("through", 0))
        work_off(lab, lambda: snapshot(lab, out))
        export(lab, out)


if __name__ == "__main__":
    main()
