"""A container's limits, and finding and using engines and bases that are set up in other ways."""

import hashlib
import json
import subprocess
import uuid

import pytest
from kit import IMAGE

from ci_mpi.diagnosis.classify import diagnose
from ci_mpi.errors import MachineryError
from ci_mpi.matrix.cell import Limits
from ci_mpi.runtimes.base import Mount
from ci_mpi.runtimes.docker import engine, images, limits


def test_each_limit_stops_a_runaway_and_spares_the_next_step(site_of, tmp_path):
    site = site_of("docker", limits=Limits(memory_mb=64, processes=30, file_mb=1))
    session = site.open()
    assert site.run(session, "head -c 300m /dev/zero | tail")[0].cut_short == "out-of-memory"
    # The second leaves no room to ask the container what happened.
    for runaway in ("f() { (f); exit 1; }; f", "while :; do sleep 600 >/dev/null 2>&1 & done"):
        assert site.run(session, runaway)[0].cut_short == "too-many-processes"
    ended, output = site.run(session, "head -c 2m /dev/zero >big; exit $?")
    (log := tmp_path / "log").write_text(output)
    failure = diagnose(log)
    assert (ended.ok, ended.cut_short, failure.cause, failure.machinery) == (
        False,
        None,
        "file-too-large",
        False,
    )
    assert (session.workspace.local / "big").stat().st_size == 1 << 20


def test_a_limit_in_the_matrix_fails_the_cell_and_its_repro_script(lab, docker):
    lab.tinympi("1", ("configure", "# configured", "f() { (f); exit 1; }; f"))
    lab.tiny_matrix("1", platforms=f"{{box: {{image: '{IMAGE}', limits: {{processes: 40}}}}}}")
    cell = lab("run", "--json", status=1).cell
    assert (cell["status"], cell["failure"]["class"]) == ("failed", "too-many-processes")
    script = lab.records()[0]["directory"] / "repro.sh"
    done = subprocess.run(
        ["sh", script], env=lab.env | {"TMPDIR": str(lab.root)}, capture_output=True, text=True
    )
    assert done.returncode and "fork" in done.stdout + done.stderr


def test_limits_are_on_by_default_where_the_engine_has_them():
    able = {"MemTotal": 8 << 30, "MemoryLimit": True, "SwapLimit": True, "PidsLimit": True}
    assert limits.in_force(Limits(), able) == limits.InForce(6 << 30, 6 << 30, 16384, 16 << 30)
    assert limits.in_force(Limits(1, 1, 1), {}) == limits.InForce(None, None, None, 1 << 20)
    assert limits.unenforced({}) and not limits.unenforced(able)


def test_an_older_rootless_podman_runs_as_its_root_and_limits_nothing(site_of):
    told = {"MemTotal": 8 << 30, "MemoryLimit": True, "PidsLimit": True, "CgroupVersion": "1"}
    assert engine.corrected(told | {"Rootless": False}).items() >= told.items()
    assert not limits.unenforced(engine.corrected(told | {"Rootless": True, "CgroupVersion": "2"}))
    runtime = site_of("docker").runtime
    runtime.info = engine.corrected(told | {"Rootless": True})
    assert "name=rootless" in runtime.info["SecurityOptions"]
    assert (runtime.user, runtime.limits.options) == ("0:0", "")


def test_the_current_context_names_the_engine(docker, tmp_path, monkeypatch):
    (link := tmp_path / "desktop.sock").symlink_to(engine.address().removeprefix("unix://"))
    for name, host in (("desktop", f"unix://{link}"), ("far", "ssh://me:secret@far.invalid")):
        (entry := tmp_path / "contexts/meta" / hashlib.sha256(name.encode()).hexdigest()).mkdir(parents=True)
        (entry / "meta.json").write_text(json.dumps({"Name": name, "Endpoints": {"docker": {"Host": host}}}))
    (tmp_path / "config.json").write_text('{"currentContext": "desktop"}')
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    for variable in ("DOCKER_HOST", "DOCKER_CONTEXT"):
        monkeypatch.delenv(variable, raising=False)
    assert engine.address() == f"unix://{link}"
    with engine.client() as api:
        assert api.ping()
    for name, problem in (("far", "can't mount our files"), ("absent", "no Docker context 'absent'")):
        monkeypatch.setenv("DOCKER_CONTEXT", name)
        with pytest.raises(MachineryError, match=problem) as error:
            engine.address()
        assert "secret" not in str(error.value)


def test_a_failing_credential_helper_does_not_stop_a_build(site_of, docker, lab, monkeypatch):
    lab.write("bin/docker-credential-stand-in", "#!/bin/sh\necho the keyring is locked; exit 1\n")
    lab.write("docker/config.json", '{"credsStore": "stand-in"}')
    monkeypatch.setenv("PATH", f"{lab.root}/bin:{lab.env['PATH']}")
    monkeypatch.setenv("DOCKER_CONFIG", str(lab.root / "docker"))
    runtime = site_of("docker", setup=(f": {uuid.uuid4()}",)).runtime
    assert runtime.ready().startswith("sha256:")
    docker.remove_image(runtime.tag, noprune=True)


def test_under_selinux_a_sites_directory_keeps_its_label(site_of, tmp_path):
    runtime = site_of("docker").runtime
    runtime.info = {"SecurityOptions": ["name=selinux"]}
    for directory in (site := tmp_path / "cuda", ours := runtime.cache / "toolkits"):
        directory.mkdir(parents=True)
    modes = [runtime.mode(mount) for mount in (Mount(site), Mount(ours), Mount(tmp_path, writable=True))]
    assert modes == ["ro", "ro,z", "rw,z"]


def test_podman_is_asked_for_gpus_in_its_own_way(docker):
    assert engine.gpus(docker.version())["Capabilities"] == [["gpu"]]
    podman = {"Components": [{"Name": "Podman Engine"}]}
    assert engine.gpus(podman | {"Version": "5.4.0"})["Driver"] == "cdi"
    with pytest.raises(MachineryError, match=r"5\.4 or later"):
        engine.gpus(podman | {"Version": "4.3.1"})


@pytest.mark.parametrize(
    ("programs", "said"),
    [
        ("zypper", "install --no-recommends gcc"),
        ("apk", "add --no-cache build-base"),
        ("cc make", ""),
        ("pacman", None),
    ],
)
def test_a_base_is_provisioned_by_its_package_manager_or_refused(lab, programs, said):
    for name in programs.split():
        lab.write(f"bin/{name}", '#!/bin/sh\necho "$@"\n')
    script = ["/bin/sh", images.CONTAINERS / "provision.sh"]
    done = subprocess.run(script, env={"PATH": str(lab.root / "bin")}, capture_output=True, text=True)
    if said is None:
        assert done.returncode == 1 and "apt, dnf, zypper or apk" in done.stderr
    else:
        assert done.returncode == 0 and said in done.stdout
