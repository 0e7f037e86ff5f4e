"""Reports to render."""

from pathlib import Path
from typing import Any

from ci_mpi.comparison.differences import Difference
from ci_mpi.comparison.outcome import Change, Comparison, Note, Pair
from ci_mpi.comparison.status import CellStatus
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.matrix.cell import Axes
from ci_mpi.reports.model import Report
from ci_mpi.results import outcome as outcomes
from ci_mpi.results.evidence import Evidence
from ci_mpi.results.outcome import Outcome, failed, tallies
from ci_mpi.results.record import Origin, Phase, Record
from ci_mpi.results.store import Store

SHA256 = "5a" * 32
PHASES = {"configure": 95.0, "make": 412.0, "install": 21.0, "smoke": 2.0}
CONFLICT = Failure(
    cause="prototype-conflict",
    line=3,
    subject="opal_atomic_add",
    signature="prototype-conflict:opal_atomic_add",
    hint="Make the definition match its declaration.",
    text="atomic.c:12:5: error: conflicting types for 'opal_atomic_add'",
    location="atomic.c:12",
    other_location="atomic.h:40",
    excerpt="  CC atomic.lo\natomic.c:12:5: error: conflicting types for 'opal_atomic_add'\n"
    "[/src/x.o] Error 1",
)
FULL_DISK = Failure(cause="disk-full", signature="disk-full", hint="Free some space.", machinery=True)
WRONG = Failure(cause="test-failure", subject="ring", signature="test-failure:ring", log="ring.log", line=1)
HOSTILE = (
    "::error::forged\n   ::stop-commands::x\r::add-mask::y ##[error]forged \x1b[31mred\x1b]0;title\x07"
    "\x9b2J\x00"
    "\u2028::warning::z [/bold] [link=http://localhost/]x[/link] :smile: <script>window.forged=1</script>"
    "\"'><img src=x onerror=window.forged=1> ]]> </details> @octocat #1 [x](http://localhost/) a|b `c` \\| \n"
    "```\n# forged\n````\n\udc80\uffff\u202e"
)


def result(name: str, failure: Failure | None = None, **fields: Any) -> outcomes.TestResult:
    fields = {
        "status": "failed" if failure else "passed",
        "failures": int(bool(failure)),
        "log": "smoke.log",
    } | fields
    return outcomes.TestResult(suite=name, failure=failure, phase="smoke", **fields)


def components(*names: str) -> tuple[Difference, ...]:
    return tuple(Difference("component", name) for name in names)


def cell(
    root: Path,
    platform: str = "debian-13",
    version: str = "2.0",
    failure: Failure | None = None,
    *,
    cuda: str = "none",
    variant: str = "default",
    **fields: Any,
) -> CellStatus:
    """A cell whose logs exist. With a failure, it ends in `make`."""
    axes = Axes(platform, "openmpi", version, cuda, variant)
    last = fields.pop("phase", "make" if failure else "smoke")
    names = list(PHASES)[: list(PHASES).index(last) + 1]
    phases = tuple(Phase(name, PHASES[name], not failure or name != last, f"{name}.log") for name in names)
    standing = {name: fields.pop(name) for name in ("known", "unexpected_pass", "reused") if name in fields}
    defaults: dict[str, Any] = {
        "run": "20270102T030405.000000-abcdef",
        "machine": "alpha",
        "runtime": "docker",
        "source": Origin(f"openmpi-{version}.tar.bz2", SHA256),
        "configure": "/src/configure --prefix=/opt/mpi",
        "environment": {"cc": "gcc 14.2.0"},
    }
    tests = {test.id: test for test in fields.pop("tests", ())}
    build = Outcome(status=fields.pop("status", "passed"))
    record = Record(
        axes=axes,
        build=failed(failure, last, f"{last}.log") if failure and not tests else build,
        failed_tests=tuple(test for test in tests.values() if test.failure),
        suites=tallies((), tests.values()),
        phases=phases,
        **defaults | fields,
    )
    directory = root / axes.id / record.run
    directory.mkdir(parents=True, exist_ok=True)
    excerpt = failure.excerpt if failure else ""
    (directory / f"{last}.log").write_text(f"first line\n{excerpt}\nlast line\n", errors="replace")
    return CellStatus(axes, record, directory, **standing, tests=lambda: tests)


def pair(baseline: CellStatus, candidate: CellStatus) -> Pair:
    against = f"openmpi@{baseline.axes.version}"
    new, old = (side.record and Evidence.of(side.record, Store(Path()), []) for side in (candidate, baseline))
    return Pair(candidate.axes, new, old, against, [baseline.record] if old else [], candidate.gap)


