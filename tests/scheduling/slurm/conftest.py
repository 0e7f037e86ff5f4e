"""A real Slurm of one node, on loopback."""

import getpass
import os
import socket
import subprocess
from contextlib import ExitStack

import pytest
from kit import need, until

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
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
SlurmdSpoolDir={root}/spool
SlurmctldPidFile={root}/slurmctld.pid
SlurmdPidFile={root}/slurmd.pid
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
PartitionName=main Nodes=node Default=YES State=UP
"""


class Cluster:
    def __init__(self, root):
        self.root = root
        with ExitStack() as stack:
            ports = [
                stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in "ab"
            ]
        host = socket.gethostname().partition(".")[0]
        (root / "slurm.conf").write_text(
            CONFIG.format(root=root, ports=ports, host=host, user=getpass.getuser())
        )
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("SLURM")}
        self.env["SLURM_CONF"] = str(root / "slurm.conf")
        self.daemons = []

    def start(self):
        for command in (["slurmctld", "-D"], ["slurmd", "-D", "-N", "node"]):
            with (self.root / f"{command[0]}.log").open("w") as log:
                self.daemons.append(subprocess.Popen(command, env=self.env, stdout=log, stderr=log))
        until(self.is_idle)

    def stop(self):
        for daemon in self.daemons:
            daemon.terminate()
        for daemon in self.daemons:
            daemon.wait()

    def __call__(self, *words):
        return subprocess.run(words, env=self.env, capture_output=True, text=True).stdout.split()

    def is_idle(self):
        return self("sinfo", "-h", "-o", "%T") == ["idle"] and not self.jobs()

    def jobs(self, states="PENDING,RUNNING,COMPLETING"):
        return self("squeue", "-h", "--array", f"--states={states}", "-o", "%i")


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    need("slurmctld", "slurmd", "sbatch")
    ours = Cluster(tmp_path_factory.mktemp("slurm"))
    try:
        ours.start()
        yield ours
    finally:
        ours.stop()


@pytest.fixture
def slurm(cluster, lab):
    (lab.root / "local").mkdir()
    lab.env |= {"SLURM_CONF": cluster.env["SLURM_CONF"], "TMPDIR": str(lab.root / "local")}
    yield cluster
    if jobs := cluster.jobs():
        cluster("scancel", *jobs)
    cluster("scontrol", "update", "NodeName=node", "State=RESUME")
    until(cluster.is_idle)
