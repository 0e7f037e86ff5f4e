"""Real faults of the machinery, hangs, kills and damage."""

import json
import os
import random
import signal
import subprocess

import psutil
import pytest
from kit import CONFLICT, IMAGE, in_configure, in_install, in_make, lacking, need, until

from ci_mpi.runtimes.docker import LABEL, engine
from ci_mpi.runtimes.host import MARK

BOX = f"{{box: {{image: '{IMAGE}'}}}}"


def strays(lab):
    found = []
    for process in psutil.process_iter(["environ"]):
        if (process.info["environ"] or {}).get(MARK, "").startswith(str(lab.root)):
            found.append(process)
    return found


def containers(docker, lab):
    return [c for c in docker.containers(all=True) if c["Labels"].get(LABEL, "").startswith(str(lab.root))]


def building(lab):
    return [log for log in lab.cache.glob("scratch*/slots/*/logs/make.log") if "started" in log.read_text()]


def test_a_container_platform_with_no_engine_is_an_error_and_not_a_host_build(lab):
    lab.env["DOCKER_HOST"] = f"unix://{lab.root}/absent.sock"
    lab.tinympi("1", in_configure(f"touch {lab.root}/built"))
    lab.tiny_matrix("1", platforms=BOX)
    assert lab("run", "--json", status=3).cell["failure"]["class"] == "engine-failure"
    assert not (lab.root / "built").exists()
    assert "DOCKER_HOST" in lab("doctor", status=3).out
    lab("plan", status=0), lab.nox("-l", status=0)


def test_a_compiler_that_the_platform_lacks_is_not_the_softwares_fault(lab):
    lab.tiny_matrix("1", more="variants: {default: {env: {CC: absent-cc}}}")
    assert "absent-cc" in lab("run", "--json", status=3).cell["failure"]["text"]


@pytest.mark.parametrize(
    ("edit", "phase"),
    [
        (in_make("setsid sleep 600 & sleep 600"), "make"),
        (("mpi.c", "/* received */", "sleep(600);"), "smoke"),
    ],
)
def test_a_hang_is_a_failure_and_is_killed_with_all_its_children(lab, edit, phase):
    lab.tinympi("1", edit)
    lab.tiny_matrix("1", more="variants: {default: {timeout: 4}}")
    cell = lab("run", "--json", status=1).cell
    assert (cell["status"], cell["phase"], cell["failure"]["class"]) == ("failed", phase, "timeout")
    assert not strays(lab)


def test_endless_output_is_stopped_and_not_stored(lab):
    lab.tinympi("1", in_make("yes"))
    lab.tiny_matrix("1")
    assert lab("run", "--json", status=1).cell["failure"]["class"] == "endless-output"
    assert (lab.records()[0]["directory"] / "make.log").stat().st_size < 3 << 20


def test_a_full_disk_is_an_error(lab):
    lab.env["CI_MPI_SCRATCH"] = small = str(lab.root / "small")
    os.mkdir(small)
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=8m", "none", small], capture_output=True
    ).returncode:
        lacking("the right to mount a small disk")
    try:
        lab.tinympi("1", in_make("cat /dev/zero >huge 2>/dev/null"))
        lab.tiny_matrix("1")
        assert lab("run", "--json", status=3).cell["failure"]["class"] == "disk-full"
    finally:
        subprocess.run(["umount", small], check=True)


@pytest.mark.parametrize(("fault", "cause"), [("kill", "engine-failure"), ("memory", "out-of-memory")])
def test_a_container_that_is_killed_is_an_error(lab, docker, fault, cause):
    lab.tinympi(
        "1",
        in_make(
            "echo started; until [ -e ../go ]; do sleep 0.1; done; (head -c 900m /dev/zero | tail) 2>/dev/null || exit 1"
        ),
    )
    lab.tiny_matrix("1", platforms=BOX)
    with lab.start("run", "--json") as run:
        [log] = until(lambda: building(lab), 600)
        [container] = containers(docker, lab)
        if fault == "kill":
            docker.kill(container["Id"])
        else:
            docker.update_container(container["Id"], mem_limit="64m", memswap_limit="64m")
            (log.parent.parent / "work/go").touch()
        [cell] = json.loads(run.communicate()[0])["cells"]
    assert (run.returncode, cell["status"], cell["failure"]["class"]) == (3, "error", cause)


def test_an_engine_that_goes_away_mid_build_is_an_error_and_leaves_no_container(lab, docker):
    need("socat")
    lab.tinympi("1", in_make("echo started; sleep 600"))
    lab.tiny_matrix("1", platforms=BOX)
    # The other tests need the engine, so what dies is a relay in front of it.
    ends = [f"UNIX-LISTEN:{lab.root}/relay,fork", engine.address().replace("unix://", "UNIX-CONNECT:")]
    with subprocess.Popen(["socat", "-t", "600", *ends], start_new_session=True) as relay:
        try:
            until((lab.root / "relay").exists)
            lab.env["DOCKER_HOST"] = f"unix://{lab.root}/relay"
            run = lab.start("run", "--json")
            until(lambda: building(lab), 600)
        finally:
            os.killpg(relay.pid, signal.SIGKILL)
    [cell] = json.loads(run.communicate()[0])["cells"]
    assert (run.returncode, cell["status"], cell["failure"]["class"]) == (3, "error", "engine-failure")
    until(lambda: not containers(docker, lab))


