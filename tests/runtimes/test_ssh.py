"""A target with dash, BSD make and csh, and what can go wrong on the way there."""

import io
import os
import shutil
import signal
import subprocess
import tarfile
import time
from contextlib import contextmanager
from threading import Thread
from types import SimpleNamespace

import pytest
from kit import in_configure, in_make, lacking, until

from ci_mpi.errors import MachineryError
from ci_mpi.runtimes import base
from ci_mpi.runtimes.base import Exit
from ci_mpi.runtimes.ssh import remote_script, transfer

THERE = "{there: {ssh: target}}"


@contextmanager
def held_in_make(lab, before=":", after=":"):
    """A run whose make goes on only once the file `go` exists."""
    root = lab.root
    wait = f"touch {root}/began; until [ -f {root}/go ]; do sleep 0.1; done"
    lab.tinympi("1", in_make(f"@{before}; {wait}; {after}; touch {root}/ended"))
    lab.tiny_matrix("1", platforms=THERE)
    with lab.start("run", "--json") as run:
        try:
            until((root / "began").exists, 120)
            yield run
        finally:
            run.kill()


def outcome(run, lab):
    run.communicate(timeout=120)
    [record] = lab.records()
    return run.returncode, record["status"], record["failure"] and record["failure"]["class"]


def test_a_build_survives_its_connection_being_cut(sshd, lab):
    with held_in_make(lab, "seq 3000", "seq 3001 6000") as run:
        until(lambda: any("2900" in log.read_text() for log in lab.cache.rglob("make.log")))
        sshd.stop()
        (lab.root / "go").touch()
        until((lab.root / "ended").exists)
        sshd.start()
        assert outcome(run, lab) == (0, "passed", None)
    [record] = lab.records()
    lines = (record["directory"] / "make.log").read_text().splitlines()
    assert [line for line in lines if line.isdigit()] == [str(n) for n in range(1, 6001)]
    assert "GNU" not in record["environment"]["make"]
    until(sshd.is_clean)


def test_a_script_that_ended_in_time_is_no_timeout_though_we_hear_late(sshd, site_of, tmp_path, monkeypatch):
    site = site_of("ssh")
    session = site.open()

    def outage():
        until((tmp_path / "began").exists)
        sshd.stop()
        (tmp_path / "go").touch()
        until((tmp_path / "ended").exists)
        for module in (base, remote_script):
            monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 200))
        sshd.start()

    (thread := Thread(target=outage)).start()
    script = f"cd {tmp_path}; touch began; until [ -f go ]; do sleep 0.1; done; echo done; : >ended"
    try:
        assert site.run(session, script, timeout=100) == (Exit(0), "done\n")
    finally:
        thread.join()


def test_a_host_that_stays_away_is_an_error_and_clears_up_by_itself(sshd, lab):
    lab.env["CI_MPI_SSH_PATIENCE"] = "1"
    with held_in_make(lab) as run:
        sshd.stop()
        assert outcome(run, lab) == (3, "error", "engine-failure")
    until(sshd.is_clean)


def test_a_build_that_is_lost_on_the_target_is_an_error(sshd, lab):
    with held_in_make(lab) as run:
        sshd.stop()  # and all else, as in a reboot
        while processes := sshd.processes():
            subprocess.run(["kill", "-KILL", *(str(p.pid) for p in processes)], capture_output=True)
        sshd.start()
        assert outcome(run, lab) == (3, "error", "engine-failure")
    until(sshd.is_clean)


def test_an_unreachable_host_and_an_unknown_host_key_are_errors(sshd, lab):
    known = (sshd.root / "known_hosts").read_text()
    lab.tiny_matrix("1", platforms="{there: {ssh: stranger}}")
    assert "Host key verification failed" in lab("run", "--json", status=3).cell["failure"]["text"]
    assert (sshd.root / "known_hosts").read_text() == known
    sshd.stop()
    lab.tiny_matrix("1", platforms=THERE)
    assert "cannot reach target" in lab("run", "--json", status=3).cell["failure"]["text"]


def test_ctrl_c_leaves_nothing(sshd, lab):
    with held_in_make(lab) as run:
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
    until(sshd.is_clean)
    assert not lab.records()


def test_the_next_run_clears_what_a_killed_one_left_and_spares_a_live_one(sshd, lab):
    with held_in_make(lab) as run:
        lab.tiny_matrix("2", platforms=THERE)
        [directory] = sshd.scratch.iterdir()
        lab("fetch", status=0)
        assert directory.exists()
        run.kill()
    lab("fetch", status=0)
    until(sshd.is_clean)


