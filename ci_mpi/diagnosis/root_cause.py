"""Turns the causes that stand into one Failure: the root first, independent ones after it."""

import dataclasses
import itertools
import posixpath
import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ci_mpi.diagnosis.evidence import Evidence
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.diagnosis.hints import Complaint, Situation, hint_for
from ci_mpi.diagnosis.inference import (
    closing_lines,
    complaints_after,
    declared_error,
    inferred_class,
    likely_lines,
    reason_before,
    setting_class,
)
from ci_mpi.diagnosis.lines import LogLine
from ci_mpi.diagnosis.matching import RuleMatch, plays
from ci_mpi.diagnosis.passing_log import PassingLog
from ci_mpi.diagnosis.rulebook import UNKNOWN, Rule, Rulebook
from ci_mpi.diagnosis.signature import signature

TEXT_LIMIT = 500
_MOST_FURTHER = 8
# What configure and CMake say when all they know is that a check failed.
CHECK_FAILED = (UNKNOWN, "compiler-broken", "missing-dependency", "cuda-not-found")
# How the check for an absent package or feature ordinarily fails: no news beside "not found".
_ABSENCE = (
    "missing-header", "library-not-found", "undefined-symbol", "undeclared-identifier",
    "implicit-declaration", "missing-tool", "missing-input", "cuda-not-found", "syntax-error",
)  # fmt: skip
# After another error, these are what a failed job didn't make, or the other ranks going down with the first.
_EFFECTS = ("make-no-rule", "missing-input", "test-failure", "runtime-crash", "mpi-init-failure")

_FAILED_IN = re.compile(r"(?m)^(g?make\[\d+\]): \*\*\* .*\n\1: Leaving directory .(.*).$")
_COMPLAINT = re.compile(r"(?i)\b(error|fatal|fail\w*|cannot|can't|unable|invalid|bad|no such|not found)\b")


def underlying(stated: Failure, inner: Failure) -> Failure:
    """Join what configure said to what its failed check printed, the more telling of the two first."""
    absent = stated.cause in ("missing-dependency", "cuda-not-found") and inner.cause in _ABSENCE
    if absent or inner.cause == UNKNOWN:
        return replace(stated, further=(inner, *stated.further))
    return replace(inner, further=(replace(stated, further=()), *stated.further))


