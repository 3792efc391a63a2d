"""A real Slurm in private namespaces, on a clock that moves only when told to."""
import mmap
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

Scenario = Mapping[str, Any]
Event = Mapping[str, Any]
Node = Mapping[str, Any]

HERE = Path(__file__).resolve().parent
NODES: list[Node] = [{"name": "n1", "cpus": 2048, "memory": 16000000},
                     {"name": "n2", "cpus": 2048, "memory": 16000000, "gpus": 128}]

SLURM_CONF = """\
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation={work}/state
SlurmdSpoolDir={work}/spool/%n
SlurmctldPidFile={work}/slurmctld.pid
SlurmdPidFile={work}/slurmd-%n.pid
SlurmctldLogFile={work}/slurmctld.log
SlurmdLogFile={work}/slurmd-%n.log
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerType=sched/builtin
SlurmdParameters=config_overrides
SlurmdTimeout=0
ReturnToService=2
BatchStartTimeout=60000
MailProg=/bin/true
GresTypes=gpu
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=localhost
AccountingStorageEnforce=associations,limits,qos
AccountingStorageTRES=gres/gpu
{nodes}
PriorityType=priority/multifactor
"""
SLURMDBD_CONF = """\
AuthType=auth/none
DbdHost=localhost
SlurmUser=root
PidFile={work}/slurmdbd.pid
LogFile={work}/slurmdbd.log
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
"""


