"""A verdict uses all the evidence that there is, and says where there is none."""

import shutil

import pytest
from kit import CONFLICT, in_install, in_make
from seeds import CANDIDATE, COMPARE, ODD, RELEASE, SUITE, gate, suite, two_versions, when_odd


def race(lab):
    """The first make loses a race, and every later one wins it."""
    return in_make(f"if mkdir {lab.root}/raced 2>/dev/null; then cc -c generated.c; fi")


def baselines(done):
    return {cell["version"] for cell in done.json["cells"] if cell["side"] == "baseline"}


def test_a_failed_build_counts_until_it_is_rebuilt(lab):
    two_versions(lab, new=[race(lab)])
    assert lab(*RELEASE, status=1).kinds == ["regression"]
    assert gate(lab, "no-go").kinds == ["regression"]
    lab("run", status=1)
    lab(*COMPARE, status=1)
    assert lab(*RELEASE, "--rebuild", status=0).changes == []
    assert gate(lab, "go").changes == []
    lab("run", status=0)


def test_a_failure_that_run_met_counts_in_release(lab):
    two_versions(lab, new=[race(lab)])
    lab("run", status=1), lab("run", status=1)
    assert gate(lab, "no-go").changes == [("regression", [CANDIDATE])]
    lab("run", "--rebuild", "tiny@1.0.1", status=0)
    gate(lab, "go")


def test_a_failed_test_counts_though_it_would_pass_now(lab):
    broken = lab.write("broken", "")
    two_versions(
        lab,
        [suite("echo PASS: io")],
        [suite(f"if [ -e {broken} ]; then echo FAIL: io; else echo PASS: io; fi")],
        more=SUITE,
    )
    lab(*RELEASE, status=1)
    broken.unlink()
    assert gate(lab, "no-go").kinds == ["regression"]
    lab(*RELEASE, "--rebuild", status=0)


def test_a_later_pass_that_is_merged_in_hides_no_failure(lab):
    two_versions(lab, new=[race(lab)])
    lab("run", status=1)
    lab("run", "--results", "later", status=0)
    shutil.copytree(lab.root / "later", lab.results, dirs_exist_ok=True)
    assert lab(*COMPARE, status=1).kinds == ["regression"]
    lab(*RELEASE, status=1)


def test_another_night_does_not_mend_a_failure(lab):
    lab.tinympi("1.0.0", race(lab))
    lab.tiny_matrix("1.0.0")
    lab("nightly", status=1)
    done = lab("nightly", "--json", status=0)
    assert (done.kinds, done.cell["status"]) == (["still-failing"], "failed")
    assert lab("nightly", "--json", "--rebuild", status=0).cell["status"] == "passed"


def test_a_failure_of_other_bytes_or_settings_does_not_count(lab):
    two_versions(lab, new=[CONFLICT])
    lab(*RELEASE, status=1)
    two_versions(lab, new=[when_odd()], more="variants: {default: {configure: [--odd]}}")
    lab(*RELEASE, status=1)
    lab.tiny_matrix("1.0.0", "1.0.1")
    assert gate(lab, "go").changes == []


def test_a_break_that_every_candidate_has_shows_by_default(lab):
    lab.tinympi("1.0.1rc1", when_odd()), lab.tinympi("1.0.1rc2", when_odd()), lab.tinympi("1.0.1")
    lab.tiny_matrix("1.0.0", more=ODD)  # listed, and never built so far
    assert baselines(lab("release", "tiny@1.0.1rc1", "--json", status=1)) == {"1.0.0"}
    second = lab("release", "tiny@1.0.1rc2", "--json", status=1)
    assert baselines(second) == {"1.0.0", "1.0.1rc1"}
    assert ("regression", ["host/tiny-1.0.1rc2/nocuda/odd"]) in second.changes
    assert baselines(lab("release", "tiny@1.0.1", "--json", status=0)) == {"1.0.0", "1.0.1rc2"}


def test_what_only_the_previous_candidate_had_is_missed_by_default(lab):
    lab.tinympi("1.0.1rc1", in_install("cp $(SONAME) $(PREFIX)/lib/libnew.so")), lab.tinympi("1.0.1rc2")
    lab.tiny_matrix("1.0.0")
    lab("release", "tiny@1.0.1rc1", status=0)
    assert lab("release", "tiny@1.0.1rc2", "--json", status=1).kinds == ["feature-lost"]
    lab("release", "tiny@1.0.1rc2", "--against", "1.0.0", status=0)


def test_the_last_release_may_be_known_by_its_results_alone(lab):
    lab.tinympi("1.0.1"), lab.tinympi("1.0.2rc1")
    lab.tiny_matrix("1.0.0", "2.0.0")
    lab("release", "tiny@1.0.1", status=0)
    assert baselines(lab("release", "tiny@1.0.2rc1", "--json", status=0)) == {"1.0.1"}


def test_with_nothing_earlier_a_baseline_must_be_named(lab):
    lab.tiny_matrix("1.0.0", "2.0.0")
    assert "--against" in lab("release", "tiny@1.0.0", status=2).err


@pytest.mark.parametrize(
    ("edits", "statuses", "verdict"), [([], [0, 0], "go"), ([when_odd()], [0, 1], "no-go")]
)
def test_only_merged_shards_of_a_release_can_say_go(lab, edits, statuses, verdict):
    two_versions(lab, new=edits, more=ODD)
    shards = [lab(*RELEASE, "--shard", f"{n}/2", "--results", f"shard{n}") for n in (1, 2)]
    assert sorted(shard.status for shard in shards) == statuses
    assert [shard.json["verdict"] for shard in shards] == [
        "no-go" if shard.status else "incomplete" for shard in shards
    ]
    for n in (1, 2):
        shutil.copytree(lab.root / f"shard{n}", lab.results, dirs_exist_ok=True)
    assert lab(*COMPARE).json["verdict"] == verdict


def test_only_merged_shards_of_a_night_can_say_go(lab):
    lab.tiny_matrix("1.0.0", more=ODD)
    for n in (1, 2):
        shard = lab("nightly", "--json", "--shard", f"{n}/2", "--results", f"shard{n}", status=0)
        assert shard.json["verdict"] != "go"
        shutil.copytree(lab.root / f"shard{n}", lab.results, dirs_exist_ok=True)
    assert lab("nightly", "--no-build", "--json", status=0).json["verdict"] == "go"


def test_not_covered_names_each_cell_that_was_not_examined(lab):
    more = """
        variants: {sound: {}, hopeless: {configure: [--odd]}, excluded: {}, unchosen: {}}
        exclude: [{variant: excluded, reason: not supported}]
    """
    two_versions(lab, [when_odd()], [when_odd()], more=more)
    globs = ("*/sound", "*/hopeless", "*/excluded")
    for command in (RELEASE, COMPARE):
        told = "\n".join(lab(*command[:-1], *globs, "--json", status=0).json["not_covered"])
        named = [name for name in ("sound", "hopeless", "excluded", "unchosen") if name in told]
        assert named == ["hopeless", "excluded", "unchosen"]
