"""What the matrix expects: known failures, and changes that were intended."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from ci_mpi.comparison.differences import Difference
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.matrix.expand import Matrix, matches
from ci_mpi.matrix.spec import Accepted, Known, SpeedSpec
from ci_mpi.results.outcome import Outcome
from ci_mpi.results.record import Record


@dataclass(frozen=True)
class Expectations:
    known: Sequence[Known] = ()
    accepted: Sequence[Accepted] = ()
    rules: Sequence[Path] = ()  # the user's own, for reading failures again
    speed: SpeedSpec = field(default_factory=SpeedSpec)
    old_programs: bool = True

    @classmethod
    def of(cls, matrix: Matrix | None) -> Expectations:
        if not matrix:
            return cls()
        spec = matrix.spec
        return cls(spec.known, spec.accept, matrix.rules, spec.speed, spec.old_programs)

    def explains(self, record: Record, outcome: Outcome) -> str | None:
        """Why a failure is expected, if it and each further cause in its log are."""
        if not (self.known and (failure := outcome.failure)):
            return None
        # A relink's further cause is the same fault again, and configure stops at its first error.
        single = failure.cause == "libtool-relink" or outcome.phase == "configure"
        causes = [failure] if single else [failure, *failure.further]
        reasons = [self._reason(record, cause, outcome.id) for cause in causes]
        return reasons[0] if all(reasons) else None

    def _reason(self, record: Record, failure: Failure, test: str | None) -> str | None:
        for entry in self.known:
            if (
                entry.cause in (None, failure.cause)
                and entry.subject in (None, failure.subject)
                and entry.signature in (None, failure.signature)
                and (entry.test is None or (test is not None and fnmatchcase(test, entry.test)))
                and matches(record.id, entry.cell)
            ):
                return _why(entry)
        return None

    def excuse(self, record: Record) -> str | None:
        """Why a cell is expected to fail, if every failure in it is known."""
        if record.status == "passed" and (count := len(record.failures)):
            return f"{count} conformance case{'s fail' if count > 1 else ' fails'} by known upstream bugs"
        if record.status != "failed" or not self.known:
            return None
        reasons = [self.explains(record, outcome) for outcome in record.unexpected]
        return "; ".join(dict.fromkeys(filter(None, reasons))) if reasons and all(reasons) else None

    def disappointed(self, record: Record) -> str | None:
        """Why a cell that passed was expected to fail, if it was."""
        expected = (entry for entry in self.known if matches(record.id, entry.cell))
        return next(map(_why, expected), None) if record.status == "passed" else None

    def accepts(self, record: Record, difference: Difference) -> str | None:
        """A pattern may give the name alone, or as reports have it: `component memory:patcher`."""
        for entry in self.accepted:
            names = (difference.name, difference.label, str(difference))
            named = any(fnmatchcase(name, pattern) for name in names for pattern in entry.change)
            if named and matches(record.id, entry.cell):
                return _why(entry)
        return None


def _why(entry: Known | Accepted) -> str:
    return " ".join(filter(None, (entry.reason, entry.link)))
