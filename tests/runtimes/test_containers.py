"""What a build can't do in a container, and containers that are 32-bit."""

import socket

import pytest
from kit import in_configure, lacking

from ci_mpi.runtimes.base import Exit, Mount
from ci_mpi.runtimes.docker import images

I386 = "i386/debian:12"


@pytest.mark.parametrize("runtime", ["docker", "apptainer"])
def test_a_build_sees_and_writes_only_what_is_its_own(runtime, site_of, tmp_path, monkeypatch):
    (inputs := tmp_path / "inputs").mkdir()
    (private := tmp_path / "private").write_text("ours")
    monkeypatch.setenv("APPTAINER_BIND", str(tmp_path))
    site = site_of(runtime)
    session = site.open({"cuda": Mount(inputs)})
    assert (session.work, session.path("cuda")) == ("/ci-mpi/work", "/ci-mpi/cuda")
    for forbidden in ("touch /ci-mpi/cuda/planted", f"cat {private}"):
        assert not site.run(session, forbidden)[0].ok
    assert not any(inputs.iterdir())
    privileges = site.run(session, "grep -E 'CapEff|NoNewPrivs' /proc/self/status")[1]
    assert privileges.split() == ["CapEff:", "0" * 16, "NoNewPrivs:", "1"]

    site.run(session, "touch /usr/bin/planted /tmp/planted")
    assert site.run(site.open(), "ls /usr/bin/planted || ls /tmp/planted")[0] == Exit(2)

    assert site.run(session, 'getent hosts "$(uname -n)"')[0].ok
    with socket.create_server(("127.0.0.1", 0)) as server:
        ended, output = site.run(session, f"bash -c ': </dev/tcp/127.0.0.1/{server.getsockname()[1]}'")
    assert not ended.ok
    assert "refused" in output


def test_an_i386_platform_builds_32_bit_code_and_says_so(site_of, docker, lab):
    if not images.inspect(docker, I386):
        lacking(f"the image {I386}")
    lab.tinympi("1", in_configure('echo "machine: $(uname -m), $(getconf LONG_BIT) bits"'))
    lab.tiny_matrix("1", platforms=site_of("docker", image=I386, arch="i386").yaml)
    lab("run", "--clean", status=0)
    [record] = lab.records()
    assert record["environment"]["arch"] == "i686"
    assert "machine: i686, 32 bits" in (record["directory"] / "configure.log").read_text()


@pytest.mark.parametrize("runtime", ["docker", "apptainer"])
def test_a_64_bit_image_does_not_pass_for_i386(runtime, site_of, lab):
    lab.tiny_matrix("1", platforms=site_of(runtime, arch="i386").yaml)
    cell = lab("run", "--json", status=3).cell
    assert (cell["status"], cell["failure"]["class"]) == ("error", "image-failure")
