import json
import subprocess
import sys

import pytest
from kit import CONFLICT, need

from ci_mpi import __version__


def test_init_writes_a_matrix_that_plans_and_never_overwrites_one(lab):
    lab("init", status=0)
    [cell] = lab("plan", "--json", status=0).json["cells"]
    assert {key: cell[key] for key in ("id", "platform", "mpi", "version", "cuda", "variant", "skip")} == {
        "id": "host/mpich-4.2.1/nocuda",
        "platform": "host",
        "mpi": "mpich",
        "version": "4.2.1",
        "cuda": "none",
        "variant": "default",
        "skip": None,
    }
    assert '"$SRC/configure" --prefix="$PREFIX" --without-cuda --with-device' in lab("plan", cell["id"]).out
    assert cell["id"] in lab("-l", module="nox", status=0).out
    lab.write("matrix.yaml", "mine")
    lab("init", status=2)
    (lab.root / "noxfile.py").unlink()
    assert "noxfile.py" in lab("init", status=0).out and (lab.root / "noxfile.py").exists()
    assert (lab.root / "matrix.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    "words",
    [
        "run absent",
        "run --shard 3/2",
        "run --output report.pdf",
        "run --matrix absent.yaml",
        "run absent@1",
        "compare tiny@1 tiny@9",
        "compare tiny@1",
        "release tiny@1 --against tiny@1",
        "release tiny@./absent.tar.gz --against tiny@1",
        "report",
        "repro host",
        "classify absent.log",
    ],
)
def test_bad_arguments_run_nothing(lab, words):
    lab.tiny_matrix("1")
    done = lab(*words.split(), status=2)
    assert done.err.startswith("ci-mpi: ") and not done.out and not lab.results.exists()


def test_nox_sessions_are_the_cells_and_share_their_results_with_the_command(lab):
    lab.tinympi("2", CONFLICT)
    lab.tiny_matrix(
        "1", "2", platforms="[a, b]", more="exclude: [{platform: b, version: 2, reason: not today}]"
    )
    listed = {
        session["name"]: session["tags"] for session in json.loads(lab.nox("-t", "tiny", "-l", "--json").out)
    }
    assert list(listed) == [cell["id"] for cell in lab("plan", "--json").json["cells"]]
    assert {"a", "tiny", "tiny-1", "nocuda"} <= set(listed["a/tiny-1/nocuda"])
    assert "a/tiny-2/nocuda" in lab.nox(status=0).out and not lab.results.exists()
    lab.nox("-j", "2", "-t", "tiny-1", status=0)
    assert all(cell["reused"] for cell in lab("run", "tiny@1", "--json").json["cells"])
    assert "prototype-conflict" in lab.nox("-s", "a/tiny-2/nocuda", status=1).out
    assert "not today" in lab.nox("-s", "b/tiny-2/nocuda", status=0).err
    assert "NO-GO" in lab.nox("-s", "compare", status=1).out
    assert "NO-GO" in lab.nox("-s", "release", "--", "tiny@2", "--against", "tiny@1", status=1).out
    lab.nox("-s", "report", "--", "--output", "all.html", status=0)
    assert "prototype-conflict" in (lab.root / "all.html").read_text()


def test_version_completion_and_plain_output(lab):
    need("bash")
    assert lab("--version", status=0).out == f"ci-mpi {__version__}\n"
    script = lab("completion", "bash", status=0).out
    assert (
        subprocess.run(["bash", "-c", script + "\ncomplete -p ci-mpi"], capture_output=True).returncode == 0
    )
    lab.tinympi("1", CONFLICT)
    lab.tiny_matrix("1")
    done = lab("run", status=1)
    assert "\x1b" not in done.out + done.err


def test_listing_imports_no_heavy_library(lab):
    lab.tiny_matrix("1")
    code = "import sys; from ci_mpi.cli.main import main; main(['plan']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=lab.root, capture_output=True, text=True
    ).stdout.split()
    assert "yaml" in loaded and not {"docker", "requests", "rattler", "rich", "jinja2", "nox"} & set(loaded)
