"""The release is blamed for what it did, and the machine on evidence, never on a log's words."""

import pytest
from kit import CONFLICT, in_configure, in_make
from seeds import CANDIDATE, COMPARE, ODD, RELEASE, SUITE, gate, push, suite, two_versions, when_odd

FULL = "echo 'cat: write error: No space left on device'; exit 1"
OFFLINE = "echo 'curl: (6) Could not resolve host: example.org'; exit 1"
EXCUSES = pytest.mark.parametrize(
    ("edit", "more"),
    [(suite(f"\n{FULL}"), SUITE), (in_configure(OFFLINE), "")],
    ids=["disk in a check", "download in configure"],
)
SOUND = suite("true")
RULE = "rules: [{class: missing-tool, match: '(?P<subject>widgetgen) \\d+ stopped'}]"


@EXCUSES
def test_a_machines_words_in_the_candidate_alone_are_a_regression(lab, edit, more):
    two_versions(lab, [SOUND], [SOUND, edit], more=more)
    assert gate(lab, "no-go").changes == [("regression", [CANDIDATE])]


@EXCUSES
def test_a_machines_words_on_both_sides_leave_the_candidate_untested(lab, edit, more):
    two_versions(lab, [SOUND, edit], [SOUND, edit], more=more)
    assert set(gate(lab, "incomplete").kinds) == {"not-tested"}


def test_a_disk_that_filled_since_the_baseline_passed_is_not_the_candidates_fault(lab):
    edit = in_make(f"if [ -e {lab.root}/full ]; then {FULL}; fi")
    two_versions(lab, [edit], [edit])
    lab("run", "--clean", "tiny@1.0.0", status=0)
    full = lab.write("full", "")
    lab(*RELEASE, status=3)
    full.unlink()
    lab(*RELEASE, "--rebuild", status=0)


def test_a_night_blames_a_commit_that_needs_a_new_download(lab):
    push(lab)
    lab("nightly", status=0)
    push(lab, in_configure(OFFLINE))
    assert lab("nightly", "--json", status=1).kinds == ["regression"]


@pytest.mark.parametrize(
    ("says", "verdict", "kind"),
    [
        ("widgetgen 4 stopped", "go", "still-failing"),
        ("configure: error: no odd device", "no-go", "failing-differently"),
    ],
)
def test_a_rule_added_between_two_runs_neither_invents_a_change_nor_hides_one(lab, says, verdict, kind):
    two_versions(lab, [when_odd("widgetgen 4 stopped")], [when_odd(says)], more=ODD)
    lab("run", "--clean", "tiny@1.0.0", status=1)
    lab.write("rules.yaml", RULE)
    lab.tiny_matrix("1.0.0", "1.0.1", more=f"{ODD}\nrules: [rules.yaml]")
    lab("run", "--clean", "tiny@1.0.1", status=1)
    assert lab(*COMPARE).kinds == [kind]
    assert gate(lab, verdict).kinds == [kind]


def test_a_rule_added_or_removed_between_two_nights_invents_no_change(lab):
    lab.write("rules.yaml", RULE)
    stops = in_configure("echo 'widgetgen 4 stopped'; exit 1")
    push(lab, stops)
    lab("nightly", status=1)
    for night, more in enumerate(("rules: [rules.yaml]", "")):
        push(lab, stops, ("NEWS", None, str(night)), more=more)
        assert lab("nightly", "--json", status=0).kinds == ["still-failing"]


@pytest.mark.parametrize(
    ("command", "status"),
    [("cat --no-such-option || echo refused", 0), ("cat --no-such-option", 1)],
)
def test_a_check_may_expect_an_option_to_be_refused(lab, command, status):
    lab.tiny_matrix("1.0.0", more=f"checks: {{refusal: {{run: '{command}'}}}}")
    assert lab("run", "--json", status=status).cell["phase"] == "refusal"


def on_a_dependency(lab, settings=""):
    lab.tinympi("1.0.0"), lab.tinympi("1", name="dep")
    lab.matrix(f"""
        mpi: {{tiny: {{recipe: ./tinympi.yaml, versions: {{1.0.0: ./tiny-1.0.0.tar.gz}}, with: {{dep: 1}}}}}}
        dependencies: {{dep: {{recipe: autotools, source: './dep-{{version}}.tar.gz', versions: [1], {settings}}}}}
    """)


@pytest.mark.parametrize(("edits", "status"), [([], 0), ([CONFLICT], 1)])
def test_the_release_of_a_dependency_ends_when_its_baseline_is_stored(lab, edits, status):
    on_a_dependency(lab)
    lab.tinympi("2", *edits, name="dep")
    lab("run", status=0)
    for _ in range(2):
        with lab.start("release", "dep@2", "--against", "dep@1") as process:
            try:
                process.communicate(timeout=120)
            finally:
                process.kill()
        assert process.returncode == status


@pytest.mark.parametrize(("command", "status"), [("test -e libmpi.so.1", 0), ("test -e absent", 1)])
def test_a_dependencys_checks_are_run(lab, command, status):
    on_a_dependency(lab, f"checks: {{own: {{run: {command}}}}}")
    cell = lab("run", "--json", status=status).cells["host/dep-1/nocuda"]
    assert (cell["phase"], list(cell["failed_tests"])) == ("own", ["own"] if status else [])
