"""A stored pass stands while what it read is unchanged, and no longer."""

import pytest
from seeds import CANDIDATE, COMPARE, RELEASE, gate, lines_in, two_versions


def reused(done):
    return {cell["reused"] for cell in done.json["cells"]}


def test_unchanged_cells_are_reused_by_every_command(lab):
    script, header = lab.write("mine.sh", "true\n"), lab.write("site/site.h", "")
    more = (
        f"checks: {{mine: {{run: sh {script}}}}}\nvariants: {{default: {{env: {{CPATH: {header.parent}}}}}}}"
    )
    two_versions(lab, more=more, platforms="{host: {setup: export SITE=1}}")
    assert reused(lab(*RELEASE, status=0)) == {False}
    lab.write("unrelated.txt", "beside the script")
    assert reused(gate(lab, "go")) == {True}
    assert reused(lab("run", "--json", status=0)) == {True}
    assert reused(lab("nightly", "--json", status=0)) == {True}


@pytest.mark.parametrize(("platform", "status"), [("setup: export CC=false", 1), ("env: {SITE: other}", 0)])
def test_a_redefined_platform_has_no_results(lab, platform, status):
    two_versions(lab, platforms="{site: {runtime: host}}")
    lab(*RELEASE, status=0)
    lab.tiny_matrix("1.0.0", "1.0.1", platforms=f"{{site: {{runtime: host, {platform}}}}}")
    assert set(lab(*COMPARE, status=3).kinds) == {"not-tested"}
    assert reused(lab("run", "--json", status=status)) == {False}


def test_a_baselines_pass_on_the_old_platform_does_not_stand_either(lab):
    two_versions(lab)
    lab("run", "tiny@1.0.0", status=0)
    lab.tiny_matrix("1.0.0", "1.0.1", platforms="{host: {setup: export SITE=other}}")
    lab("run", "tiny@1.0.1", status=0)
    assert lab(*COMPARE, status=3).kinds == ["not-tested"]
    gate(lab, "go")


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("$PREFIX/bin/mpicc -o mine FILE && launch -n 2 ./mine", "int main(void) { return 0; }\n"),
        ('grep -q 0 <"FILE"', "0\n"),
    ],
    ids=["source", "input"],
)
def test_an_edited_file_that_a_check_names_is_tested_again(lab, command, text):
    path = lab.write("mine.c", text)
    two_versions(lab, more=f"checks: {{mine: {{run: '{command.replace('FILE', str(path))}'}}}}")
    lab(*RELEASE, status=0)
    path.write_text(text.replace("0", "1"))
    assert set(lab(*COMPARE, status=3).kinds) == {"not-tested"}
    done = lab("run", "--json", status=1)
    assert [list(cell["failed_tests"]) for cell in done.json["cells"]] == [["mine"], ["mine"]]


def test_a_night_notices_an_edited_file_that_a_check_names(lab):
    path = lab.write("expected.txt", "yes\n")
    lab.tiny_matrix("1.0.0", more=f"checks: {{mine: {{run: grep -q yes {path}}}}}")
    lab("nightly", status=0)
    path.write_text("no\n")
    done = lab("nightly", "--json")
    assert done.status in (1, 3) and done.cell["status"] == "failed"


def test_a_file_that_a_check_only_writes_changes_nothing(lab):
    log = lab.root / "check.log"
    two_versions(lab, more=f"checks: {{mine: {{run: 'echo ran >>{log}'}}}}")
    gate(lab, "go")
    assert reused(lab("run", "--json", status=0)) == {True}
    assert lines_in(log) == 2


@pytest.mark.parametrize(
    ("env", "header"),
    [("CPATH: SITE", "site.h"), ("CPPFLAGS: -ISITE", "sys/site.h")],
)
def test_a_changed_header_of_the_host_is_built_against(lab, env, header):
    path = lab.write(f"site/{header}", "#define LIMIT 8\n")
    edits = [
        ("mpi.c", None, f"#include <{header}>\nint limit = LIMIT;\n"),
        ("Makefile.in", "-shared", "$(CPPFLAGS) -shared"),
    ]
    settings = env.replace("SITE", str(lab.root / "site"))
    two_versions(lab, new=edits, more=f"variants: {{default: {{env: {{{settings}}}}}}}")
    lab(*RELEASE, status=0)
    path.write_text("#define OTHER 8\n")
    assert gate(lab, "no-go").changes == [("regression", [CANDIDATE])]
