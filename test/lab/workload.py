"""Submits a scenario's jobs at their times, leaves their starts to Slurm, and ends each after its seconds."""
import heapq
import itertools
import os
import time
from collections.abc import Callable
from functools import partial

from lab import Event, Lab, wait_for

# Real seconds in which the controller's threads notice that the clock has moved
SCHEDULER_TURN_S = 0.13
# After a change, the main scheduler runs at once or after batch_sched_delay, and backfill after bf_interval.
SCHEDULER_DELAYS_S = (1, 4, 35)


class Workload:
    """A job's script waits at a FIFO, its gate, so that it ends at an exact time of the lab's clock."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.agenda: list[tuple[int, int, Callable[[], None]]] = []
        self.order = itertools.count()
        self.seconds: dict[str, int] = {}  # of each job or array task that has not started
        self.running: set[str] = set()

    def plan(self, when: int, action: Callable[[], None] = lambda: None) -> None:
        heapq.heappush(self.agenda, (when, next(self.order), action))

    def let_schedulers_run(self) -> None:
        for delay in SCHEDULER_DELAYS_S:
            self.plan(self.lab.now + delay)

    def submit(self, name: str, job: Event) -> None:
        """An array has a list of seconds, one for each task."""
        is_array = isinstance(job["seconds"], list)
        gate = "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" if is_array else "$SLURM_JOB_ID"
        tasks = [f"--array=0-{len(job['seconds']) - 1}"] if is_array else []
        script = f"gate={self.lab.work}/gate{gate}; until [ -p $gate ]; do sleep 0.05; done; exec cat $gate"
        self.lab.submit({**job, "do": "queue", "job": name, "args": job["args"] + tasks, "script": script})
        job_id = self.lab.job_ids[name]
        runs = {f"{job_id}_{n}": s for n, s in enumerate(job["seconds"])} if is_array else {job_id: job["seconds"]}
        for run in runs:
            os.mkfifo(self.lab.work / f"gate{run}")
        self.seconds.update(runs)
        self.let_schedulers_run()

    def queued(self) -> list[str]:
        return self.lab.run("squeue", "-hro%i").stdout.split()

    def end(self, run: str) -> None:
        if run in self.queued():  # else its node has failed
            (self.lab.work / f"gate{run}").write_text("")
            wait_for(f"job {run} to end", lambda: run not in self.queued())
        self.running.remove(run)
        self.let_schedulers_run()

    def intervene(self, event: Event) -> None:
        self.lab.run(*event["args"])
        self.let_schedulers_run()

    def plan_ends(self) -> None:
        for line in self.lab.run("env", "SLURM_TIME_FORMAT=%s", "squeue", "-hrtR", "-o%i %S").stdout.splitlines():
            run, since = line.split()
            if run in self.seconds:
                self.running.add(run)
                self.plan(int(since) + self.seconds.pop(run), partial(self.end, run))

    def step(self) -> None:
        """Moves the clock to the next action or calculation, and gives the schedulers a turn."""
        tick = self.lab.last_tick + self.lab.period
        self.lab.advance(max(self.lab.now, min(tick, self.agenda[0][0])) if self.agenda else tick)
        if self.lab.now == tick:
            self.plan(tick + 2)
        while self.agenda and self.agenda[0][0] <= self.lab.now:
            heapq.heappop(self.agenda)[2]()
        time.sleep(SCHEDULER_TURN_S)
        self.plan_ends()


def work_off(lab: Lab, snapshot: Callable[[], None]) -> None:
    workload = Workload(lab)
    for number, job in enumerate(lab.scenario.get("jobs", [])):
        workload.plan(lab.start + job["at"], partial(workload.submit, job.get("job", f"job{number}"), job))
    for event in lab.scenario.get("interventions", []):
        workload.plan(lab.start + event["at"], partial(workload.intervene, event))
    for at in lab.scenario.get("looks", []):
        workload.plan(lab.start + at, snapshot)
    while workload.agenda or workload.seconds or workload.running:
        workload.step()
