"""Ways in which a gate could be talked into go, or into blaming the wrong thing."""

import shutil

from kit import in_configure, in_install, in_make

RELEASE = ("release", "tiny@1.0.2", "--against", "tiny@1.0.1", "--json")
COMPARE = ("compare", "tiny@1.0.1", "tiny@1.0.2", "--json")
EXTRA_SYMBOL = ("mpi.c", None, "int extra;\n")


def with_check(lab, old, new, more=""):
    for version, script in (("1.0.1", old), ("1.0.2", new)):
        lab.tinympi(version, ("suite.sh", None, script))
    lab.tiny_matrix("1.0.1", "1.0.2", more=f"checks: {{suite: sh $SRC/suite.sh}}\n{more}")


def test_an_earlier_candidate_is_its_stored_bytes_and_not_what_its_file_holds_now(lab):
    lab.tiny_matrix("1.0.0")
    shutil.copy(lab.tinympi("1.0.1", EXTRA_SYMBOL), lab.root / "candidate.tgz")
    lab("run", "tiny@1.0.1=./candidate.tgz", status=0)
    shutil.copy(lab.tinympi("1.0.2"), lab.root / "candidate.tgz")
    gate = ("release", "tiny@1.0.2=./candidate.tgz", "--against", "1.0.1", "--json")
    assert lab(*gate, status=1).kinds == ["abi-break"]
    shutil.rmtree(lab.cache)
    assert lab(*gate, status=3).kinds == ["not-tested"]


def test_a_known_test_hides_no_test_that_stops_compiling_or_running(lab):
    known = "known: [{test: 'suite: old', reason: always has}]"
    old = "echo 'FAIL: old'; echo 'PASS: ring'; exit 1"
    with_check(lab, old, old, known)
    lab(*RELEASE, status=0)
    with_check(lab, old, "echo 'FAIL: old'; echo '#include <absent.h>' >t.c; cc -c t.c", known)
    assert lab(*RELEASE, status=1).json["changes"][0]["failure"]["class"] == "missing-header"
    with_check(lab, old, "echo 'FAIL: old'; exit 1", known)
    assert lab(*RELEASE, status=3).kinds == ["not-tested"]


def test_tests_whose_names_hold_spaces_are_told_apart(lab):
    with_check(
        lab,
        "echo 'FAIL: ring 8 ranks'; echo 'PASS: ring 2 ranks (0.1s)'",
        "echo 'FAIL: ring 8 ranks'; echo 'FAIL: ring 2 ranks'",
    )
    assert [(c["kind"], c["test"]) for c in lab(*RELEASE, status=1).json["changes"]] == [
        ("regression", "suite: ring 2 ranks"),
        ("still-failing", "suite: ring 8 ranks"),
    ]


def test_a_single_test_can_fail_by_the_machines_change(lab):
    script = f"echo 'FAIL: a'; [ -e {lab.root}/broken ] && echo 'FAIL: b' || echo 'PASS: b'"
    with_check(lab, script, script)
    lab("run", "tiny@1.0.1", status=1)
    lab.write("broken", "")
    assert lab(*RELEASE, status=3).kinds == ["environment-changed", "still-failing"]


def test_only_rebuild_sets_a_flaky_result_aside(lab):
    with_check(lab, "true", f"! mkdir {lab.root}/once")
    lab(*RELEASE, status=3), lab("run", status=1), lab(*RELEASE, status=3)
    lab(*RELEASE, "--rebuild", status=0), lab(*RELEASE, status=0)


def test_a_baseline_that_breaks_today_does_not_excuse_an_abi_break(lab):
    lab.tinympi("1.0.1", EXTRA_SYMBOL, in_make(f"test ! -e {lab.root}/broken"))
    lab.tiny_matrix("1.0.1", "1.0.2")
    lab("run", status=0)
    lab.write("broken", "")
    assert "abi-break" in lab(*RELEASE, status=1).kinds


def test_a_stored_candidate_is_rebuilt_before_a_loss_is_blamed_on_it(lab):
    for version in ("1.0.1", "1.0.2"):
        lab.tinympi(
            version, in_install(f"test ! -e {lab.root}/optional || cp $(SONAME) $(PREFIX)/lib/libextra.so")
        )
    lab.tiny_matrix("1.0.1", "1.0.2")
    lab("run", "tiny@1.0.2", status=0)
    lab.write("optional", "")
    assert lab(*RELEASE, status=0).changes == []


