"""`ci-mpi bisect` on git histories of the tiny MPI."""

import shlex
import shutil
import signal
import subprocess

import pytest
from kit import CONFLICT, NO_HEADER, PROJECTS, in_configure, in_install, in_make

CELL = "host/tiny-dev/nocuda"
WRONG_SUM = ("mpi.c", "sum[i] += part[i]", "sum[i] -= part[i]")


def undo(edit):
    return edit[0], edit[2], edit[1]


class History:
    def __init__(self, path, project=PROJECTS / "tinympi"):
        self.path, self.count = path, 0
        shutil.copytree(project, path)
        self.git("init", "-q", "-b", "main")
        self.first = self.commit()

    def git(self, *words):
        settings = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "protocol.file.allow=always"]
        return subprocess.check_output(["git", *settings, *words], cwd=self.path, text=True).strip()

    def commit(self, *edits):
        self.count += 1
        for name, old, new in edits:
            text = (self.path / name).read_text() if (self.path / name).exists() else ""
            assert old is None or old in text
            (self.path / name).write_text(text + new if old is None else text.replace(old, new))
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", f"change {self.count}")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repo(lab):
    matrix(lab)
    return History(lab.root / "repo")


def matrix(lab, versions="dev: {source: ./repo}", more=""):
    entry = f"{{recipe: ./tinympi.yaml, {more} versions: {{{versions}}}}}"
    lab.matrix(f"platforms: {{host: {{}}}}\nmpi:\n  tiny: {entry}\n")


def bisect(lab, good, *more, bad="HEAD", status=0):
    return lab("bisect", CELL, "--good", good, "--bad", bad, "--json", "-j2", *more, status=status)


def test_a_build_failure_is_told_from_another_and_nothing_of_the_users_is_touched(lab, repo):
    repo.git("tag", "-a", "v1.0", "-m", "annotated")
    repo.commit()
    repo.commit(NO_HEADER)
    repo.commit(undo(NO_HEADER))
    culprit = repo.commit(CONFLICT)
    repo.commit()
    (repo.path / "mpi.h").write_text("unfinished work")
    state = {path: path.lstat().st_ctime_ns for path in repo.path.rglob("*")}
    lab.env["GIT_DIR"] = str(repo.path / ".git")  # as in a hook
    found = bisect(lab, "1.0").json
    assert (found["first_bad"], found["confirmed"]) == (culprit, True)
    assert not any(trial["clean"] for trial in found["trials"])
    assert "skip" in [trial["mark"] for trial in found["trials"]]
    assert {trial["phases"][-1] for trial in found["trials"]} == {"make"}
    assert [(trial["mark"], trial["clean"]) for trial in found["confirmations"]] == [
        ("good", True),
        ("bad", True),
    ]
    assert state == {path: path.lstat().st_ctime_ns for path in repo.path.rglob("*")}
    assert not lab.results.exists()


def test_commits_that_hide_the_culprit_give_a_range(lab, repo):
    hidden = repo.commit(NO_HEADER, WRONG_SUM)
    shown = repo.commit(undo(NO_HEADER))
    found = bisect(lab, repo.first, status=3).json
    assert (found["first_bad"], found["suspects"]) == (None, [hidden, shown])


def test_steps_reuse_autogen_and_clean_builds_overrule_a_makefile_that_misleads_them(lab, repo):
    repo.git("mv", "configure", "template")
    lab.write(repo.path / "autogen.sh", "#!/bin/sh\ncp template configure\n")
    good = repo.commit(("Makefile.in", "\nall:", "\n$(SONAME):"))  # it is never made again
    repo.commit(("NEWS", None, "more"))
    culprit = repo.commit(WRONG_SUM)
    found = bisect(lab, good).json
    [step] = found["trials"]
    assert (step["mark"], step["phases"][:2]) == ("bad", ["prepare", "make"])
    assert all("autogen" in trial["phases"] for trial in found["confirmations"])
    assert (found["first_bad"], found["confirmed"]) == (culprit, True)


def test_each_of_several_regressions_has_its_own_commit_across_a_merge(lab, repo):
    good = repo.commit(
        ("mpi.c", None, "int MPI_Old(void) { return 0; }\n"), in_install("touch $(PREFIX)/bin/tool")
    )
    repo.git("checkout", "-qb", "side")
    symbol = repo.commit(("mpi.c", "int MPI_Old", "static int MPI_Old"))
    repo.git("checkout", "-q", "main")
    tool = repo.commit(undo(in_install("touch $(PREFIX)/bin/tool")))
    repo.git("merge", "-q", "--no-edit", "side")
    found = bisect(lab, good, "-j4").json
    assert (found["first_bad"], found["regression"]["kind"]) == (tool, "feature-lost")
    assert not any("smoke" in trial["phases"] for trial in found["trials"])
    assert bisect(lab, good, "--regression", "MPI_Old").json["first_bad"] == symbol
    assert "MPI_Old" in bisect(lab, good, "--regression", "absent", status=2).err


