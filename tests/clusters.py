"""A real Slurm: of one node on loopback, or of several in namespaces."""

import getpass
import os
import socket
import subprocess
import uuid
from contextlib import ExitStack

from kit import until

CONFIG = """
ClusterName=test
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1500
SchedulerParameters=batch_sched_delay=0,sched_interval=1
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
JobAcctGatherParams=OverMemoryKill
SlurmdParameters=config_overrides
MaxArraySize=8
ReturnToService=2
StateSaveLocation={root}/state
SlurmdSpoolDir={root}/spool-%n
SlurmctldPidFile={root}/slurmctld.pid
SlurmdPidFile={root}/slurmd-%n.pid
NodeName=DEFAULT CPUs=4 RealMemory=8000
{machines}
PartitionName=main Nodes=ALL Default=YES State=UP
"""
LOOPBACK = """
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1
"""
# A machine says when it has its namespaces, and waits for its network. It has files that no other sees.
MACHINE = """set -e
hostname {name}
mount --bind {root}/hosts /etc/hosts
mount --bind {root}/{name}.boot /proc/sys/kernel/random/boot_id
mount -t tmpfs none /dev/shm
mount -t tmpfs none {root}/local
ip link set lo up
echo
read -r _
exec >&2
ip address add 10.0.0.{number}/24 dev eth0
ip link set eth0 up
{daemon} &
read -r _ || kill $!
wait
"""


class Cluster:
    enter = ()  # what stands before a command, to run it on the login node

    def __init__(self, root):
        self.root = root
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("SLURM")}
        self.env["SLURM_CONF"] = str(root / "slurm.conf")
        self.daemons = []

    def configure(self, machines):
        (self.root / "slurm.conf").write_text(
            CONFIG.format(root=self.root, user=getpass.getuser(), machines=machines)
        )

    def spawn(self, name, command, **options):
        with (self.root / f"{name}.log").open("w") as log:
            self.daemons.append(
                subprocess.Popen(command, env=self.env, **{"stdout": log, "stderr": log} | options)
            )
        return self.daemons[-1]

    def start(self):
        with ExitStack() as stack:
            ports = [
                stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in "ab"
            ]
        self.configure(LOOPBACK.format(ports=ports, host=socket.gethostname().partition(".")[0]))
        for command in (["slurmctld", "-D"], ["slurmd", "-D", "-N", "node"]):
            self.spawn(command[0], command)
        until(self.is_idle)

    def stop(self):
        for daemon in self.daemons:
            daemon.terminate()
        for daemon in self.daemons:
            daemon.wait()

    def __call__(self, *words):
        return subprocess.run(
            [*self.enter, *words], env=self.env, capture_output=True, text=True
        ).stdout.split()

    def is_idle(self):
        return self("sinfo", "-h", "-o", "%T") == ["idle"] and not self.jobs()

    def jobs(self, states="PENDING,RUNNING,COMPLETING"):
        return self("squeue", "-h", "--array", f"--states={states}", "-o", "%i")


class NetworkedCluster(Cluster):
    """A login node and three compute nodes, on a bridge that reaches nothing else."""

    NAMES = ("login", "node1", "node2", "node3")

    def start(self):
        numbers = {name: number for number, name in enumerate(self.NAMES, 1)}
        hosts = "".join(f"10.0.0.{number} {name}\n" for name, number in numbers.items())
        (self.root / "hosts").write_text(f"127.0.0.1 localhost\n{hosts}")
        (self.root / "local").mkdir()
        self.configure("SlurmctldHost=login\nNodeName=node[1-3]\n")
        for name, number in numbers.items():
            self._boot(name, number)
        until(self.is_idle)

    def _boot(self, name, number):
        (self.root / f"{name}.boot").write_text(f"{uuid.uuid4()}\n")
        spaces = ["--net", "--uts", "--mount", "--ipc"]
        own = ["--pid", "--fork", "--kill-child", "--mount-proc"]  # so only Slurm can end another's processes
        daemon = "slurmctld -D" if name == "login" else "slurmd -D"
        script = MACHINE.format(root=self.root, name=name, number=number, daemon=daemon)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        machine = self.spawn(name, ["unshare", *spaces, *own, "sh", "-c", script], **pipes)
        assert machine.stdout.readline(), (self.root / f"{name}.log").read_text()
        if name == "login":
            processes = f"--pid=/proc/{machine.pid}/ns/pid_for_children"
            self.enter = ("nsenter", f"--target={machine.pid}", *spaces, processes, "--wd=.")
            wiring = "link add eth0 type bridge"
        else:
            wiring = f"link add {name} master eth0 up type veth peer name eth0 netns {machine.pid}"
        subprocess.run([*self.enter[:2], "--net", "ip", *wiring.split()], check=True)
        machine.stdin.write(b"\n")

    def stop(self):
        for machine in reversed(self.daemons):
            machine.communicate()
