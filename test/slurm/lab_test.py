"""What the tests against a real Slurm share. They print TAP."""
import os
import subprocess
import sys
import time
from collections.abc import Callable

from lab import Lab, Scenario, running_lab


class Test:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.count = 0
        self.failed = False

    def expect(self, got: object, expected: object, name: str, detail: str = "") -> None:
        self.count += 1
        print(f"{'ok' if got == expected else 'not ok'} {self.count} - {name}", flush=True)
        if got != expected:
            self.failed = True
            print(f"{name}: got {got!r}, expected {expected!r}\n{detail}", file=sys.stderr)

    def sql(self, query: str) -> str:
        return subprocess.check_output(["psql", "-XAtqc", query], env=os.environ, text=True).strip()

    def fairshare(self, status: int, name: str, *arguments: str) -> str:
        done = self.lab.run("fairshare", *arguments, check=False)
        self.expect(done.returncode, status, name, done.stdout + done.stderr)
        return done.stdout

    def sync(self, at: int, when: str, *options: str) -> None:
        self.lab.advance(max(self.lab.start + at, self.lab.now))
        self.lab.wait_for_accounting()
        self.fairshare(0, f"sync {when}", "sync", *options)

    def sync_and_check(self, at: int, when: str, *options: str) -> None:
        self.sync(at, when, *options)
        self.fairshare(0, "... and check passes", "check")

    def usage_is_exact(self, within: int = 1) -> None:
        off = self.sql(f"SELECT string_agg(r::text, E'\\n') FROM fairshare.audit_reconcile r WHERE abs(usage_difference) > {within}")
        self.expect(off, "", f"... with all usage within {within} of sshare's")

    def now(self) -> str:
        """The lab's time, in SQL."""
        return f"to_timestamp({self.lab.now})"

    def give_scheduler_a_turn(self) -> None:
        time.sleep(0.5)

    def write_conf(self) -> str:
        """A copy of slurm.conf that names no cluster."""
        path = self.lab.work / "copy.conf"
        path.write_text((self.lab.work / "slurm.conf").read_text().replace("ClusterName=lab\n", ""))
        return str(path)

    def play(self, at: int, **event: object) -> None:
        self.lab.play({"at": at, **event})

    def submit(self, at: int, how: str, job: str, user: str, arguments: str, until: str = "RUNNING") -> None:
        self.play(at, do=how, job=job, user=user, args=arguments.split())
        self.lab.reach(job, until)

    def run(self, at: int, command: str, job: str = "", until: str = "") -> None:
        self.play(at, do="run", args=command.split())
        if job:
            self.lab.reach(job, until)


def run_steps(scenario: Scenario, *steps: Callable[[Test], None]) -> None:
    with running_lab(scenario) as lab:
        print(f"# Slurm {lab.release}")
        test = Test(lab)
        for step in steps:
            step(test)
    print(f"1..{test.count}")
    sys.exit(test.failed)
