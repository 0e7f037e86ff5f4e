"""Time `compare` and every report, through the command line, on synthetic stores.

    python benchmarks/reports.py [--stores 200 2000 200x3000 2000x3000] [--repeat 3] [--keep DIR]

A store of N cells holds N for the baseline and N for the candidate. In NxT, each cell has T tests with
times, and the two sides differ in one of them, so that every list must be read.
"""

import argparse
import hashlib
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import msgspec

from ci_mpi.diagnosis.failure import Failure
from ci_mpi.matrix.cell import Axes
from ci_mpi.reports.formats import FORMATS
from ci_mpi.results.inventory import Abi, Answers, Features, InventoryPart, Library, write_parts
from ci_mpi.results.outcome import Outcome, Tally, TestResult, failed, tallies
from ci_mpi.results.record import Intent, Manifest, Origin, Phase, Record
from ci_mpi.results.store import RECORD, Store
from ci_mpi.results.store import TESTS as TESTS_FILE

TARGETS = {"200": 1.0, "2000": 5.0, "200x3000": 5.0, "2000x3000": 50.0}  # seconds
MEGABYTES = 500
BASELINE, CANDIDATE = "5.0.7", "5.0.8rc2"
SYSTEMS = ("debian-12", "debian-13", "ubuntu-22.04", "ubuntu-24.04", "rocky-9", "fedora-42", "alpine-3.22")
PLATFORMS = [f"{system}{arch}" for arch in ("", "-i386", "-arm64") for system in SYSTEMS][:20]
TOOLKITS = ("none", "12.4", "12.6", "12.9", "13.0")
VARIANTS = ("default", "clang", "static", "debug", *(f"site-{number}" for number in range(100)))
SECONDS = {
    "fetch": 1,
    "prepare": 6,
    "configure": 110,
    "make": 420,
    "install": 30,
    "verify": 3,
    "smoke": 4,
    "check": 90,
}
TOOLS = ("image", "os", "cc", "fc", "ld", "libc", "make", "shell")
TESTS = 100  # in the default variant, which runs `make check`
Written = dict[tuple[str, str], tuple[Path, dict[str, str]]]  # (part, flavour) -> its directory and digest


def failure(cause: str, subject: str, text: str, log: str | None = None) -> Failure:
    context = [f"  CC       src/part_{number}.lo" for number in range(8)]
    return Failure(
        cause=cause,
        line=9,
        subject=subject,
        signature=f"{cause}:{subject}",
        hint="Compare it with the same file in the last release.",
        text=text,
        log=log,
        excerpt="\n".join([*context, text, "make[2]: *** [Makefile:1873: all] Error 1"]),
    )


def fate(axes: Axes, chance: random.Random) -> tuple[str, Failure] | None:
    """The phase in which a cell fails, and why. About one cell in ten does."""
    candidate = axes.version == CANDIDATE
    if axes.platform.startswith("alpine") and axes.variant == "clang":
        return "configure", failure(
            "missing-header", "linux/limits.h", "fatal error: linux/limits.h: No such file"
        )
    if candidate and axes.platform.endswith("i386") and axes.cuda == "none":
        return "make", failure(
            "undefined-symbol", "__atomic_load_8", "undefined reference to `__atomic_load_8'"
        )
    if candidate and axes.platform.startswith("ubuntu") and axes.cuda == "13.0":
        return "make", failure("undeclared", "CU_MEM_RANGE", "cuda.c:88:5: error: 'CU_MEM_RANGE' undeclared")
    if chance.random() < 0.02:
        symbol = f"opal_part_{chance.randrange(30)}"
        return "make", failure("undefined-symbol", symbol, f"undefined reference to `{symbol}'")
    if axes.variant == "default" and chance.random() < 0.05:
        return "check", failure("test-failure", "test_7", "FAIL: test_7", "test_7.log")
    return None


