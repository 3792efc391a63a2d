"""Syncs again and again while a real Slurm works, and compares with sshare."""
from lab_test import Test, run_steps

PERIOD = 300
SCENARIO = {
    # Summer time ends during the test.
    "start": "2025-10-26T00:00:10+00:00",
    "tz": "Europe/Lisbon",
    "calc_period_s": PERIOD,
    "conf": [
        "PriorityCalcPeriod=5",
        "PriorityDecayHalfLife=1-0",
        "PriorityWeightFairshare=10000",
        "PartitionName=DEFAULT MaxTime=1-0",
        'PartitionName=cpu Nodes=n1 Default=YES TRESBillingWeights="CPU=1,Mem=0.25G"',
        'PartitionName=gpu Nodes=n2 Hidden=YES TRESBillingWeights="CPU=1,GRES/gpu=10"',
    ],
    "users": ["ana", "bo", "cy"],
    "sacctmgr": [
        "add qos high UsageFactor=2 GrpJobs=50 MaxJobsPerUser=20 GrpTRES=cpu=900 GrpTRESRunMins=cpu=90000000",
        "add account idle GrpJobs=40 GrpTRES=cpu=800 GrpTRESRunMins=cpu=80000000",
        "add account arts fairshare=3",
        "add account science fairshare=1",
        "add user ana account=arts qos=normal,high MaxJobs=30",
        "add user bo account=arts",
        "add user cy account=science",
        "add user cy account=science partition=gpu",
    ],
}


def jobs_come_and_go(test: Test) -> None:
    test.sync_and_check(10, "of a cluster without jobs")
    test.expect(test.sql("SELECT grp_jobs, max_jobs_per_user, grp_tres, grp_tres_run_mins FROM fairshare.qos WHERE name = 'high'"),
                "50|20|cpu=900|cpu=90000000", "... with the limits of a QOS")
    test.expect(test.sql("SELECT max(grp_jobs), max(max_jobs), max(grp_tres), max(grp_tres_run_mins) FROM fairshare.association"),
                "40|30|cpu=800|cpu=80000000", "... and of the associations")

    test.submit(20, "start", "long", "ana", "-n8 --mem=3G -q high -t 900")
    test.submit(50, "start", "short", "bo", "-n16 --mem=1G")
    test.submit(70, "start", "gpu", "cy", "-p gpu -n1 --mem=1G --gres=gpu:2")
    test.submit(90, "queue", "again", "cy", "-n4 --mem=1G --requeue")
    test.submit(100, "queue", "array", "bo", "-n1 --mem=1G --array=1-2")
    test.submit(110, "queue", "waiting", "bo", "-n2048 --mem=1G", until="PENDING")
    test.sync_and_check(3 * PERIOD, "while jobs run")
    test.usage_is_exact()
    test.expect(test.sql("SELECT (SELECT count(*) FROM fairshare.queue WHERE state = 'PENDING'),"
                         " (SELECT count(*) FROM fairshare.reported_priority), count(*), count(*) FILTER (WHERE lost)"
                         " FROM fairshare.job WHERE start_time IS NOT NULL"),
                "1|1|6|0", "... with the queue, its priorities, and six runs of which none is lost")

    test.run(1000, "scancel {waiting}", job="waiting", until="CANCELLED")
    test.run(1300, "scancel {short}", job="short", until="CANCELLED")
    test.sync_and_check(1400, "between two calculations, after a job has ended")
    test.usage_is_exact()

    test.run(1600, "scontrol requeue {again}", job="again", until="PENDING")
    test.sync_and_check(1650, "after a requeue")
    test.lab.advance(test.lab.start + 1900)
    test.lab.reach("again", "RUNNING")
    test.sync_and_check(15 * PERIOD, "in the repeated hour, with the steps", "--steps", "--cluster", "lab")
    test.usage_is_exact()
    test.expect(test.sql(f"SELECT count(*) FROM fairshare.job WHERE job_id = '{test.lab.job_ids['again']}'"),
                "2", "... and both runs of the requeued job")


def the_site_changes(test: Test) -> None:
    test.run(4600, "sacctmgr -i modify account science set fairshare=90")
    test.sync_and_check(4650, "just after a share has changed")
    test.sync_and_check(17 * PERIOD, "when Slurm has recalculated")
    test.expect(test.sql("SELECT count(cause) FROM fairshare.audit_reconcile"), "0", "... with nothing to tolerate")

    test.play(5230, do="restart")
    test.sync_and_check(5250, "just after the controller has restarted")
    test.run(6000, "scancel {gpu}", job="gpu", until="CANCELLED")
    test.sync_and_check(5230 + 6 * PERIOD, "on the controller's new clock")
    test.expect(test.sql("SELECT count(*) FROM fairshare.job WHERE lost"), "0", "... with no run lost")


def usage_is_cleared(test: Test) -> None:
    test.run(7100, "sacctmgr -i modify user bo account=arts set RawUsage=0")
    test.run(7400, "scancel {array}", job="array", until="CANCELLED")
    test.sync(7500, "after a reset that nobody recorded")
    report = test.fairshare(1, "... and check fails", "check")
    test.expect("Likely cause: manual reset" in report, True, "... naming the cause", report)
    test.fairshare(0, "adopt between two calculations", "adopt")
    test.fairshare(0, "... and check passes", "check")
    test.sync_and_check(5230 + 12 * PERIOD, "later")
    test.usage_is_exact(within=5)


if __name__ == "__main__":
    run_steps(SCENARIO, jobs_come_and_go, the_site_changes, usage_is_cleared)
