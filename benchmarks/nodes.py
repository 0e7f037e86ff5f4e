"""Runs the conformance suite on real MPIs across two Slurm nodes: sound, and with a fault in what TCP sends.

Usage, as root: python benchmarks/nodes.py [NAME=VERSION ...]

The nodes are namespaces of this machine, and the MPIs are conda-forge's. The fault touches only what goes to
another node. Exits with 1 unless the sound MPI passes on two nodes, and the faulty one passes on one node and
fails on two.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from clusters import NetworkedCluster

MPIS = ("mpich=4.2.3", "openmpi=5.0.7")
EXPECTED = {("two", "sound"): "passed", ("one", "faulty"): "passed", ("two", "faulty"): "failed"}
MATRIX = """
platforms: {{one: {{}}, two: {{nodes: 2}}}}
mpi: {{{name}: {{versions: {{{version}: {{installed: "conda:{name}={version}"}}}}}}}}
variants: {{sound: {{}}, faulty: {{run_env: {{LD_PRELOAD: {library}}}}}}}
exclude: [{{platform: one, variant: sound}}]
"""


def is_as_expected(mpi: str, cluster: NetworkedCluster, library: Path) -> bool:
    name, version = mpi.split("=")
    (home := library.parent / mpi).mkdir()
    (home / "matrix.yaml").write_text(MATRIX.format(name=name, version=version, library=library))
    ci_mpi = [sys.executable, "-m", "ci_mpi"]
    subprocess.run([*ci_mpi, "fetch"], cwd=home, check=True)
    command = [*cluster.enter, *ci_mpi, "run", "--offline", "--json", "--slurm", "--array=%1"]
    done = subprocess.run(command, cwd=home, env=cluster.env, stdout=subprocess.PIPE)
    cells = [cell for cell in json.loads(done.stdout)["cells"] if cell["status"] != "skipped"]
    for cell in cells:
        failures = [test["failure"]["text"] for test in cell["failed_tests"].values() if not test["known"]]
        known = len(cell["failed_tests"]) - len(failures)
        passed = cell["suites"].get("conformance", {}).get("passed", 0)
        print(
            f"{cell['id']}: {cell['status']}; {passed} cases pass, {len(failures)} fail, {known} known bugs"
        )
        print("".join(f"  {text[:150]}\n" for text in failures[:3]), end="", flush=True)
    return {(cell["platform"], cell["variant"]): cell["status"] for cell in cells} == EXPECTED


def main() -> int:
    with tempfile.TemporaryDirectory() as directory:
        library, source = Path(directory, "corrupt.so"), Path(__file__).with_name("corrupt_tcp.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
        cluster = NetworkedCluster(Path(directory))
        try:
            cluster.start()
            results = [is_as_expected(mpi, cluster, library) for mpi in sys.argv[1:] or MPIS]
        finally:
            cluster.stop()
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