def arch_of(axes: Axes) -> str:
    return next((name for name in ("i386", "arm64") if axes.platform.endswith(name)), "amd64")


# The parts are about as large as Open MPI's, and each differs between the two sides, so each must be read.
def features(candidate: bool, flavour: str) -> Features:
    lost = int(candidate and flavour.startswith("fedora-42 "))
    components = (flavour, *(f"mca:part_{number}" for number in range(lost, 150)))
    files = tuple(f"share/man/man3/MPI_Call_{number}.3" for number in range(900 + candidate))
    return Features(components, ("c", "f08"), files)


def abi(candidate: bool, flavour: str) -> Abi:
    public = tuple(f"MPI_Call_{number}" for number in range(3000))
    internal = (flavour, *(f"ompi_part_{number}" for number in range(5 * candidate, 3000 + 20 * candidate)))
    return Abi({"lib/libmpi.so": Library("libmpi.so.40", ("libc.so.6", "libm.so.6"), public, internal)})


def answers(candidate: bool, flavour: str) -> Answers:
    asked = {f"ac_cv_question_{number}": "yes" for number in range(1000)}
    return Answers(asked | {"ac_cv_flavour": flavour, "ac_cv_question_3": "no" if candidate else "yes"})


def write_inventory(axes: Axes, directory: Path, written: Written) -> dict[str, str]:
    """Answers differ in every cell. Symbols differ by architecture, and features by platform."""
    options = f"{axes.variant} {axes.cuda != 'none'}"
    digests: dict[str, str] = {}
    flavours: dict[Callable[[bool, str], InventoryPart], str] = {
        features: f"{axes.platform} {options}",
        abi: f"{arch_of(axes)} {options}",
        answers: f"{axes.platform} {axes.variant} {axes.cuda}",
    }
    for make, flavour in flavours.items():
        name = make.__name__
        if (name, flavour) in written:  # links spare a gigabyte of disk
            os.link(written[name, flavour][0] / f"{name}.json", directory / f"{name}.json")
        else:
            written[name, flavour] = (
                directory,
                write_parts(directory, make(axes.version == CANDIDATE, flavour)),
            )
        digests |= written[name, flavour][1]
    return digests


@cache
def upstream_tests(count: int, candidate: bool) -> tuple[dict[str, Tally], bytes]:
    """One in a hundred is skipped, and the candidate has renamed one."""
    tests = [
        TestResult(
            suite="mpich-tests",
            name=f"coll/program_{number or -candidate} 4 -count={number * 7}",
            status="skipped" if number % 100 == 99 else "passed",
            seconds=0.05 + number % 97 / 100,
        )
        for number in range(count)
    ]
    return tallies((), tests), msgspec.json.encode(tests)


def record(axes: Axes, run: str, chance: random.Random) -> tuple[Record, list[TestResult]]:
    names = [name for name in SECONDS if name != "check" or axes.variant == "default"]
    last, cause = fate(axes, chance) or (names[-1], None)
    speed = chance.uniform(0.6, 1.6)
    phases = tuple(
        Phase(name, SECONDS[name] * speed, not cause or name != last, f"{name}.log")
        for name in names[: names.index(last) + 1]
    )
    tests = [
        TestResult(suite="check", name=f"test_{n}", status="passed") for n in range(TESTS * (last == "check"))
    ]
    if tests and cause:
        tests[7] = TestResult(suite="check", name="test_7", status="failed", failure=cause, failures=1)
    tarball, built = f"openmpi-{axes.version}.tar.bz2", last in ("smoke", "check")
    result = Record(
        run=run,
        axes=axes,
        machine="builder",
        runtime="docker",
        build=failed(cause, last, f"{last}.log") if cause and not tests else Outcome(status="passed"),
        key=hashlib.sha256(axes.id.encode()).hexdigest(),
        source=Origin(tarball, hashlib.sha256(tarball.encode()).hexdigest()),
        configure="/src/configure --prefix=/opt/mpi --enable-mpi-fortran --with-hwloc=internal",
        environment={"arch": arch_of(axes)} | {tool: f"{tool} of {axes.platform}" for tool in TOOLS},
        cuda_level="none" if axes.cuda == "none" else "built-in" if built else "requested",
        nodes=int(built),
        phases=phases,
        failed_tests=tuple(test for test in tests if test.failure),
        suites=tallies((), tests),
    )
    return result, tests


