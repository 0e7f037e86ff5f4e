"""Matches one line, in its context, against the rules."""

import dataclasses
import itertools
import re
from collections.abc import Iterator

from ci_mpi.diagnosis import patterns
from ci_mpi.diagnosis.lines import LogLine, fold_quotes
from ci_mpi.diagnosis.reading import AFTER, BEFORE, Passage
from ci_mpi.diagnosis.rulebook import UNKNOWN, Role, Rule, Rulebook

_SOURCE = r"(?P<file>[^\s:'(]+\.(?:[A-Za-z][\w+]{0,5}))"
_LOCATIONS = (
    _SOURCE + r":(?P<line>\d+)[:.]",
    _SOURCE + r"\((?P<line>\d+)\):",  # nvcc, Intel
    _SOURCE + r"'?, line (?P<line>\d+)",  # NVHPC, Solaris Studio, XL, NAG
    r"File = " + _SOURCE + r", Line = (?P<line>\d+)",  # Cray
    r"\(" + _SOURCE + r": (?P<line>\d+)\)$",  # NVHPC Fortran
)
# gfortran puts the place on a line of its own, above the source it quotes; so does a wrapped mail.
_PLACE_ABOVE = r"(?m)^ *" + _SOURCE + r":(?P<line>\d+)(?:[:.][\d-]+)?:$(?:\n(?:[ \t].*|\d.*)?){0,9}\z"
_WRAP_WIDTHS = range(56, 121)


@dataclasses.dataclass(frozen=True)
class RuleMatch:
    rule: Rule
    cause: str
    line: LogLine
    matched: str  # the part of the line that the rule is about
    groups: dict[str, str]
    nearby: list[LogLine]

    @property
    def shown(self) -> LogLine:
        """The line to report: the nearest that holds the group `at`, if there is one."""
        text = self.groups.get("at", "").strip()
        held = (line for line in self.nearby if text and text in fold_quotes(line.text))
        return min(held, key=lambda line: abs(line.number - self.line.number), default=self.line)

    @property
    def before(self) -> list[LogLine]:
        return self.nearby[: self.nearby.index(self.line)]

    @property
    def after(self) -> list[LogLine]:
        return self.nearby[self.nearby.index(self.line) + 1 :]

    @property
    def subject(self) -> str | None:
        return self.groups.get("subject", self.rule.subject).strip(" '")[:200] or None

    @property
    def ends_job(self) -> bool:
        """It is make's word, or the like, that a job failed. One tool's own exit may yet be survived."""
        return self.rule.role != "header" and "tool" not in self.groups

    @property
    def file_name(self) -> str:
        return self.groups.get("file", "").rpartition("/")[2]


def rule_matches(book: Rulebook, passage: Passage) -> Iterator[RuleMatch]:
    for index in passage.focus:
        text = passage.lines[index].text
        found = _match(book, passage.lines, index, text, 1)
        if found and found.rule.continued:
            found = _match_continued(book, passage.lines, index) or found
        if passage.maybe_wrapped and (found is None or (found.cause, found.rule.role) in _UNNAMED):
            found = _match_unwrapped(book, passage.lines, index) or found
        if found and found.rule.role == "box" and plays(book, "harmless", found.shown):
            continue
        if found and found.rule.role != "harmless":
            yield found


_UNNAMED = ((UNKNOWN, "cause"), (UNKNOWN, "suspect"), (UNKNOWN, "trailer"))


def plays(book: Rulebook, role: Role, line: LogLine) -> bool:
    text = fold_quotes(line.text.strip())
    rules = [rule for rule in book.rules if rule.role == role]
    if role == "harmless":  # some are so only in a context, and match any line
        rules = [rule for rule in rules if not (rule.preceded_by or rule.followed_by)]
    return any(patterns.search(pattern, text) for rule in rules for pattern in rule.match)


