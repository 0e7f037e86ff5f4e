"""Weighs a log's matches in order: which of them stopped the build, and which it survived."""

import collections
import dataclasses
import functools
from typing import IO

from ci_mpi.diagnosis.lines import LogLine
from ci_mpi.diagnosis.matching import RuleMatch, plays, rule_matches
from ci_mpi.diagnosis.passing_log import PassingLog
from ci_mpi.diagnosis.reading import TAIL, Reader
from ci_mpi.diagnosis.rulebook import UNKNOWN, Role, Rulebook

_NEAR = 15  # lines between a suspect and the trailer that convicts it
_ADJACENT = 4  # lines between a suspect and the error that it explains, or the header that announces it
_CHAIN = 45  # lines between a match and what it explains
_ENOUGH = 400  # causes, after which the rest of a log can add nothing
# A build stuck in a loop can print these without end. Past a point they are read only beside stronger lines.
_WEAK: tuple[Role, ...] = ("suspect", "clue", "trailer", "header", "box")
_FLOOD = 2000
_EXCUSABLE = {"cause", "suspect", "clue", "forgiven", "resumed"}


@dataclasses.dataclass
class Evidence:
    book: Rulebook
    causes: list[RuleMatch] = dataclasses.field(default_factory=list)
    trailers: list[RuleMatch] = dataclasses.field(default_factory=list)
    tail: list[LogLine] = dataclasses.field(default_factory=list)
    weighed: collections.deque[int] = dataclasses.field(  # the last lines that a rule has weighed
        default_factory=lambda: collections.deque(maxlen=TAIL)
    )
    _confirmed: int = 0  # this many of the causes have a trailer after them
    _tests_began: int = 0
    _seen: collections.Counter[Role] = dataclasses.field(default_factory=collections.Counter)
    _doubtful: collections.deque[RuleMatch] = dataclasses.field(
        default_factory=lambda: collections.deque(maxlen=64)
    )

    def of_interest(self, data: bytes) -> bool:
        """Signs that the build went on are everywhere, and matter only while something is pending."""
        pending = any(f.rule.role != "fatal" for f in self.causes[self._confirmed :]) or any(
            f.rule.role != "cause" for f in self._doubtful
        )
        roles = _roles(self.book, data)
        pending = pending or (bool(self.trailers) and "tool" in self.trailers[-1].groups)
        self._seen["box"] += "box" in roles  # Most ruled lines open none, and cost as much to look at.
        roles = roles - {role for role in _WEAK if self._seen[role] > _FLOOD}
        return bool(roles if pending else roles - {"resumed"})

    def is_moot(self, first_line: int, block: bytes, following: bytes) -> bool:
        """No job fails in either block, and in the second make ignores an error, which excuses the first."""
        if self.trailers and self.trailers[-1].line.number >= first_line - _CHAIN:
            return False
        later = _roles(self.book, following)
        return "forgiven" in later and later | _roles(self.book, block) <= _EXCUSABLE

    def add(self, found: RuleMatch) -> None:
        role = found.rule.role
        self._seen[role] += 1
        self.weighed.append(found.line.number)
        if found.rule.wraps:
            self._convict(found.line.number - _NEAR)
        if role in ("cause", "fatal", "box") or (role == "suspect" and self._announced(found)):
            self._add_cause(found)
            if plays(self.book, "trailer", found.line):  # make's own errors are both
                self._end_job(found)
        elif role in ("suspect", "clue"):
            self._doubtful.append(found)
        elif role == "resumed":
            while self.trailers and "tool" in self.trailers[-1].groups:
                self.trailers.pop()
            self._excuse(self._confirmed, since=0)
        elif role == "forgiven":
            self._forgive(found)
        elif role == "tests-began":
            self._tests_began = found.line.number
        elif role == "tests-passed":
            self._acquit(self._tests_began)
        else:
            self._end_job(found)

    def _end_job(self, trailer: RuleMatch) -> None:
        if "tool" in trailer.groups:  # what the build has survived can't be why this command failed
            self._keep_doubting("suspect", "clue")
        self._convict(trailer.line.number - _NEAR)
        if trailer.ends_job:
            self._confirmed = len(self.causes)
        if len(self.trailers) < _ENOUGH:
            self.trailers.append(trailer)

    def _announced(self, suspect: RuleMatch) -> bool:
        """ninja and CMake say that something failed before they say what."""
        last = self.trailers[-1] if self.trailers else None
        return (
            last is not None
            and last.rule.role == "header"
            and suspect.cause != UNKNOWN
            and suspect.line.number - last.line.number <= _ADJACENT
        )

    def _add_cause(self, found: RuleMatch) -> None:
        for earlier in self._doubtful:
            if _explains(earlier, found):
                self._doubtful.remove(earlier)
                self.causes.append(earlier)
                break
        explained = (
            position
            for position, earlier in enumerate(self.causes[self._confirmed :], self._confirmed)
            if _explains(found, earlier)
        )
        self.causes.insert(next(explained, len(self.causes)), found)

    def _excuse(self, first: int, since: int) -> None:
        """The build went on. Its errors stay in doubt, since under -j it may be another job that did."""
        excused = [f for f in self.causes[first:] if f.rule.role != "fatal" and f.line.number >= since]
        self.causes[first:] = [f for f in self.causes[first:] if f not in excused]
        self._confirmed = min(self._confirmed, len(self.causes))
        self._doubtful.extend(excused)
        self._keep_doubting("cause")

    def _keep_doubting(self, *roles: Role) -> None:
        kept = [found for found in self._doubtful if found.rule.role in roles]
        self._doubtful.clear()
        self._doubtful.extend(kept)

    def _forgive(self, found: RuleMatch) -> None:
        """make ignored a command's failure, and with it the failure of any make that the command ran."""
        depth, since = int(found.groups.get("depth", 0)), found.line.number - _CHAIN
        while self.trailers and self.trailers[-1].line.number >= since:
            last = self.trailers[-1]
            if "tool" not in last.groups and int(last.groups.get("depth", 0)) <= depth:
                break
            self.trailers.pop()
        self._excuse(0, since=self.trailers[-1].line.number + 1 if self.trailers else 0)

    def _acquit(self, since: int) -> None:
        """Every test passed, so the errors in their output were expected."""
        self.causes = [found for found in self.causes if found.line.number < since]
        self.trailers = [found for found in self.trailers if found.line.number < since]
        self._confirmed = min(self._confirmed, len(self.causes))
        self._doubtful.clear()

    def _convict(self, since: int) -> None:
        """Something failed here. If no error accounts for it, the nearest doubtful match does."""
        doubtful = [f for f in self._doubtful if f.rule.role != "clue"]
        near = [f for f in doubtful if f.line.number >= since]
        if near and all(found.rule.role == "box" for found in self.causes[self._confirmed :]):
            named = [f for f in near if f.cause != UNKNOWN]
            if named or not self.causes:
                self._add_cause(_first_of_run(named or near))
        self._doubtful.clear()

    def close(self, *, failed: bool) -> None:
        """Judge what is still open at the end of the log."""
        written = [line for line in self.tail if line.text.strip()]
        if failed or any("tool" not in trailer.groups for trailer in self.trailers):
            self._convict(written[-1].number - _NEAR if written else 0)
            return
        if not (self.causes or self._doubtful or self.trailers) or not written:
            return
        progress = [line.number for line in written if plays(self.book, "progress", line)]
        last_error = max((f.line.number for f in (*self.causes, *self.trailers)), default=0)
        went_on = sum(number > last_error for number in progress) >= 8 and progress[-1] == written[-1].number
        if went_on or plays(self.book, "finished", written[-1]):
            self.causes.clear()
            self.trailers.clear()
            return
        # An excerpt that ends on a suspect was cut there for a reason.
        self._keep_doubting("suspect")
        for found in [f for f in self._doubtful if f.rule.often_survived]:
            self._doubtful.remove(found)
        self._convict(max(progress[-1] + 1 if progress else 0, written[-1].number - _NEAR))


