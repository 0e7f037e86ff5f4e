"""What host, Docker, Apptainer and ssh must all do alike."""

import subprocess
from threading import Thread

import pytest
from kit import CONFLICT, in_make, until

from ci_mpi import sh
from ci_mpi.errors import Interrupted
from ci_mpi.runtimes import base
from ci_mpi.runtimes.base import Exit, Mount

# Leaves the process group, as ranks and daemons do.
DETACH = """
echo '#include <unistd.h>
int main(int n, char **words) { if (!fork()) { setsid(); execvp(words[1], words + 1); } return 0; }' >detach.c
cc -o detach detach.c
"""


@pytest.fixture(params=["host", "docker", "apptainer", "ssh"])
def site(request, site_of):
    return site_of(request.param)


def test_a_script_gives_its_output_and_status_and_gets_nothing_of_ours(site, monkeypatch):
    for name in ("CFLAGS", "APPTAINERENV_CFLAGS", "SLURM_JOB_ID"):
        monkeypatch.setenv(name, "leaked")
    session = site.open()
    text = "a 'b' \"c\" $(d) `e` \\n \\0101 %s !f é \t\r\nlast line, not ended"
    script = sh.assignments({"TEXT": text}) + 'echo out; echo err >&2; cat; printf %s "$TEXT"; exit 7'
    assert site.run(session, script) == (Exit(7), f"out\nerr\n{text}")
    assert site.run(session, r"printf '\377\0'; exit 255") == (Exit(255), "\udcff\0")
    assert site.run(session, 'echo "$CFLAGS$SLURM_JOB_ID$LOGIN_SECRET"') == (Exit(0), "\n")
    assert site.run(session, "sh -c 'kill -s INT $$'; echo $?")[1] == "130\n"
    assert site.run(session, "seq 200000")[1].split() == [str(n) for n in range(1, 200001)]


def test_mounts_go_in_and_files_come_back(site, tmp_path):
    odd = tmp_path / 'a "b", $(c)'
    for directory in (odd / "tree/inner", odd / "out"):
        directory.mkdir(parents=True)
    (odd / "file").write_bytes(data := bytes(range(256)) * 4096)
    (odd / "tree/inner/text").write_text("from the tree\n")
    (odd / "tree/link").symlink_to("inner/text")
    mounts = {"sources/a.tar": Mount(odd / "file"), "cuda": Mount(odd / "tree")}
    session = site.open(mounts | {"deps/out": Mount(odd / "out", writable=True)})
    paths = {"FILE": "sources/a.tar", "TREE": "cuda", "OUT": "deps/out"}
    script = sh.assignments({variable: session.path(name) for variable, name in paths.items()})
    script += """set -e; mkdir -p prefix/lib build/deep
        cp "$FILE" prefix/lib/copy; ln -s copy prefix/lib/link
        ln prefix/lib/copy prefix/same; cat "$TREE/link" >build/deep/config.log; echo made >"$OUT/made" """
    assert site.run(session, script) == (Exit(0), "")
    session.download("prefix/", "config.log", "absent/", "*.absent")
    work = session.workspace.local
    assert (work / "prefix/lib/link").is_symlink()
    assert (work / "prefix/lib/link").read_bytes() == (work / "prefix/same").read_bytes() == data
    assert (work / "build/deep/config.log").read_text() == "from the tree\n"
    assert (odd / "out/made").read_text() == "made\n"


def test_a_hang_is_killed_with_all_its_children_and_the_session_goes_on(site, sleepers):
    session = site.open()
    assert site.run(session, DETACH)[0].ok
    script = f"./detach {sleepers.command}; env -i {sleepers.command} & {sleepers.command}"
    assert site.run(session, script, timeout=2)[0] == Exit(-1, "timeout")
    until(lambda: not sleepers.alive())
    assert site.run(session, "ls detach") == (Exit(0), "detach\n")


def test_stopping_ends_everything(site, sleepers):
    session = site.open()

    def stop_when_all_run():
        try:
            until(lambda: len(sleepers.alive()) == 2)
        finally:
            site.stop.set()

    (thread := Thread(target=stop_when_all_run)).start()
    with pytest.raises(Interrupted):
        site.run(session, f"{DETACH}./detach {sleepers.command}; {sleepers.command}")
    thread.join()
    session.close()
    until(lambda: not sleepers.alive())


def test_a_child_in_the_background_holds_nothing_up_and_ends_with_the_session(site, sleepers):
    session = site.open()
    assert site.run(session, f"{sleepers.command} & echo started") == (Exit(0), "started\n")
    session.close()
    until(lambda: not sleepers.alive())


def test_endless_output_is_cut(site, monkeypatch):
    monkeypatch.setattr(base, "MAX_LOG_BYTES", 1 << 20)
    assert site.run(site.open(), "yes")[0] == Exit(-1, "endless-output")


def test_the_same_recipe_gives_the_same_results(site, lab):
    lab.tinympi("2", CONFLICT)
    lab.tinympi("3", in_make("echo 'No space left on device' >&2; false"))
    lab.tiny_matrix("1", "2", "3", platforms=site.yaml)
    cells = lab("run", "--clean", "--json", status=1).cells.values()
    assert [(cell["status"], cell["phase"]) for cell in cells] == [
        ("passed", "smoke"),
        ("failed", "make"),
        ("failed", "make"),  # the disk has room, whatever the log says
    ]
    records = {record["axes"]["version"]: record for record in lab.records()}
    assert "libmpi.so.1" in (records["1"]["directory"] / "abi.json").read_text()
    assert '"MPI_COMM_WORLD":"0"' in (records["1"]["directory"] / "abi.json").read_text()
    assert lab("run", "*/tiny-1", "--json", status=0).cell["reused"]

    for version, status, words in (("1", 0, "every phase passed"), ("2", 1, "conflicting types")):
        env = lab.env | {"TMPDIR": str(lab.root)}
        repro = ["sh", records[version]["directory"] / "repro.sh"]
        done = subprocess.run(repro, env=env, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert (done.returncode, words in done.stdout + done.stderr) == (status, True), done
