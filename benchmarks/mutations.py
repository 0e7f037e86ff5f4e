"""Seed one-line defects into real MPIs, and count how many the default gate catches.

    python benchmarks/mutations.py DIR build MPICH_TARBALL OPENMPI_TARBALL
    python benchmarks/mutations.py DIR cover
    python benchmarks/mutations.py DIR score --seed N [--count 60]
    python benchmarks/mutations.py DIR time

`cover` runs MPICH's quick set on each MPI and notes the lines that it executes. `score` draws among those
lines of the MPI-level code, evenly and from each MPI in turn, without regard to what the gate executes. It
relinks one defect at a time and runs `ci-mpi run`. Where that passes, it runs the suite's tests that execute
the line. All of it resumes.
"""

import argparse
import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ci_mpi import sh
from ci_mpi.recipes.plan import plan
from ci_mpi.suites import tap
from ci_mpi.workflows.project import Project

CONFIGURE = {
    # Sockets, because ranks that busy-poll are slow when they outnumber the cores.
    "mpich": "--with-device=ch3:sock --disable-fortran --disable-cxx --enable-fast=none --without-hwloc "
    "--with-file-system=ufs --with-datatype-engine=dataloop",
    "openmpi": "CFLAGS=-O0 --disable-mpi-fortran --disable-oshmem --disable-io-romio "
    "--enable-mca-no-build=op-avx",
}
MPI_LEVEL = {"mpich": ("src/mpi",), "openmpi": ("ompi", "opal/datatype")}
# It counts executed lines, and notes how each library is linked.
COMPILER = """#!/bin/sh
case " $* " in
  *" -c "*)
    case $PWD/ in
      */mpich-*[0-9]/ | */romio/* | */ompi/* | */opal/datatype/) exec gcc --coverage "$@" ;;
    esac ;;
  *" -shared "*) printf '%s\\n' "$@" >shared.link; exec gcc "$@" -lgcov ;;
  *) exec gcc "$@" -lgcov ;;
esac
exec gcc "$@"
"""
# One failed attempt decides a verdict, so the rest of the run can be spared.
FIRST_FAILURE = """
import json, os, sys
from ci_mpi.cli.main import main
from ci_mpi.execution.testing import Tester
def add(self, results, add=Tester._add, expected=json.loads(sys.argv[1])):
    for test in (results := list(results)):
        if test.status == "failed" and not test.known and test.id not in expected:
            print(f"{test.id} ({test.failure.cause})", flush=True)
            os._exit(9)
    add(self, results)
Tester._add = add
sys.exit(main(sys.argv[2:]))
"""
GROUP = 6  # tests that share one set of counters
SWAPS = [
    (" < ", " <= "),
    (" > ", " >= "),
    (" == ", " != "),
    (" && ", " || "),
    (" + ", " - "),
    (" += ", " -= "),
]
EDITS = [
    *SWAPS,
    *((b, a) for a, b in SWAPS),
    (" * ", " + "),
    (" / ", " * "),
    (" = 0;", " = 1;"),
    (" = 1;", " = 0;"),
]
STATEMENT = re.compile(r"\s+(?!return|goto|else)[\w*>.\[\]-]+( [-+|&]?= [^;]*|\([^;]*\)|\+\+|--);\s*")
# Comments, tracing and assertions aren't behaviour. An inverted check of an error code would be too easy.
LEFT_ALONE = re.compile(
    r'^\s*(#|/?\*|//)|"|(?i:assert|dbg|debug|verbose|memchecker)|FUNC_E|_ERR_|_SUCCESS|SPC_|PVAR'
)