@functools.lru_cache(maxsize=4)
def _roles(book: Rulebook, data: bytes) -> frozenset[Role]:
    return frozenset(book.rules[book.targets[hit][0][0]].role for hit in book.sieve.hits(data))


def _explains(reason: RuleMatch, effect: RuleMatch) -> bool:
    reach = _CHAIN
    if reason.rule.role == "suspect":
        reach = _NEAR if effect.rule.summary and not reason.rule.often_survived else _ADJACENT
    if (reason.cause, effect.cause) == ("library-not-found", "missing-link-library"):
        reach *= effect.groups.get("library", "") in (reason.subject or "")  # only if it is that library
    return (
        effect.cause in reason.rule.explains
        and abs(effect.line.number - reason.line.number) <= reach
        and reason.groups.get("about") in (None, effect.subject)
        and not (effect.cause == UNKNOWN and "file" in effect.groups)  # a compiler's error speaks for itself
    )


def _first_of_run(near: list[RuleMatch]) -> RuleMatch:
    """The last match, or the first of the complaints that lead up to it."""
    chosen = near[-1]
    for earlier in reversed(near[:-1]):
        adjacent = chosen.line.number - earlier.line.number <= 1
        if earlier.cause == chosen.cause or (adjacent and chosen.cause in ("missing-input", "test-failure")):
            chosen = earlier
    return chosen


def gather(
    book: Rulebook, stream: IO[bytes], *, failed: bool, first_line: int = 1, passing: PassingLog | None = None
) -> Evidence:
    evidence, reader = Evidence(book), Reader(stream, first_line)
    for passage in reader.passages(evidence.of_interest, evidence.is_moot):
        for found in rule_matches(book, passage):
            if not (passing and passing.excuses(found)):
                evidence.add(found)
            if len(evidence.causes) >= _ENOUGH:
                return evidence
    evidence.tail = reader.tail
    evidence.close(failed=failed)
    return evidence