def _match_continued(book: Rulebook, lines: list[LogLine], index: int) -> RuleMatch | None:
    """Cray's and the EDG compilers go on with a message on indented lines."""
    rest = list(itertools.takewhile(lambda line: line.text.startswith("  "), lines[index + 1 : index + 3]))
    text = " ".join(line.text.strip() for line in (lines[index], *rest))
    found = _match(book, lines, index, text, 1 + len(rest))
    return found if found and found.rule.role == "cause" else None


def _match_unwrapped(book: Rulebook, lines: list[LogLine], index: int) -> RuleMatch | None:
    """Try the line joined to the next ones, where a mail program could have broken it."""
    text = last = lines[index].text
    for taken, following in enumerate(lines[index + 1 : index + 3], 2):
        words = following.text.split(maxsplit=1)
        if not words or len(last) > _WRAP_WIDTHS[-1] or len(last) + len(words[0]) < _WRAP_WIDTHS[0]:
            break
        last = following.text
        if (alone := _match(book, lines, index + taken - 1, last, 1)) and alone.rule.role != "suspect":
            break  # a message of its own
        # Spack breaks a line in the middle of a word, and indents the rest.
        unbroken = [text + last.strip()] if last.startswith(" " * 9) else []
        text = f"{text} {last.strip()}"
        for joined in (text, *unbroken):
            found = _match(book, lines, index, joined, taken)
            if found and found.cause != UNKNOWN:
                return found
    return None


def _match(book: Rulebook, lines: list[LogLine], index: int, text: str, taken: int) -> RuleMatch | None:
    """The first rule that fits `text`, which is `taken` lines from `index` on."""
    hits = book.sieve.hits(text.encode())
    if not hits:
        return None
    folded = fold_quotes(text.strip())
    earlier, later = lines[max(index - BEFORE, 0) : index], lines[index + taken : index + taken + AFTER]
    before, after = (fold_quotes("\n".join(line.text for line in part)) for part in (earlier, later))
    gates: dict[str, patterns.Match | None] = {}
    for position, choice in sorted([*book.harmless, *(t for hit in hits for t in book.targets[hit])]):
        rule = book.rules[position]
        if rule.within not in gates:
            gates[rule.within] = patterns.search(rule.within, folded)
        if not (gate := gates[rule.within]) or not (found := patterns.search(rule.match[choice], folded)):
            continue
        if (gate if rule.within else found).start > len(lines[index].text.strip()):
            continue  # it begins on a later line, which gets its own turn
        above, below = patterns.search(rule.preceded_by, before), patterns.search(rule.followed_by, after)
        if above is None or below is None:
            continue
        groups = {} if rule.role in ("harmless", "resumed") else _place(folded, before)
        extras = [patterns.search(pattern, before) for pattern in rule.read_before]
        extras += [patterns.search(pattern, f"{folded}\n{after}") for pattern in rule.read_after]
        for part in (*reversed(extras), above, below, gate, found):
            groups.update(part.groups if part else {})
        line = LogLine(lines[index].number, text)
        matched = groups.get("message", folded[gate.start :] if rule.within else found.text)
        return RuleMatch(rule, _refined(book, rule, groups), line, matched, groups, [*earlier, line, *later])
    return None


def _place(text: str, before: str) -> dict[str, str]:
    found = (patterns.search(pattern, text) for pattern in _LOCATIONS)
    place = next(filter(None, found), None) or patterns.search(_PLACE_ABOVE, before)
    return place.groups if place else {}


def _refined(book: Rulebook, rule: Rule, groups: dict[str, str]) -> str:
    """An undefined symbol that a well-known library has is that library's absence."""
    if rule.cause in ("undefined-symbol", "missing-link-library") and "subject" in groups:
        groups["subject"] = re.sub(r"@.*", "", groups["subject"])
        if library := book.library_of(groups["subject"]):
            groups["library"] = library.name
            return rule.cause if library.cause == "undefined-symbol" else library.cause
    return rule.cause
