"""Flakiness is a rate. These launchers crash on a schedule; benchmarks/flakes.py has random ones."""

from kit import in_configure
from seeds import CANDIDATE, COMPARE, RELEASE, SUITE, gate, in_launcher, lines_in, push, suite, two_versions

CRASH = "echo 'Segmentation fault'; exit 139"


def crashing(counter, launches="*0|*3|*7"):
    """Crashes in the launches whose number matches: by default, three in ten."""
    return in_launcher(f"echo >>{counter}; case $(grep -c '' {counter}) in {launches}) {CRASH} ;; esac")


def test_the_c_smoke_test_is_launched_twelve_times(lab):
    launches = lab.root / "launches"
    lab.tinympi("1.0.0", in_launcher(f"case $1 in */smoke-c) echo >>{launches} ;; esac"))
    lab.tiny_matrix("1.0.0")
    assert not lab("run", "--json", status=0).cell["flaky"]
    assert lines_in(launches) == 12


def test_a_flake_in_the_candidate_alone_is_a_regression(lab):
    two_versions(lab, new=[crashing(lab.root / "new", "*8|*9|*0")])
    done = gate(lab, "no-go")
    assert done.changes == [("regression", [CANDIDATE])] and done.cells[CANDIDATE]["flaky"]
    lab(*RELEASE, status=1), lab("run", status=1)


def test_a_flake_on_both_sides_is_not_the_candidates_fault(lab):
    two_versions(lab, [crashing(lab.root / "old", "*8|*9|*0")], [crashing(lab.root / "new", "*1|*2|*3")])
    for command in (RELEASE, COMPARE):
        done = lab(*command)
        assert done.status in (0, 3) and done.kinds in (["still-failing"], ["not-tested"])


def test_a_baseline_that_was_lucky_is_launched_again_before_the_candidate_is_blamed(lab):
    two_versions(lab, [crashing(lab.root / "old", "[2-9][037]|1[37]|??[037]")], [crashing(lab.root / "new")])
    lab("run", "--clean", "tiny@1.0.0", status=0)
    assert lab(*RELEASE).status in (0, 3)
    assert lab(*COMPARE).status in (0, 3)


def test_a_launcher_that_always_crashes_is_worse_than_a_flaky_one(lab):
    two_versions(lab, [crashing(lab.root / "old")], [in_launcher(CRASH)])
    assert gate(lab, "no-go").kinds in (["regression"], ["failing-differently"])


def test_one_crash_that_never_recurs_is_neither_blamed_nor_forgotten(lab):
    two_versions(lab, new=[crashing(lab.root / "new", "4")])
    for _ in range(2):
        assert gate(lab, "incomplete").changes == [("not-tested", [CANDIDATE])]
    lab(*RELEASE, "--rebuild", status=0)


def test_a_night_finds_a_new_flake(lab):
    push(lab)
    lab("nightly", status=0)
    push(lab, crashing(lab.root / "new"))
    assert lab("nightly", "--json", status=1).kinds == ["regression"]


def test_a_night_does_not_blame_a_commit_for_an_old_flake(lab):
    push(lab, crashing(lab.root / "launches"))
    lab("nightly")
    push(lab, crashing(lab.root / "launches"), in_configure(": tidied"))
    assert lab("nightly").status in (0, 3)


def test_a_rerun_is_told_which_tests_failed(lab):
    commands = f"""
        echo "$ONLY" | tr '\\n' , >>{lab.root}/asked; echo >>{lab.root}/asked
        echo "${{ONLY:-ring
io
one sided}}" | while read -r name; do
            if [ "$name" = ring ]; then echo "PASS: $name"; else echo "FAIL: $name"; fi
        done
    """
    lab.tinympi("1.0.0", suite(commands))
    lab.tiny_matrix("1.0.0", more=SUITE)
    cell = lab("run", "--json", status=1).cell
    first, *reruns = [set(line.split(",")) - {""} for line in (lab.root / "asked").read_text().splitlines()]
    assert first == set() and reruns and all(names == {"io", "one sided"} for names in reruns)
    flaky = {name: test["flaky"] for name, test in cell["failed_tests"].items()}
    assert flaky == {"suite: io": False, "suite: one sided": False}


def test_make_check_reruns_only_the_tests_that_failed(lab):
    passes, failures = lab.root / "passes", lab.root / "failures"
    lab.libtool(
        "1", ("first.test", None, f"echo >>{passes}\n"), ("second.test", None, f"echo >>{failures}; exit 1\n")
    )
    lab.matrix("checks: [check]\nmpi: {mylib: {recipe: autotools, versions: {1: ./mylib-1.tar.gz}}}")
    assert list(lab("run", "--clean", "--json", status=1).cell["failed_tests"]) == ["check: second"]
    assert lines_in(passes) == 1 and lines_in(failures) > 1