def wait_for(what: str, ready: Callable[[], bool], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not ready():
        if time.monotonic() > deadline:
            sys.exit(f"lab: gave up waiting for {what}")
        time.sleep(0.005)


def node_line(node: Node, port: int) -> str:
    gres = f" Gres=gpu:{node['gpus']}" if "gpus" in node else ""
    return (f"NodeName={node['name']} NodeHostname={node['name']} NodeAddr=127.0.0.1 Port={port} "
            f"CPUs={node['cpus']} RealMemory={node['memory']}{gres} {node.get('conf', '')}").rstrip()


class Lab:
    """One private cluster: MariaDB, slurmdbd, slurmctld and a slurmd for each node, on loopback."""

    def __init__(self, scenario: Scenario, work: Path) -> None:
        self.scenario, self.work = scenario, work
        self.job_ids: dict[str, str] = {}
        (work / "clock").write_bytes(bytes(8))
        with open(work / "clock", "r+b") as file:
            self.clock = mmap.mmap(file.fileno(), 8)
        self.start = int(datetime.fromisoformat(scenario["start"]).timestamp())
        self.period: int = scenario["calc_period_s"]
        self.last_tick = self.start
        self.set_clock(self.start)
        subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", work / "clock.so", HERE / "clock.c"], check=True)
        self.env = dict(os.environ, LD_PRELOAD=str(work / "clock.so"), LAB_CLOCK=str(work / "clock"),
                        SLURM_CONF=str(work / "slurm.conf"), TZ=scenario.get("tz", "UTC"))

    def set_clock(self, when: int) -> None:
        self.now = when
        self.clock[:] = struct.pack("q", when)

    def run(self, *argv: str, check: bool = True) -> "subprocess.CompletedProcess[str]":
        done = subprocess.run(argv, env=self.env, cwd=self.work, capture_output=True, text=True, timeout=60)
        if check and done.returncode:
            sys.exit(f"lab: {' '.join(argv)}: {done.stdout}{done.stderr}")
        return done

    def daemon(self, *argv: str, env: Mapping[str, str] | None = None) -> "subprocess.Popen[bytes]":
        with open(self.work / "daemons.log", "ab") as log:
            return subprocess.Popen(argv, env=env or self.env, stdout=log, stderr=log)

    def add_users(self) -> None:
        lines = [f"{name}:x:{20000 + i}:100::/tmp:/bin/sh\n" for i, name in enumerate(self.scenario["users"])]
        (self.work / "passwd").write_text(Path("/etc/passwd").read_text() + "".join(lines))
        subprocess.run(["mount", "--bind", self.work / "passwd", "/etc/passwd"], check=True)

    def boot(self) -> None:
        work = self.work
        self.add_users()
        nodes = self.scenario.get("nodes", NODES)
        for folder in ("state", *(f"spool/{node['name']}" for node in nodes)):
            (work / folder).mkdir(parents=True)
        node_lines = "\n".join(node_line(node, port) for port, node in enumerate(nodes, 17001))
        (work / "slurm.conf").write_text(SLURM_CONF.format(work=work, nodes=node_lines) + "\n".join(self.scenario["conf"]) + "\n")
        (work / "gres.conf").write_text("".join(f"NodeName={node['name']} Name=gpu File={work}/gpu[0-{node['gpus'] - 1}]\n"
                                                for node in nodes if "gpus" in node))
        for i in range(128):
            os.mknod(work / f"gpu{i}", 0o20666, os.makedev(1, 3))
        self.release = self.run("slurmd", "-V").stdout.split()[-1]
        (work / "cgroup.conf").write_text(f"CgroupPlugin={'cgroup/v1' if self.release < '23' else 'disabled'}\n")
        (work / "slurmdbd.conf").write_text(SLURMDBD_CONF.format(work=work))
        (work / "slurmdbd.conf").chmod(0o600)
        mysql = ["--no-defaults", "--user=root", f"--datadir={work}/mysql", f"--tmpdir={work}"]
        subprocess.run(["mariadb-install-db", *mysql], check=True, capture_output=True)
        self.daemon("mariadbd", *mysql, f"--socket={work}/mysql.sock", "--bind-address=127.0.0.1",
                    "--skip-grant-tables", "--innodb-flush-log-at-trx-commit=0", env=os.environ)
        wait_for("MariaDB", (work / "mysql.sock").exists)
        self.daemon("slurmdbd", "-D")
        wait_for("slurmdbd", lambda: not self.run("sacctmgr", "-i", "add", "cluster", "lab", check=False).returncode)
        for command in self.scenario["sacctmgr"]:
            self.run("sacctmgr", "-i", *command.split())
        self.start_controller()
        for node in nodes:
            self.daemon("slurmd", "-D", "-N", node["name"], env=dict(self.env, LAB_POLL_MS="50"))
        names = ",".join(node["name"] for node in nodes)
        wait_for("the nodes", lambda: set(self.run("sinfo", "-hNo%T", "-n", names, check=False).stdout.split()) == {"idle"})

    def start_controller(self) -> None:
        self.controller = self.daemon("slurmctld", "-D")
        self.last_tick = self.now
        wait_for("the first calculation", lambda: self.last_calculation() == self.now)

    def start_sibling(self, name: str) -> None:
        """A second controller of the same slurmdbd, with the same configuration but no nodes that respond."""
        conf = (self.work / "slurm.conf").read_text().replace("ClusterName=lab", f"ClusterName={name}\nSlurmctldPort=6827")
        for path in "state", "slurmctld":
            conf = conf.replace(f"{self.work}/{path}", f"{self.work}/{name}-{path}")
        (self.work / f"{name}-state").mkdir()
        (self.work / f"{name}.conf").write_text(conf.replace(" Port=17", " Port=18"))
        self.daemon("slurmctld", "-D", env=dict(self.env, SLURM_CONF=str(self.work / f"{name}.conf")))
        wait_for(f"cluster {name}", lambda: not self.run("sinfo", "-M", name, check=False).returncode)

    def restart_controller(self) -> None:
        """The controller keeps its state, and counts its periods from now."""
        self.controller.terminate()
        self.controller.wait(timeout=120)
        self.start_controller()
        wait_for("the controller", lambda: not self.run("sdiag", check=False).returncode)

    def wait_for_accounting(self) -> None:
        wait_for("slurmdbd to catch up", lambda: "DBD Agent queue size: 0" in self.run("sdiag").stdout)
        time.sleep(2)

    def last_calculation(self) -> int | None:
        try:
            return int(struct.unpack(">q", (self.work / "state/priority_last_decay_ran").read_bytes()[:8])[0])
        except (OSError, struct.error):
            return None

    def advance(self, when: int) -> None:
        """Move the clock, stopping at each PriorityCalcPeriod until slurmctld has calculated."""
        while self.last_tick + self.period <= when:
            self.last_tick += self.period
            self.set_clock(self.last_tick)
            wait_for(f"the calculation at {self.last_tick}", lambda: self.last_calculation() == self.last_tick)
        self.set_clock(when)

    def submit(self, event: Event) -> None:
        as_user = ["setpriv", "--reuid", event["user"], "--regid", "users", "--clear-groups"]
        arguments = [word.format(**self.job_ids) for word in event["args"]]
        if event["do"] == "start":
            granted = self.run(*as_user, "salloc", "--no-shell", "--immediate=1", *arguments).stderr
            self.job_ids[event["job"]] = granted.split("allocation ")[-1].split()[0]
        else:
            queued = self.run(*as_user, "sbatch", "--parsable", "-D", "/tmp", "-o", "/dev/null", *arguments,
                              "--wrap", event.get("script", "sleep 9999999"))
            self.job_ids[event["job"]] = queued.stdout.strip()

    def reach(self, job: str, state: str) -> None:
        """Waits for a job's state. The scheduler acts only as time passes, so the clock creeps on if it takes long."""
        for tries in range(1, 600):
            if set(self.run("squeue", "-ahj", self.job_ids[job], "-t", "all", "-o%T").stdout.split()) == {state}:
                return
            time.sleep(0.05)
            if tries % 20 == 0:
                self.advance(self.now + 3)
        sys.exit(f"lab: job {job} did not become {state}:\n{self.run('squeue', '-a').stdout}")

    def play(self, event: Event) -> None:
        self.advance(max(self.now, self.start + event["at"]))
        if event["do"] in ("start", "queue"):
            self.submit(event)
        elif event["do"] == "run":
            self.run(*(word.format(**self.job_ids) for word in event["args"]))
            if event["args"][0] == "sacctmgr":
                time.sleep(0.5)  # slurmdbd tells slurmctld in the background
            self.last_tick = self.last_calculation() or self.last_tick  # from 23.11, reconfiguring restarts the periods
        elif event["do"] == "restart":
            self.restart_controller()
        if "until" in event:
            self.reach(event["job"], event["until"])
            if event["do"] == "queue":
                time.sleep(1)  # let the batch script start before the clock moves on


def enter_namespaces() -> None:
    """Start this script again with its own network (loopback only), mounts and processes."""
    if not os.environ.get("LAB_INSIDE"):
        # The daemons end with the script. The shell is process 1 and reaps the orphans of ended jobs.
        os.environ["LAB_INSIDE"] = "1"
        os.execvp("unshare", ["unshare", "--net", "--mount", "--uts", "--pid", "--fork", "--kill-child",
                              "--mount-proc", "sh", "-c", '"$@"; exit $?', "sh", sys.executable, *sys.argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # getaddrinfo() answers for IPv4 only once some address besides 127.0.0.1 exists.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
    subprocess.run(["hostname", "localhost"], check=True)


@contextmanager
def running_lab(scenario: Scenario) -> Iterator[Lab]:
    """A booted cluster. Its folder, with the daemons' logs, stays if anything fails."""
    enter_namespaces()
    work = Path(tempfile.mkdtemp(prefix="slurm-lab-"))
    work.chmod(0o755)
    print(f"# logs: {work}", flush=True)
    lab = Lab(scenario, work)
    lab.boot()
    yield lab
    shutil.rmtree(work, ignore_errors=True)
