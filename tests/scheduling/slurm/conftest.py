import os

import pytest
from clusters import Cluster, NetworkedCluster
from kit import lacking, need, until


def running(cluster):
    need("slurmctld", "slurmd", "sbatch")
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop()


def in_use(cluster, lab, local):
    lab.env |= {"SLURM_CONF": cluster.env["SLURM_CONF"], "TMPDIR": str(local)}
    lab.enter = cluster.enter
    yield cluster
    if jobs := cluster.jobs():
        cluster("scancel", *jobs)
    for node in cluster("sinfo", "-h", "--Node", "--states=down", "-o", "%N"):
        cluster("scontrol", "update", f"NodeName={node}", "State=RESUME")
    until(cluster.is_idle)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    yield from running(Cluster(tmp_path_factory.mktemp("slurm")))


@pytest.fixture(scope="session")
def networked_cluster(tmp_path_factory):
    need("unshare", "nsenter", "ip")
    if os.getuid():
        lacking("root, to make namespaces")
    yield from running(NetworkedCluster(tmp_path_factory.mktemp("nodes")))


@pytest.fixture
def nodes(networked_cluster, lab):
    yield from in_use(networked_cluster, lab, networked_cluster.root / "local")


@pytest.fixture
def slurm(cluster, lab):
    (lab.root / "local").mkdir()
    yield from in_use(cluster, lab, lab.root / "local")