def write_store(root: Path, cells: int, each: int = 0) -> None:
    store, chance = Store(root), random.Random(cells)
    places = list(itertools.islice(itertools.product(VARIANTS, PLATFORMS, TOOLKITS), cells))
    for day, version in enumerate((BASELINE, CANDIDATE), 1):
        run = f"202701{day:02}T020000.000000-abcdef"
        every = [Axes(platform, "openmpi", version, cuda, variant) for variant, platform, cuda in places]
        store.announce(
            Manifest(run=run, machine="builder", cells=tuple(Intent(a, "docker", "") for a in every))
        )
        written: Written = {}
        for axes in every:
            result, tests = record(axes, run, chance)
            (directory := store.directory(result)).mkdir(parents=True)
            if result.failure:
                (directory / f"{result.phase}.log").write_text(result.failure.excerpt)
            if result.nodes:
                result = msgspec.structs.replace(result, inventory=write_inventory(axes, directory, written))
            if each and result.nodes:
                suites, encoded = upstream_tests(each, version == CANDIDATE)
                result = msgspec.structs.replace(result, suites=result.suites | suites)
                own = msgspec.json.encode(tests)[1:-1]
                (directory / TESTS_FILE).write_bytes(encoded[:-1] + b"," * bool(own) + own + b"]")
            elif tests:
                (directory / TESTS_FILE).write_bytes(msgspec.json.encode(tests))
            (directory / RECORD).write_bytes(msgspec.json.format(msgspec.json.encode(result)))


def commands() -> Iterator[list[str]]:
    sides = [f"openmpi@{BASELINE}", f"openmpi@{CANDIDATE}"]
    yield ["compare", *sides]
    for compare, format in itertools.product(([], ["--compare", *sides]), FORMATS):
        yield ["report", *compare, "--format", format]


def timed(arguments: list[str], directory: Path) -> tuple[float, float, float]:
    """Wall seconds, processor seconds and peak megabytes."""
    output = ["--output", f"report.{arguments[-1]}"] if arguments[0] == "report" else []
    command = [str(Path(sys.executable).with_name("ci-mpi")), *arguments, *output, "--results", "results"]
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=directory, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, used = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = errors.read()
    if process.returncode != (0 if output else 1) or "Traceback" in said:  # the candidate is no-go
        sys.exit(f"{' '.join(command)} ended with status {process.returncode}:\n{said}")
    return wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--stores", "--cells", nargs="+", default=list(TARGETS))
    parser.add_argument("--repeat", type=int, default=3, help="runs of each command; the median is shown")
    parser.add_argument("--keep", type=Path, help="keep the stores and reports here, and use them again")
    options, missed = parser.parse_args(), False
    print(f"{'store':>9} {'wall s':>7} {'cpu s':>7} {'MB':>5}  command")
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.stores:
            directory = (options.keep or Path(scratch)) / size
            if not directory.exists():
                write_store(directory / "results", *map(int, size.split("x")))
            for arguments in commands():
                runs = [timed(arguments, directory) for _ in range(options.repeat)]
                wall, processor, memory = map(statistics.median, zip(*runs, strict=True))
                over = size in TARGETS and (wall >= TARGETS[size] or memory >= MEGABYTES)
                missed |= over
                remark = f"  (over {TARGETS[size]:g} s or {MEGABYTES} MB)" if over else ""
                figures = f"{size:>9} {wall:>7.2f} {processor:>7.2f} {memory:>5.0f}"
                print(f"{figures}  {' '.join(arguments)}{remark}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