def compared(sides: list[tuple[CellStatus, CellStatus]], changes: list[Change], **fields: Any) -> Report:
    defaults: dict[str, Any] = {
        "candidate": "openmpi@2.0",
        "baselines": ("openmpi@1.0",),
        "verdict": "no-go" if changes else "go",
        "reason": "Something changed." if changes else "Nothing changed.",
        "sources": {SHA256: "openmpi-2.0.tar.bz2"},
        "not_covered": ("GPU execution",),
    }
    pairs = tuple(pair(*both) for both in sides)
    fields = defaults | fields
    status = {"go": 0, "no-go": 1, "incomplete": 3}[fields["verdict"]]
    comparison = Comparison(pairs=pairs, changes=tuple(changes), exit_status=status, **fields)
    return Report("openmpi@2.0 against openmpi@1.0", tuple(c for both in sides for c in both), comparison)


def run(root: Path) -> Report:
    """One cell of each sort."""
    tests = [result("ring", WRONG, attempts=2), result("hello"), result("io", status="skipped")]
    cells = (
        cell(root, reused=True),
        cell(root, cuda="12.4", cuda_level="built-in", clean=False, objects_reused=1200),
        cell(root, cuda="13.0", cuda_level="ran-on-gpu"),
        cell(root, "i386", failure=CONFLICT),
        cell(root, "armhf", failure=CONFLICT),
        cell(root, "netbsd", failure=CONFLICT, known="reported upstream"),
        cell(root, "rocky-9", failure=FULL_DISK),
        cell(root, "alpine", failure=WRONG, phase="smoke", tests=tests),
        cell(root, "i386", cuda="13.0", cuda_level="requested", status="skipped", skip="no 32-bit CUDA"),
        CellStatus(Axes("solaris", "openmpi", "2.0"), None, gap="its shard left no result"),
    )
    return Report(
        "Latest results", cells, warnings=("a record is damaged",), options=("--results", "my results")
    )


def release(root: Path, lost: int = 3) -> Report:
    """A regression on i386, a green build that lost components, and a cell that is fine."""
    sides = [
        (cell(root, "i386", "1.0"), cell(root, "i386", failure=CONFLICT)),
        (cell(root, "alpine", "1.0"), cell(root, "alpine")),
        (cell(root, "debian-13", "1.0"), cell(root)),
    ]
    details = components(*(f"btl:{number}" for number in range(lost)))
    broken = (pair(*sides[0]),)
    changes = [
        Change(
            "regression", broken, "make fails", CONFLICT, pattern="only i386", sibling=sides[2][1].axes.id
        ),
        Change("feature-lost", (pair(*sides[1]),), f"lost {lost} components", differences=details),
    ]
    note = Note("difference", "configure answers differ", (sides[2][1].axes.id,), details)
    return compared(sides, changes, notes=(note,))


def hostile(root: Path, comparison: bool) -> Report:
    """Every text that a log or a matrix supplies tries to be something else."""
    texts = dict.fromkeys(("subject", "hint", "text", "location", "other_location", "excerpt"), HOSTILE)
    failure = Failure(cause=HOSTILE, signature=HOSTILE, line=1, **texts)  # type: ignore[arg-type]
    fields: dict[str, Any] = {"machine": HOSTILE, "configure": HOSTILE, "environment": {HOSTILE: HOSTILE}}
    broken = cell(root, failure=failure, tests=[result(HOSTILE, failure, log="make.log")], **fields)
    cells = (
        broken,
        cell(root, "a", status="skipped", skip=HOSTILE),
        cell(root, "b", failure=failure, known=HOSTILE),
    )
    if not comparison:
        return Report(HOSTILE, cells, warnings=(HOSTILE,), options=(HOSTILE,))
    sides = [(cell(root, version="1.0"), broken)]
    change = Change(
        "regression", (pair(*sides[0]),), HOSTILE, failure, HOSTILE, components(HOSTILE), HOSTILE, HOSTILE
    )
    note = Note("difference", HOSTILE, (HOSTILE,), components(HOSTILE))
    more = {"notes": (note,), "sources": {SHA256: HOSTILE}, "not_covered": (HOSTILE,), "reason": HOSTILE}
    return compared(sides, [change], candidate=HOSTILE, **more)


def flood(root: Path, causes: int = 70) -> Report:
    """More and longer of everything than any reader wants."""
    long = "\U0001f4a5`|<" * 300
    sides, changes = [], []
    for number in range(causes):
        texts = dict.fromkeys(("subject", "hint", "location", "other_location"), long)
        failure = Failure(cause="unknown", signature=str(number), excerpt=f"{long}\n" * 5, **texts)  # type: ignore[arg-type]
        axes = Axes(f"p{number}", "openmpi", "2.0")
        record = Record(
            run="20270102T030405", axes=axes, machine="m", runtime="docker", build=Outcome(status="failed")
        )
        sides.append((CellStatus(Axes(f"p{number}", "openmpi", "1.0"), None), CellStatus(axes, record, root)))
        changes.append(
            Change(
                "regression",
                (pair(*sides[-1]),),
                long,
                failure,
                differences=components(long) * 20,
                pattern=long,
            )
        )
    notes = (Note("difference", long, (long,), components(long) * 20),) * causes
    return compared(sides, changes, notes=notes, reason=long, not_covered=(long,) * causes)