def test_a_target_with_no_proc_is_searched_with_ps(sshd, site_of, sleepers):
    (sshd.tools / "tr").unlink()  # which the search of /proc needs
    for name in ("ps", "setsid"):
        (sshd.tools / name).symlink_to(shutil.which(name))
    site = site_of("ssh")
    session = site.open()
    site.run(session, f"setsid {sleepers.command} &")
    until(sleepers.alive)
    session.close()
    until(lambda: not sleepers.alive())


def test_a_full_disk_on_the_target_is_the_machines_fault(sshd, site_of):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "small", sshd.scratch]).returncode:
        lacking("the right to mount a small file system")
    try:
        site = site_of("ssh")
        for script in ("yes >big 2>&-", "yes >big 2>&-; seq 100000"):
            session = site.open()
            with pytest.raises(MachineryError) as caught:
                site.run(session, script)
            assert caught.value.cause == "disk-full"
            session.close()
            until(sshd.is_clean)
    finally:
        subprocess.run(["umount", "--lazy", sshd.scratch], check=True)


def test_a_host_runs_no_more_cells_at_once_than_its_jobs(sshd, lab):
    alone = f"mkdir {lab.root}/busy || exit 1; sleep 1; rm -r {lab.root}/busy"
    for version in "12":
        lab.tinympi(version, in_configure(alone))
    lab.tiny_matrix("1", "2", platforms="{there: {ssh: target, jobs: 1}}")
    lab("run", status=0)


def test_a_dependency_is_used_at_the_path_where_it_was_built(sshd, lab):
    lab.tinympi("1", name="below")
    lab.tinympi("1", in_configure('grep -F "$BELOW/include" "$BELOW/bin/mpicc" || exit 1'))
    more = """
        dependencies: {below: {recipe: autotools, versions: {1: ./below-1.tar.gz}}}
        with: {below: 1}
        variants: {default: {env: {BELOW: "{below}"}}}
    """
    lab.tiny_matrix("1", platforms=THERE, more=more)
    lab("run", status=0)
    until(sshd.is_clean)


def test_a_shell_opens_in_the_failed_tree_and_leaves_nothing(sshd, lab):
    lab.tinympi("1", in_make(f"cat {lab.root}/mended"))
    lab.tiny_matrix("1", platforms=THERE)
    lab("run", status=1)
    until(sshd.is_clean)
    typed = f'again || touch {lab.root}/mended; again && echo "<$LOGIN_SECRET> $PWD"; exit 5\n'
    assert f"<> {sshd.scratch}/" in lab("shell", "there/*", input=typed, status=5).out
    assert (lab.root / "mended").exists()
    until(sshd.is_clean)


def test_only_files_that_changed_come_again(site_of):
    site = site_of("ssh")
    session = site.open()
    site.run(session, "echo 1 >a.trs; echo 1 >b.trs")
    session.download("*.trs")
    for file in session.workspace.local.iterdir():
        file.unlink()
    site.run(session, "echo 1 >b.trs")
    session.download("*.trs")
    assert os.listdir(session.workspace.local) == ["b.trs"]


def archive_of(*members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, kind, target in members:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, str(target)
            archive.addfile(member, io.BytesIO())
    return packed


def test_what_comes_back_stays_inside_the_workspace(tmp_path):
    (work := tmp_path / "work").mkdir()
    (outside := tmp_path / "outside").mkdir()
    (outside / "file").write_text("ours")
    link, plain = ("link", tarfile.SYMTYPE, outside), tarfile.REGTYPE
    transfer.unpack(archive_of(link, ("link/file", plain, ""), ("fifo", tarfile.FIFOTYPE, "")), work)
    transfer.unpack(archive_of(("own", tarfile.SYMTYPE, outside / "file"), ("own", plain, "")), work)
    assert sorted(path.name for path in work.rglob("*") if not path.is_symlink()) == ["file", "link", "own"]
    for members in (
        [("../outside/file", plain, "")],
        [(str(outside / "file"), plain, "")],
        [("hard", tarfile.LNKTYPE, "../outside/file")],
        [link, ("hard", tarfile.LNKTYPE, "link/file")],
    ):
        with pytest.raises(MachineryError, match="refused"):
            transfer.unpack(archive_of(*members), work)
    assert [(path.read_text(), path.stat().st_nlink) for path in outside.iterdir()] == [("ours", 1)]
