"""The phrases that every report uses for a cell, a count or a time."""

from collections import Counter
from collections.abc import Iterable, Sequence, Sized

from ci_mpi.comparison.rates import rate
from ci_mpi.comparison.status import CellStatus
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.results.record import CudaLevel

STATES = ("failed", "flaky", "error", "missing", "known", "skipped", "passed")  # gravest first
_COUNTED = {"missing": "with no result", "known": "with known failures", "error": "with an error"}
COLUMNS = ("cell", "result", "time", "notes")  # of the table of cells
CUDA: dict[CudaLevel, str] = {
    "none": "",
    "requested": "CUDA requested, not shown to be built in",
    "built-in": "CUDA built in, not run on a GPU",
    "ran-on-gpu": "CUDA ran on a GPU",
}


def state(cell: CellStatus) -> str:
    """A cell's status, with the cases that a reader must not confuse told apart."""
    record = cell.record
    if not record:
        return "missing"
    if record.status == "failed":
        return "known" if cell.known else "flaky" if record.outcome.flaky else "failed"
    return record.status


def outcome(cell: CellStatus) -> str:
    """Such as `failed in make`."""
    word, record = state(cell), cell.record
    if not record:
        return "no result"
    word = "known failure" if word == "known" else word
    return f"{word} in {record.phase}" if record.phase and record.status in ("failed", "error") else word


def remarks(cell: CellStatus) -> list[str]:
    """What qualifies a cell's outcome."""
    record = cell.record
    if not record:
        return [cell.gap] if cell.gap else []
    found = [
        record.skip,
        cell.known,
        cell.unexpected_pass and f"expected to fail: {cell.unexpected_pass}",
        record.outcome.flaky and f"failed {rate(record.outcome)} times",
        record.status != "skipped" and CUDA[record.cuda_level],
        record.nodes > 1 and f"ran on {record.nodes} nodes",
        record.is_dependency and "dependency",
        cell.reused and "reused",
        record.kept_install and not cell.reused and "tested on a kept install",
        record.objects_reused and f"{count(record.objects_reused, 'object')} reused",
        record.incremental and "incremental build",
        not (record.clean or record.objects_reused or record.incremental) and "not a clean build",
    ]
    return [remark for remark in found if isinstance(remark, str) and remark]


def headline(failure: Failure) -> str:
    return f"{failure.cause}: {failure.subject}" if failure.subject else failure.cause


def tally(cells: Sequence[CellStatus]) -> str:
    """Such as `6 cells: 1 failed, 5 passed (2 reused)`."""
    if not cells:
        return "no cells"
    states, reused = Counter(map(state, cells)), sum(cell.reused for cell in cells)
    parts = ", ".join(f"{states[s]:,} {_COUNTED.get(s, s)}" for s in STATES if states[s])
    return f"{count(len(cells), 'cell')}: {parts}{f' ({reused:,} reused)' if reused else ''}"


def cuda_tally(cells: Sequence[CellStatus]) -> str:
    """How far CUDA was shown to work, such as `2 built in, not run on a GPU; 1 ran on a GPU`."""
    levels = Counter(c.record.cuda_level for c in cells if c.record and c.record.status != "skipped")
    phrases = ((levels[level], phrase.removeprefix("CUDA ")) for level, phrase in CUDA.items() if phrase)
    return "; ".join(f"{count(number, 'cell')} {phrase}" for number, phrase in phrases if number)


def more(items: Sized, shown: int, noun: str = "") -> list[str]:
    """The line that ends a trimmed list, if it was trimmed."""
    rest = len(items) - shown
    return [f"... and {count(rest, f'more {noun}') if noun else f'{rest:,} more'}"] if rest > 0 else []


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def size(octets: int) -> str:
    return f"{octets / 1e6:,.1f} MB"


def listed(items: Iterable[str], most: int, between: str = ", ") -> str:
    """Such as `a, b and 3 more`."""
    unique = list(dict.fromkeys(items))
    rest = len(unique) - most
    return between.join(unique[:most]) + (f" and {rest:,} more" if rest > 0 else "")