def shell(script: str, directory: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(script, shell=True, cwd=directory, capture_output=True, text=True, errors="replace")


def must(script: str, directory: Path) -> str:
    if (done := shell(script, directory)).returncode:
        sys.exit(f"{script[-300:]} failed in {directory}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def defects(line: str) -> list[str]:
    if LEFT_ALONE.search(line):
        return []
    code = re.split(r"/[*/]", line)[0]
    found = [
        line[: match.start()] + new + line[match.end() :]
        for old, new in EDITS
        for match in re.finditer(re.escape(old), code)
    ]
    return found + ([";"] if STATEMENT.fullmatch(code) else [])


def remembered(path: Path, compute: Callable[[], Any]) -> Any:
    if not path.exists():
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


class Mpi:
    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name, self.prefix, self.state = root, name, root / name, root / f"state-{name}"
        [self.tree] = [path for path in root.glob(f"{name}-*") if path.is_dir()]
        (self.state / "originals").mkdir(parents=True, exist_ok=True)

    def matrix(self, more: str = "") -> Path:
        version = self.tree.name.removeprefix(f"{self.name}-")
        (path := self.state / f"{'suite' if more else 'gate'}.yaml").write_text(
            f"mpi:\n  {self.name}:\n    versions: {{{version}: {{installed: '{self.prefix}'}}}}\n"
            f"    timeout: 60\n    run_env: {{GCOV_PREFIX: /dev/null, GCOV_ERROR_FILE: /dev/null}}\n{more}"
        )
        return path

    def gate(self, expected: Sequence[str] | None = None) -> list[str]:
        """What fails. With the failures that are `expected`, it stops at the first other one."""
        shutil.rmtree(results := self.state / "results", ignore_errors=True)
        start = ["-m", "ci_mpi"] if expected is None else ["-c", FIRST_FAILURE, json.dumps(expected)]
        words = ["run", "--matrix", str(self.matrix()), "--results", str(results), "--json"]
        done = subprocess.run([sys.executable, *start, *words], capture_output=True, text=True)
        if done.returncode == 9:
            return [done.stdout.strip()]
        if done.returncode not in (0, 1):
            sys.exit(f"the gate gave no verdict:\n{done.stderr[-2000:]}")
        [cell] = json.loads(done.stdout)["cells"]
        found = [*cell["failed_tests"], *([cell["phase"]] if cell["build"] == "failed" else [])]
        return [name for name in found if name not in (expected or ())]

    def suite(self, only: Sequence[str] = (), variables: str = "", seconds: int = 60) -> dict[str, str]:
        """MPICH's quick set, by the product's own steps. It is compiled once, and survives a relink."""
        launcher = (
            'n=${PWD##*/}; GCOV_PREFIX=${COUNTERS:-/dev/null}/$((${n%%.dir} / %d)) "$PREFIX/bin/mpiexec"'
        )
        entry = (
            f"    launcher: '{launcher % GROUP}'\nsuites: {{mpich: {{source: /none, timeout: {seconds}}}}}\n"
        )
        suite = plan(Project(self.matrix(entry)).matrix.cells[0], ()).suites[-1]
        work, archive = self.state / "work", self.state / "suite.tar"
        paths = {"WORK": str(work), "PREFIX": str(self.prefix), "MPICH_TESTS_ARCHIVE": str(archive)}
        results = work / suite.tests[0].directory / "ci-mpi.tap"
        if not results.exists():
            must(f"tar cf {archive} -C {self.root}/mpich-*[0-9] test/mpi", self.root)
        variables += f" MAKEFLAGS=-j{os.cpu_count()} " + sh.assignments({"ONLY": "\n".join(only)})
        for step in (*(() if results.exists() else suite.building), *suite.tests):
            must(f"{sh.assignments(paths)}{step.prelude}export {variables}{step.command}", self.root)
        return {case.name: case.outcome for case in tap.cases(results.read_text())}

    @cached_property
    def sound(self) -> dict[str, str]:
        """How each of the suite's tests goes with no defect, in the order of their numbers."""
        counting = f"COUNTERS={self.state}/counters"
        found: dict[str, str] = remembered(self.state / "sound.json", lambda: self.suite((), counting))
        return found

    @cached_property
    def lines(self) -> list[tuple[Path, Path, int, str]]:
        """The notes file, source, number and text of each line that can be given a defect."""
        found = {}
        for notes in sorted(
            n for top in MPI_LEVEL[self.name] for n in (self.tree / top).rglob(".libs/*.gcno")
        ):
            source = notes.parent.parent / f"{notes.stem.rpartition('_la-')[2]}.c"
            if source.exists():
                for number, text in enumerate(source.read_text(errors="replace").split("\n"), 1):
                    if defects(text):
                        found[source.resolve(), number] = notes, source, number, text
        return list(found.values())

    @cache  # noqa: B019
    def executed(self, notes: Path, source: Path) -> dict[int, set[int]]:
        """By line, the groups of tests that executed it."""
        alike: dict[bytes, list[int]] = {}
        for group in (self.state / "counters").iterdir():
            if (counters := Path(f"{group}{notes.with_suffix('.gcda')}")).exists():
                alike.setdefault(counters.read_bytes(), []).append(int(group.name))
        found: dict[int, set[int]] = {}
        shutil.copyfile(notes, self.state / "one.gcno")
        for data, groups in alike.items():
            (self.state / "one.gcda").write_bytes(data)
            for file in json.loads(must("gcov --json-format --stdout one.gcda", self.state))["files"]:
                for line in file["lines"] if Path(file["file"]).name == source.name else ():
                    if line["count"]:
                        found.setdefault(line["line_number"], set()).update(groups)
        return found

    def compiles(self, notes: Path, source: Path, number: int, text: str) -> bool:
        lines = source.read_text(errors="replace").split("\n")
        lines[number - 1] = text
        (self.state / "defect.c").write_text("\n".join(lines))
        target = notes.parent.parent / f"{notes.stem}.lo"
        for directory in (parent for parent in target.parents if (parent / "Makefile").exists()):
            names = source.relative_to(directory), target.relative_to(directory)
            planned = shell("make -n V=1 -W {} {}".format(*names), directory).stdout
            if found := re.search(r"--mode=compile \S+ (.*) -c -o ", planned.replace("\\\n", " ")):
                own = f"-I{source.parent} -w -fPIC -DPIC -c -o {self.state}/defect.o {self.state}/defect.c"
                return not shell(f"gcc {found[1]} {own}", directory).returncode
        sys.exit(f"make doesn't say how to compile {source}")

    @contextmanager
    def relinked(self, source: Path) -> Iterator[None]:
        """Install its library with the defective object in front, where it overrides the sound one."""
        directory = next(parent for parent in source.parents if (parent / "shared.link").exists())
        words = (directory / "shared.link").read_text().splitlines()
        output = words.index("-o") + 1
        [installed] = self.prefix.rglob(Path(words[output]).name.removesuffix("T"))
        words[output] = str(self.state / "defect.so")
        first = [str(self.state / "defect.o"), "-Wl,--allow-multiple-definition"]
        subprocess.run(["gcc", *first, *words, "-lgcov"], cwd=directory, check=True)
        installed.rename(self.state / "originals" / installed.name)
        try:
            Path(words[output]).rename(installed)
            yield
        finally:
            self.restore()

    def restore(self) -> None:
        for original in (self.state / "originals").iterdir():
            original.rename(next(self.prefix.rglob(original.name)))

    def judge(self, seed: str) -> dict[str, Any]:
        chance, tests = random.Random(seed), list(self.sound.items())
        before = remembered(self.state / f"gate-{seed.split()[0]}.json", self.gate)
        while True:
            notes, source, number, text = chance.choice(self.lines)
            groups, defect = self.executed(notes, source).get(number, set()), chance.choice(defects(text))
            reaching = [
                name for n, (name, how) in enumerate(tests, 1) if n // GROUP in groups and how == "passed"
            ]
            if reaching and self.compiles(notes, source, number, defect):
                break
        with self.relinked(source):
            gate = self.gate(before)
            suite = [] if gate else self.first_failures(reaching)
        place = f"{source.relative_to(self.root)}:{number}"
        return {"at": place, "was": text.strip(), "now": defect.strip(), "gate": gate[:5], "suite": suite}

    def first_failures(self, tests: list[str]) -> list[str]:
        for start in range(0, len(tests), 24):
            failed = [name for name, how in self.suite(tests[start : start + 24]).items() if how == "failed"]
            if failed and "failed" in self.suite(failed[:2]).values():  # twice, so not by chance
                return failed[:5]
        return []


def build(root: Path, tarballs: Sequence[Path]) -> None:
    root.mkdir(parents=True, exist_ok=True)
    (root / "cc").write_text(COMPILER)
    (root / "cc").chmod(0o755)
    for (name, flags), tarball in zip(CONFIGURE.items(), tarballs, strict=True):
        must(f"tar xf {tarball.absolute()}", root)
        configure = (
            f"./configure --prefix={root / name} CC={root}/cc --disable-static --disable-dependency-tracking"
        )
        must(f"{configure} {flags} && make -j{os.cpu_count()} && make install", Mpi(root, name).tree)


def score(root: Path, mpis: Sequence[Mpi], seed: int, count: int) -> None:
    for number in range(count):
        if mpi := next((one for one in mpis if one.name == list(CONFIGURE)[number % 2]), None):
            remembered(root / f"defect-{seed}-{number}.json", lambda: mpi.judge(f"{seed} {number}"))  # noqa: B023
    judged = [json.loads(path.read_text()) for path in sorted(root.glob(f"defect-{seed}-*.json"))]
    caught, missed = ([one for one in judged if one[by]] for by in ("gate", "suite"))
    for one in missed:
        print("missed: {at}: {was} -> {now}; caught by {suite[0]}".format(**one))
    by_smoke = sum(one["gate"][0].startswith("smoke") for one in caught)
    print(f"{len(judged)} defects. The gate caught {len(caught)} ({by_smoke} by its smoke test), ", end="")
    print(f"only the suite {len(missed)}, and neither {len(judged) - len(caught) - len(missed)}.")
    print(f"score: {len(caught) / max(1, len(caught) + len(missed)):.0%}")


def measure(mpi: Mpi) -> None:
    """Each compiles its programs and runs them, with no defect."""
    shutil.rmtree(mpi.state / "work", ignore_errors=True)
    for name, run in (("gate", mpi.gate), ("suite", mpi.suite)):
        began, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
        run()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        print(
            f"{mpi.name} {name}: {time.monotonic() - began:.1f} s, {processor:.1f} processor-seconds",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("directory", type=lambda text: Path(text).resolve())
    parser.add_argument("action", choices=["build", "cover", "score", "time"])
    parser.add_argument("tarballs", nargs="*", type=Path)
    parser.add_argument("--mpi", nargs="+", choices=list(CONFIGURE), default=list(CONFIGURE))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=60)
    options = parser.parse_args()
    if options.action == "build":
        build(options.directory, options.tarballs)
    mpis = [Mpi(options.directory, name) for name in options.mpi]
    for mpi in mpis:
        mpi.restore()  # after a run that was killed
        outcomes = list(mpi.sound.values())
        print(mpi.name, {outcome: outcomes.count(outcome) for outcome in sorted(set(outcomes))}, flush=True)
        if options.action == "time":
            measure(mpi)
    if options.action == "score":
        score(options.directory, mpis, options.seed, options.count)


if __name__ == "__main__":
    main()