@dataclasses.dataclass(frozen=True)
class CauseFinder:
    book: Rulebook
    where: Situation
    roots: Sequence[str]
    infer: bool
    passing: PassingLog | None = None
    # A log from outside comes with no phase and no exit status, so it is read for what those would tell.
    from_outside: bool = False

    def root_cause(self, evidence: Evidence, *, failed: bool) -> Failure | None:
        # A bare "it failed" yields to any line that says how. An error at a place in the source doesn't.
        causes = [f for f in evidence.causes if f.cause != UNKNOWN or "file" in f.groups] or evidence.causes
        if not causes:
            if failed or evidence.trailers or self._ends_badly(evidence):
                return self._unexplained(evidence)
            return self._last_words(evidence) if self.infer else None
        first = causes[0]
        root = self._failure(first)
        if first.cause == "test-failure":  # A test's own output follows the word that it failed.
            for found in (f for f in causes if f.cause != first.cause and f.line in first.after):
                # Two tests that crash alike are still two faults.
                further = self._independent(found, (f for f in causes if f is not found))
                return replace(self._failure(found), signature=root.signature, further=further)
        if first.cause == UNKNOWN and "file" not in first.groups and evidence.tail:
            root = replace(root, excerpt=_excerpt(evidence.tail))
        jobs_end = [trailer.line.number for trailer in evidence.trailers if trailer.ends_job]
        job_end = next((number for number in jobs_end if number >= first.line.number), float("inf"))
        same_job = [f for f in causes[1:] if f.line.number <= job_end]
        wrapper = next((f for f in same_job if f.rule.wraps), None)
        further = self._independent(first, (f for f in causes[1:] if f is not wrapper))
        if wrapper and wrapper.cause != first.cause and not root.machinery:
            outer = self._failure(wrapper)
            whole = signature(outer.cause, root.cause, root.subject or first.matched)
            subject = root.subject or outer.subject
            inside = replace(root, cause=outer.cause, hint=outer.hint, subject=subject, signature=whole)
            return replace(inside, further=(root, *further))
        if stop := next((f for f in same_job if re.search(r"configure:\d+: error: ", f.line.text)), None):
            return underlying(self._failure(stop), root)  # the log is itself a config.log
        leader = min(_job_leaders(first, causes, evidence), key=lambda f: (f.file_name, self._signature(f)))
        return replace(root, signature=self._signature(leader), further=further)

    def _independent(self, first: RuleMatch, others: Iterable[RuleMatch]) -> tuple[Failure, ...]:
        """Leave out repeats, and what only follows from an earlier cause."""
        kept = [first]
        for found in others:
            if len(kept) <= _MOST_FURTHER and not any(self._follows(found, earlier) for earlier in kept):
                kept.append(found)
        return tuple(self._failure(found) for found in kept[1:])

    def _follows(self, found: RuleMatch, earlier: RuleMatch) -> bool:
        if found.cause in earlier.rule.explains or self._signature(found) == self._signature(earlier):
            return True
        if found.cause in _EFFECTS or found.rule.wraps:
            return True
        if found.cause == earlier.cause and found.groups.get("library", 0) == earlier.groups.get("library"):
            return True
        if found.cause == earlier.cause and found.subject is None:
            return found.file_name in ("", earlier.file_name)
        return found.cause in (UNKNOWN, "syntax-error") and found.file_name == earlier.file_name

    def _unexplained(self, evidence: Evidence) -> Failure:
        """No rule names the cause: point at the line most likely to."""
        trailer = evidence.trailers[0] if evidence.trailers else None
        lines = trailer.nearby if trailer else evidence.tail
        nearest, complaint = likely_lines(self.book, trailer, lines)
        news = self._first_news(trailer, evidence)
        best = news or complaint or nearest
        lines = lines if best in lines else evidence.tail
        if best is None or nearest is None:
            return Failure(cause=UNKNOWN, signature=signature(UNKNOWN), hint=self.book.classes[UNKNOWN].hint)
        target = trailer.groups.get("target", "") if trailer else ""
        found = RuleMatch(Rule(match=()), UNKNOWN, best, best.text, {"subject": target}, lines)
        # Under -j the line may be another job's, so a file that was being made identifies the failure
        # alone, unless the line is a complaint.
        its_own = "." not in target or (
            _COMPLAINT.search(nearest.text) and "warning" not in nearest.text.lower()
        )
        marks = filter(None, [target, nearest.text if its_own else ""])
        return replace(
            self._failure(found),
            signature=signature(UNKNOWN, *marks),
            excerpt=_excerpt(lines[max(0, lines.index(best) - 6) :][:20] if news else evidence.tail),
        )

    def _last_words(self, evidence: Evidence) -> Failure | None:
        """No rule says that it failed, but it ends on a declared error or on words that name a fault."""
        closing = closing_lines(self.book, evidence.tail)
        declared = declared_error(self.book, closing)
        for line in sorted(filter(None, (declared, reason_before(self.book, closing)))):
            if line.number in evidence.weighed or (self.passing and self.passing.has(line)):
                continue
            found = RuleMatch(Rule(match=()), UNKNOWN, line, line.text, {}, evidence.tail)
            if line == declared or (inferred_class(self.book, found) or (UNKNOWN,))[0] != UNKNOWN:
                return self._failure(found)
        return None

    def _first_news(self, trailer: RuleMatch | None, evidence: Evidence) -> LogLine | None:
        if not self.passing:
            return None
        if trailer is None:
            lines = evidence.tail
        elif trailer.rule.role == "header":
            lines = list(
                itertools.takewhile(lambda line: not plays(self.book, "trailer", line), trailer.after)
            )
        elif trailer.line in evidence.tail:  # which reaches further back
            lines = max(trailer.before, evidence.tail[: evidence.tail.index(trailer.line)], key=len)
        else:
            lines = trailer.before
        complaint, last_words = self.passing.first_news(self.book, lines)
        return complaint or last_words

    def _ends_badly(self, evidence: Evidence) -> bool:
        """Nothing says that it failed, but it stops on a complaint that the passing log doesn't have."""
        last = [line for line in evidence.tail if line.text.strip()][-3:]
        if not (self.passing and last) or self.passing.has(last[-1]):
            return False
        went_on = any(plays(self.book, role, last[-1]) for role in ("progress", "finished"))
        return not went_on and self.passing.first_news(self.book, last)[0] is not None

    def _signature(self, found: RuleMatch) -> str:
        detail = found.groups.get("detail", "")
        if self.book.classes[found.cause].by_place:
            return signature(found.cause, found.subject or "", found.file_name, found.matched, detail)
        return signature(found.cause, found.subject or found.matched, *filter(None, [detail]))

    def _failure(self, found: RuleMatch) -> Failure:
        cause, named = self._inferred(found) if self.infer and found.cause == UNKNOWN else (found.cause, {})
        kind, groups = self.book.classes[cause], found.groups
        subject = named.get("subject") or found.subject
        line = (found.rule.summary and reason_before(self.book, found.before)) or found.shown
        other = self._place(groups.get("other_file"), groups.get("other_line"))
        hint = hint_for(self.book, cause, self.where, self._complaint(found, line, subject), found.rule.hint)
        if found.cause != "missing-libm" and "library" in groups:
            hint = f"{found.subject} belongs to -l{groups['library']}. {hint}"
        if other and re.search(
            r"(?i)cuda[^/]*/(?:.*/)?include/|(?:^|/)(?:cuda\w*|nvml)\.h$", groups["other_file"]
        ):
            hint = f"The other declaration is in a CUDA header: this release doesn't fit that toolkit. {hint}"
        return Failure(
            cause=cause,
            line=line.number,
            subject=subject,
            signature=self._signature(found),
            hint=hint,
            text=line.text.strip()[:TEXT_LIMIT],
            location=self._place(groups.get("file"), groups.get("line")),
            other_location=other,
            excerpt=_excerpt(
                [*found.before[-max(6, found.line.number - line.number) :], found.line, *found.after[:8]]
            ),
            machinery=kind.machinery and cause == found.cause and not found.rule.own_fault,
        )

    def _inferred(self, found: RuleMatch) -> tuple[str, dict[str, str]]:
        """By the message's words, then by those of the complaints after it, then by what was going on."""
        own = inferred_class(self.book, found)
        if own or not self.from_outside:
            return own or (UNKNOWN, {})
        later = (
            inferred_class(self.book, dataclasses.replace(found, line=line, groups={}))
            for line in complaints_after(self.book, found)
            if not (self.passing and self.passing.has(line))
        )
        return next(filter(None, later), None) or (setting_class(self.book, found.nearby), {})

    def _complaint(self, found: RuleMatch, shown: LogLine, subject: str | None) -> Complaint:
        directory = _FAILED_IN.search("\n".join(line.text for line in found.after))
        return Complaint(
            text="\n".join(dict.fromkeys((found.line.text, shown.text))),
            values={**found.groups, "subject": subject or ""},
            # Commands name many things that aren't at fault. configure's checks show how far it got.
            near="\n".join(
                line.text
                for line in found.nearby
                if line.text.startswith("checking ") or not plays(self.book, "progress", line)
            ),
            place=posixpath.join(directory[2] if directory else "", found.groups.get("file", "")),
        )

    def _place(self, file: str | None, line: str | None) -> str | None:
        if not file:
            return None
        path = posixpath.normpath(file)
        for root in sorted(self.roots, key=len, reverse=True):
            # An out-of-tree build may reach its sources as ../../src/x.c.
            inside = re.match(rf"{re.escape(root)}/|(?:\.\./)+{re.escape(posixpath.basename(root))}/", path)
            if inside:
                path = path[inside.end() :]
                break
        return f"{path[-TEXT_LIMIT:]}:{line}" if line else path[-TEXT_LIMIT:]


def _job_leaders(first: RuleMatch, causes: list[RuleMatch], evidence: Evidence) -> list[RuleMatch]:
    """The first error of each parallel job that failed as `first`'s did. Their order is chance."""
    targets = [posixpath.basename(t.groups["target"]) for t in evidence.trailers if "target" in t.groups]
    stems = {target.partition(".")[0].rpartition("-")[2] for target in targets}
    by_source: dict[str, RuleMatch] = {}
    for found in causes:
        if found.file_name and found.file_name.partition(".")[0].rpartition("-")[2] in stems:
            by_source.setdefault(found.file_name, found)
    if first in by_source.values():
        return list(by_source.values())
    ends = [trailer.line.number for trailer in evidence.trailers]
    after_ends = (next((f for f in causes if f.line.number > end), first) for end in ends)
    return [first, *(found for found in after_ends if found.cause == first.cause)]


def _excerpt(lines: list[LogLine]) -> str:
    return "\n".join(line.text[:240] for line in lines[-20:]).strip("\n")
