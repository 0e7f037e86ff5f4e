"""Whether two failures have one cause, with both read under the same rules."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ci_mpi.diagnosis.failure import Failure
from ci_mpi.results.outcome import Outcome
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store
lazy from ci_mpi.diagnosis.classify import diagnose

Failed = tuple[Record, Outcome]


@dataclass(frozen=True)
class Signatures:
    store: Store
    rules: Sequence[Path] = ()

    def alike(self, new: Failed, old: Failed) -> bool:
        mine, theirs = new[1], old[1]
        if _covers(theirs.failure, mine.failure, mine.phase):
            return True
        if mine.rules is None or theirs.rules is None or (mine.rules and mine.rules == theirs.rules):
            return False
        return _covers(self._reread(*old), self._reread(*new), mine.phase)

    def _reread(self, record: Record, outcome: Outcome) -> Failure | None:
        if log := self.store.log(record, outcome.log, outcome.run):
            with suppress(OSError):
                return diagnose(log, failed=True, build_dir=log.parent / "logs", rules=self.rules)
        return None


def _covers(old: Failure | None, new: Failure | None, phase: str | None) -> bool:
    if not (old and new):
        return False
    # With make -j, which errors show and which comes first is chance. Verify lists them all.
    found = {new.signature, *(further.signature for further in new.further if phase == "verify")}
    return found <= {old.signature, *(further.signature for further in old.further)}