def test_compare_goes_by_todays_matrix(lab):
    lab.tinympi("1.0.2", in_configure('[ -z "$BAD" ] || exit 1'))
    variants = "variants: {default: {}, bad: {env: {BAD: 1}}}\n"
    for more, build, status in (
        ("exclude: [{variant: bad}]", True, 0),
        ("", False, 3),
        ("", True, 1),
        ("exclude: [{variant: bad}]", False, 0),
    ):
        lab.tiny_matrix("1.0.1", "1.0.2", more=variants + more)
        if build:
            lab("run")
        lab(*COMPARE, status=status)
    lab.tiny_matrix("1.0.1", "1.0.2", more="variants: {default: {env: {BAD: 1}}}")
    assert "other settings" in lab(*COMPARE, "*/*/nocuda", status=3).json["changes"][0]["summary"]


def test_a_known_hole_hides_no_second_hole(lab):
    lab.tinympi("1", ("mpi.c", None, "void aaa(void), zzz(void);\nvoid f(void) { aaa(); zzz(); }\n"))
    lab.tiny_matrix("1", more="known: [{class: unresolved-symbol, subject: aaa, reason: optional}]")
    lab("run", status=1)


def test_two_unexplained_failures_of_one_target_differ(lab):
    lab.tinympi("1.0.1", in_make("@echo the widget is upside down; false"))
    lab.tinympi("1.0.2", in_make("@echo the gadget has melted; false"))
    lab.tiny_matrix("1.0.1", "1.0.2")
    assert lab(*RELEASE, status=1).kinds == ["failing-differently"]


def test_a_symbols_version_is_part_of_the_abi(lab):
    for version, node in (("1.0.1", "V_1"), ("1.0.2", "V_2")):
        script = ("Makefile.in", "$(LIBS)", "-Wl,--version-script=$(SRC)/map")
        lab.tinympi(version, ("map", None, f"{node} {{ global: *; }};"), script)
    lab.tiny_matrix("1.0.0", "1.0.1", "1.0.2")
    assert "symbol MPI_Init@V_1 of libmpi.so" in lab(*RELEASE, status=1).json["changes"][0]["details"]
    lab("release", "tiny@1.0.1", "--against", "1.0.0", status=0)


def test_a_warning_is_no_component_and_a_lost_component_is_named(lab):
    listing = 'components: cat "$SRC/components"; echo "[node:$$] warning" >&2\n'
    lab.write("tinympi.yaml", (lab.root / "tinympi.yaml").read_text() + listing)
    lab.tinympi("1.0.1", ("components", None, "btl:tcp\nmemory:patcher\n"))
    lab.tinympi("1.0.2", ("components", None, "btl:tcp\n"))
    lab.tiny_matrix("1.0.1", "1.0.2")
    assert lab(*RELEASE, status=1).json["changes"][0]["details"] == ["component memory:patcher"]
    # A hole in the same build hides neither the loss, nor makes its untried bindings look lost.
    lab.tinympi(
        "1.0.2",
        ("components", None, "btl:tcp\n"),
        ("mpi.c", None, "int f(void); static int (*volatile g)(void) = f;\n"),
    )
    regression, loss = lab(*RELEASE, status=1).json["changes"]
    assert (regression["kind"], loss["details"]) == ("regression", ["component memory:patcher"])


def test_a_checks_own_script_is_in_the_key(lab):
    script = lab.write("check.sh", "#!/bin/sh\ntrue\n")
    lab.tiny_matrix("1", more=f"checks: {{mine: {script}}}")
    lab("run", status=0)
    lab.write("check.sh", "#!/bin/sh\nfalse\n")
    lab("run", status=1)


def test_a_damaged_cache_is_made_again(lab):
    lab.tiny_matrix("1")
    lab("fetch", status=0)
    [archive] = lab.cache.glob("sources/*.tar")
    archive.write_bytes(archive.read_bytes().replace(b"fcntl.h", b"fcntl.x"))
    lab("run", status=0)