def test_a_flaky_test_in_a_submodule_is_repeated_and_others_are_not_run(lab, repo):
    suite = History(lab.root / "suite")
    count = lab.root / "count"
    suite.commit(("run", None, f'echo >>{count}; [ -n "$ONLY" ] || echo "PASS: other"\necho "PASS: one"\n'))
    repo.git("submodule", "add", "-q", str(suite.path), "suite")
    good = repo.commit()
    repo.commit()
    every_third = (
        'if [ $(($(wc -l <"$TMPDIR/n") % 3)) = $first ]; then echo "FAIL: one"; else echo "PASS: one"; fi'
    )
    suite.commit(("run", 'echo "PASS: one"', f'echo >>"$TMPDIR/n"; first=2; {every_third}'))
    repo.git("submodule", "update", "-q", "--remote")
    culprit = repo.commit()
    repo.commit()
    matrix(lab, more="checks: [{own: 'sh $SRC/suite/run'}, {else: 'true'}],")
    found = bisect(lab, good).json
    assert (found["first_bad"], found["regression"]["name"]) == (culprit, "own: one")
    assert not any("else" in trial["phases"] for trial in found["trials"])
    assert len(count.read_text()) > 40 * 4


def test_a_slowdown_is_followed_by_timing_each_commit_beside_the_good_end(lab, repo):
    good = repo.commit(("numbers", None, "SPEED: solve: 2 s\n"))
    culprit = repo.commit(("numbers", "2 s", "9 s"))
    repo.commit(("NEWS", None, "more"))
    lab.write("app.yaml", "make: 'true'\ninstall: mkdir -p $PREFIX/bin\n")
    entry = "{recipe: ./app.yaml, checks: {mine: cat $SRC/numbers}, versions: {dev: {source: ./repo}}}"
    lab.matrix(f"speed: {{}}\nmpi: {{tiny: {entry}}}")
    found = bisect(lab, good).json
    assert (found["first_bad"], found["regression"]["kind"], found["confirmed"]) == (culprit, "slower", True)


def test_ends_that_give_nothing_to_follow_are_refused(lab, repo):
    repo.commit()
    assert "nothing to bisect" in bisect(lab, repo.first, status=2).err
    assert "comes before" in bisect(lab, "HEAD", bad=repo.first, status=2).err
    assert "no branch, tag or commit 9.9 or v9.9" in bisect(lab, "9.9", status=2).err
    assert "not a git repository" in bisect(lab, "HEAD~", "--repo", "absent", status=2).err


def test_a_fix_that_only_the_good_branch_has_is_pointed_out(lab, repo):
    base = repo.commit(in_configure("exit 1"))
    fixed = repo.commit(undo(in_configure("exit 1")))
    repo.git("checkout", "-q", base)
    repo.commit(("NEWS", None, "more"))
    assert f"{base[:10]} has the regression already" in bisect(lab, fixed, status=2).err


def test_it_resumes_after_a_kill(lab, repo):
    good = repo.commit(in_make(f"echo >>{lab.root}/builds"))
    repo.commit()
    culprit = repo.commit(CONFLICT)
    repo.commit()
    with lab.start("bisect", CELL, "--good", good, "--bad", "main", "-j2") as process:
        next(line for line in process.stderr if "commits are left" in line)
        process.send_signal(signal.SIGKILL)
    done = bisect(lab, good)
    assert done.json["first_bad"] == culprit
    assert "+good." not in done.err and "nocuda: make" in done.err


def test_a_report_gives_the_line_to_type_and_a_night_names_the_commit(lab, repo):
    matrix(lab, "", f"nightly: {{main: {{git: 'file://{repo.path}', autogen: false}}}},")
    lab("nightly", status=0)
    culprit = repo.commit(CONFLICT)
    repo.commit(("NEWS", None, "more"))
    shutil.copytree(lab.results, lab.root / "other")
    told = lab("nightly", "--results", "other", status=1).out
    [line] = [line[line.index("ci-mpi bisect") :] for line in told.splitlines() if "ci-mpi bisect" in line]
    assert culprit in lab(*shlex.split(line)[1:], status=0).out
    night = lab("nightly", "--bisect", "--json", status=1)
    assert [change["first_bad"] for change in night.json["changes"]] == [culprit]
    assert f"{culprit[:12]} change 2" in night.err
