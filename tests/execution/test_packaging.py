"""Packagers' checks: each passes on a sound project, and fails on one that has its fault."""

from kit import in_configure, need

# The tiny MPI as a packager would like it.
MAKEFILE = """SONAME = libmpi.so.1
TO = $(DESTDIR)$(PREFIX)
all:
	$(CC) -c -fPIC $(SRC)/mpi.c && ar rc libmpi.a mpi.o
	$(CC) -shared -Wl,-soname,$(SONAME) -o $(SONAME) mpi.o
install: directories
	$(MAKE) headers
	cp $(if $(STATIC),libmpi.a,$(SONAME)) $(TO)/lib
	$(if $(STATIC),:,ln -s $(SONAME) $(TO)/lib/libmpi.so)
	cp $(SRC)/mpiexec $(TO)/bin && cp $(SRC)/wrapper $(TO)/bin/mpicc && chmod +x $(TO)/bin/mpicc
directories:
	mkdir -p $(TO)/bin $(TO)/lib $(TO)/include
headers:
	cp $(SRC)/mpi.h $(TO)/include
uninstall:
	rm -f $(TO)/bin/* $(TO)/include/* $(TO)/lib/libmpi.*
dist:
	mkdir tiny && cd $(SRC) && cp -p Makefile.in configure wrapper mpiexec mpi.c mpi.h $(CURDIR)/tiny
	tar czf tiny.tar.gz tiny
"""
WRAPPER = """#!/bin/sh
top=$(dirname "$(dirname "$0")")
[ "$1" != -show ] || { echo "cc -I$top/include -L$top/lib -lmpi"; exit; }
case $1 in -show*|--show*|-compile*|-link*|--cray*) exit 1 ;; esac
exec cc -I"$top/include" "$@" -L"$top/lib" -lmpi
"""
CHECKS = ("destdir", "parallel-install", "in-tree", "relocate", "static", "find-mpi", "dist", "uninstall")


def run(lab, *edits, checks=CHECKS, more="", status):
    need("cmake")
    lab.tinympi(
        "1",
        ("wrapper", None, WRAPPER),
        ("Makefile.sound", None, MAKEFILE),
        ("configure", '/Makefile.in"', '/Makefile.sound"'),
        ("Makefile.sound", "Makefile.in", "Makefile.sound"),
        in_configure('case "$*" in *--enable-static*) LIBS="\nSTATIC = yes" ;; esac'),
        *edits,
    )
    lab.tiny_matrix("1", more=f"checks: {{{': , '.join(checks)}: }}\n{more}")
    lab("run", "--clean", status=status)
    return lab.records()[-1]


def assert_the_install_is_kept(lab):
    lab.tiny_matrix("1", more="checks: {later: 'test -f mpi.o -a -f $PREFIX/include/mpi.h -a -f $SRC/mpi.c'}")
    lab("run", "--clean", status=0)
    assert lab.records()[-1]["kept_install"]


def faults(record):
    return {
        (test["suite"], test.get("name", ""), test["failure"]["class"]) for test in record["failed_tests"]
    }


def test_a_sound_project_passes_them_all(lab):
    suites = run(lab, status=0)["suites"]
    assert all(suites[name]["passed"] and not suites[name]["skipped"] for name in CHECKS)
    assert_the_install_is_kept(lab)


def test_each_finds_its_fault_and_leaves_the_install_as_it_was(lab):
    make = "Makefile.sound"
    record = run(
        lab,
        (
            make,
            "mpi.h $(TO)/include",
            "mpi.h $(PREFIX)/include || { mkdir -p $(PREFIX)/include; $(MAKE) headers; }",
        ),
        (make, "install: directories", "install: directories late"),
        (make, "directories:\n", "late:\n\t-echo >$(TO)/lib/late\ndirectories:\n\tsleep 1\n"),
        (make, "all:\n", "all:\n\tcp $(SRC)/mpi.c .\n"),
        (make, "$(TO)/bin/* ", "$(TO)/bin/mpicc $(TO)/lib/late "),
        (make, "mpi.c mpi.h $(CURDIR)", "mpi.c $(CURDIR)"),
        (make, "$(if $(STATIC),libmpi.a,$(SONAME))", "$(SONAME)"),
        (
            make,
            "$(if $(STATIC),:,ln -s $(SONAME) $(TO)/lib/libmpi.so)",
            "ln -s $(SONAME) $(TO)/lib/libmpi.so",
        ),
        (make, "cp $(SRC)/wrapper ", "sed 's|^top=.*|top=$(PREFIX)|; /= -show /d' $(SRC)/wrapper >"),
        ("wrapper", "case $1 in", "case $* in *CMake*|*cmTC*) exit 1 ;; esac\ncase $1 in"),
        status=1,
    )
    found = faults(record)
    assert {fault for fault in found if fault[0] != "in-tree"} == {
        ("destdir", "a file in include was written outside DESTDIR", "ignores-destdir"),
        ("parallel-install", "a file in lib is missing", "install-race"),
        ("relocate", "wrapper", "not-relocatable"),
        ("static", "use: static library", "missing-install"),
        ("static", "use: static link", "missing-install"),
        ("find-mpi", "find_package", "not-found-by-cmake"),
        ("dist", "", "missing-header"),
        ("uninstall", "a file in bin is left", "uninstall-leftover"),
    }
    assert [test["phase"] for test in record["failed_tests"] if test["suite"] == "in-tree"] == [
        "in-tree-make"
    ]
    assert_the_install_is_kept(lab)


def test_a_staged_file_must_not_hold_the_stage(lab):
    edit = ("Makefile.sound", "ln -s $(SONAME)", "ln -s $(TO)/lib/$(SONAME)")
    record = run(lab, edit, checks=["destdir"], status=1)
    assert faults(record) == {("destdir", "a file in lib holds DESTDIR's path", "ignores-destdir")}


def test_a_check_that_is_killed_gives_the_trees_back(lab):
    lab.tinympi("1", ("Makefile.in", None, "uninstall:\n\tyes\n"))
    lab.tiny_matrix(
        "1", more="checks: {uninstall: , later: 'test -f $PREFIX/include/mpi.h -a ! -e $WORK/aside/src'}"
    )
    lab("run", "--clean", status=1)
    assert faults(lab.records()[-1]) == {("uninstall", "", "endless-output")}