def test_an_image_is_rebuilt_only_when_its_inputs_change(lab, docker):
    lab.tinympi("1", in_configure("cat /marker"))

    def run(setup, status=0):
        lab.tiny_matrix("1", platforms=f"{{box: {{image: '{IMAGE}', setup: '{setup}'}}}}")
        return lab("run", "--json", status=status).cell

    first, again, changed = run("echo a >/marker"), run("echo a >/marker"), run("echo b >/marker")
    assert again["reused"] and not changed["reused"]
    assert first["environment"]["image"] != changed["environment"]["image"]
    assert run("exit 1", status=3)["failure"]["class"] == "image-failure"


def test_a_build_in_a_container_is_confined(lab, docker):
    lab.env["CALLER"] = "leaked"
    script = """
        set -ex
        [ "$(ls /sys/class/net | grep -c -e eth -e docker)" = 0 ]
        [ -z "$CALLER" ]
        [ ! -e /var/run/docker.sock ]
        grep -q 'CapEff:.0*$' /proc/self/status
        grep -q 'NoNewPrivs:.1' /proc/self/status
        if echo >>/ci-mpi/sources/tiny.tar; then exit 1; fi
        [ "$(ls /ci-mpi | xargs)" = "sources work" ]
    """
    secret = lab.write("private/config.log", "## Cache variables. ##\nac_cv_private=leaked\n")
    links = f"ln -s {secret} config.log; ln -s {secret.parent} $(PREFIX)/private; ln -s {secret} $(PREFIX)/lib/libx.so"
    lab.tinympi("1", in_configure(script), in_install(links))
    lab.tiny_matrix(
        "1", platforms=BOX, more="known: [{class: dangling-link, reason: they lead out of the container}]"
    )
    lab("run", status=0)
    assert not [path for path in lab.results.rglob("*") if path.is_file() and b"leaked" in path.read_bytes()]


@pytest.mark.parametrize("front", ["ci_mpi run", "nox -t tiny", "nox -j 2 -t tiny"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_keeps_finished_results_leaves_nothing_and_resumes(lab, front, number):
    lab.tinympi("2", in_make(f"echo started; test -e {lab.root}/go || sleep 600"))
    lab.tiny_matrix("1", "2")
    lab.nox("-s", "host/tiny-1/nocuda", status=0)
    module, *words = front.split()
    with lab.start(*words, module=module, start_new_session=True) as run:
        until(lambda: building(lab))
        run.send_signal(number)
        run.communicate()
    assert module == "nox" or run.returncode == (-9 if number == signal.SIGKILL else 130)
    until(lambda: not strays(lab))
    assert [record["axes"]["version"] for record in lab.records()] == ["1"]
    assert lab("compare", "tiny@1", "tiny@2", "--json", status=3).kinds == ["not-tested"]
    lab.write("go", "")
    assert [cell["reused"] for cell in lab("run", "--json", status=0).json["cells"]] == [True, False]
    assert not list(lab.cache.glob("scratch*/slots/*/"))


@pytest.mark.parametrize("seed", range(int(os.environ.get("CI_MPI_KILL_TRIALS", "3"))))
def test_a_run_killed_at_a_random_moment_resumes_to_the_same_results(lab, docker, seed):
    chance = random.Random(seed)
    lab.tinympi("2", CONFLICT)
    lab.tiny_matrix("1", "2", platforms=f"{{host: {{}}, box: {{image: '{IMAGE}'}}}}")
    with lab.start("run") as run:
        for _ in range(chance.randrange(28)):  # by its progress, so that every stage is hit on any machine
            run.stderr.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            subprocess.run(["sleep", "1"], timeout=chance.random() / 8)
        run.send_signal(chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]))
        run.communicate()
    done = lab("run", "--json", status=1)
    found = [(cell["status"], (cell["failure"] or {}).get("class")) for cell in done.json["cells"]]
    assert found == [("passed", None), ("failed", "prototype-conflict")] * 2
    assert {record["status"] for record in lab.records()} == {
        "passed",
        "failed",
    } and "damaged" not in done.err
    until(lambda: not strays(lab) and not containers(docker, lab))
    assert not list(lab.cache.glob("scratch*/slots/*/"))


def test_two_runs_share_a_cache_and_results(lab):
    lab.tiny_matrix("1", "2", "3")
    for run in [lab.start("run") for _ in range(2)]:
        run.communicate()
        assert run.returncode == 0
    assert {cell["status"] for cell in lab("report", "--json").json["cells"]} == {"passed"}


def test_a_damaged_record_is_named_and_missing_and_a_newer_format_is_refused(lab):
    lab.tiny_matrix("1", "2")
    lab("run", status=0), lab("run", "*-2/*", "--rebuild", status=0)
    path = lab.records()[-1]["directory"] / "record.json"
    text = path.read_text()
    path.write_text(text[:100])
    done = lab("compare", "tiny@1", "tiny@2", "--json", status=3)
    assert done.kinds == ["not-tested"] and str(path) in done.err
    assert not lab("run", "*-2/*", "--json", status=0).cell["reused"]
    lab("compare", "tiny@1", "tiny@2", status=0)
    path.write_text('{"format": 99, "shape": "unknown"}')
    assert "newer format 99" in lab("report", status=2).err


def test_two_machines_host_cells_do_not_collide(lab):
    lab.tinympi("1", in_make(f"test ! -e {lab.root}/broken"))
    lab.tiny_matrix("1")
    for machine, status in (("first", 0), ("second", 1)):
        lab.env["CI_MPI_MACHINE"] = machine
        lab("run", status=status)
        lab.write("broken", "")
    cells = lab("report", "--json", status=0).json["cells"]
    assert {cell["machine"]: cell["status"] for cell in cells} == {"first": "passed", "second": "failed"}
