"""Goes on where exact wordings end: a class from a message's words, and the line that gives the reason.

A class found this way changes neither the failure's signature nor who is blamed.
"""

import itertools
import re

from ci_mpi.diagnosis import patterns
from ci_mpi.diagnosis.lines import LogLine, fold_quotes
from ci_mpi.diagnosis.matching import RuleMatch, plays
from ci_mpi.diagnosis.rulebook import UNKNOWN, Rule, Rulebook

_COMPLAINT = re.compile(
    r"(?i)(?<![\w/.=-])(error|fatal|fail(ed|ure|s)?|cannot|can't|could ?n[o']t|unable|invalid|bad"
    r"|no such|not found|unexpected|aborting|unrecognized|undefined|incompatible|no longer|refused"
    r"|but not defined|does not exist|not recognized)(?![\w/=-]|\.\w)"
)
_HARMLESS = re.compile(
    r"(?i)warn|ignor|no errors?|\b0 (errors?|fail)|error *[:=]? *[-\d]+\.\d"
    # It says how it goes on.
    r"|[,;.:-] +(so |will )?(using|use the|skip|disabl|fall(ing)? back|assuming|continuing|building without"
    r"|default|retrying|trying)"
    r"|\b(not be built|be (skipped|disabled))\b"
)
# A run got on with its work, or reports a count or a measure, as in "Failed steps: 2" and "L2 error: 1e-5".
_WENT_ON = re.compile(
    r"(?i)\bhello,? (world|from)\b(?!.*\b0,? (out )?of 1\b)|\b(wall ?clock|elapsed|total) time\b"
    r"|\bnormal (termination|end)|\bjob done\b|^\W*(ok|passed|success)\W*$"
    r"|(fail\w{0,5}|errors?) ?[:=] *0\b|^\W*failed( \w+)? ?[:=] *\d+$"
    r"|error(?! ?: *[a-z])[^:]{0,60}[ :=] {0,20}-?\d+(\.\d+|(\.\d*)?e[-+]?\d+)$"
)
_RULED = re.compile(r"\s*[-=]{40,}\s*")
_HEADING = re.compile(r"(?i)\b(error|fatal|failed|reasons?|successful) ?:\s*$")  # the message is below
_LEAD_IN = 8
_AFTERMATH = 6  # unindented lines that a program may print after it has said that it stops


def complains(line: LogLine) -> bool:
    return bool(_COMPLAINT.search(line.text)) and not _HARMLESS.search(line.text)


def inferred_class(book: Rulebook, found: RuleMatch) -> tuple[str, dict[str, str]] | None:
    """The class and groups of the first `wording` rule that fits the whole message."""
    text = fold_quotes(" ".join(word for line in _message(found) for word in line.text.split()))
    before = fold_quotes("\n".join(line.text for line in found.before))
    for rule in (rule for rule in book.rules if rule.role == "wording"):
        if patterns.search(rule.within, text) and (above := patterns.search(rule.preceded_by, before)):
            for match in filter(None, (patterns.search(pattern, text) for pattern in rule.match)):
                return rule.cause, above.groups | match.groups
    return None


def _message(found: RuleMatch) -> list[LogLine]:
    """The line, with the rest of its box or of its indented paragraph."""
    lines, at = found.nearby, found.nearby.index(found.shown)
    if at and _RULED.fullmatch(lines[at - 1].text):
        return [lines[at - 1], *itertools.takewhile(lambda line: not _RULED.fullmatch(line.text), lines[at:])]
    start = next((i for i in range(at, -1, -1) if not _goes_on(lines[i])), at)
    end = max(at, lines.index(found.line)) + 1
    if _HEADING.search(lines[end - 1].text):
        end = next((i + 1 for i in range(end, len(lines)) if lines[i].text.strip()), end)
    rest = list(itertools.takewhile(_goes_on, lines[end : end + 12]))
    if "file" in found.groups:  # What follows a compiler's error is mostly quoted source.
        return [*lines[at:end], *(line for line in rest[:2] if re.search(r"#\s*error", line.text))]
    return [*lines[start if lines[start].text.startswith("CMake Error") else at : end], *rest]


def _goes_on(line: LogLine) -> bool:
    return line.text[:1] in ("", " ", "\t")


def reason_before(book: Rulebook, lines: list[LogLine]) -> LogLine | None:
    """The first complaint in what a program said last. `lines` lead up to the word that it has ended."""
    last_words = itertools.takewhile(
        lambda line: not plays(book, "progress", line), reversed(lines[-_LEAD_IN:])
    )
    first, quiet = None, 0
    for line in last_words:
        if _HARMLESS.search(line.text) or plays(book, "harmless", line) or quiet > 2:
            break
        if _COMPLAINT.search(line.text):
            first, quiet = line, 0
        elif not (_goes_on(line) or _RULED.fullmatch(line.text)):
            quiet += 1
    return first


def closing_lines(book: Rulebook, tail: list[LogLine]) -> list[LogLine]:
    """What a log says after its last sign of going on."""

    def stalled(line: LogLine) -> bool:
        went_on = plays(book, "progress", line) or plays(book, "finished", line)
        return not (went_on or _WENT_ON.search(line.text.strip()))

    return list(itertools.takewhile(stalled, reversed(tail)))[::-1]


def declared_error(book: Rulebook, closing: list[LogLine]) -> LogLine | None:
    """The first of the lines with which a program says that it stops."""
    rules = [rule for rule in book.rules if rule.role == "last-words"]
    first, quiet = None, 0
    for at, line in reversed(list(enumerate(closing))):
        excused = _HARMLESS.search(line.text) or plays(book, "harmless", line)
        if not excused and any(_fits(rule, line, closing[at + 1 :]) for rule in rules):
            first, quiet = line, 0
        elif re.match(r"\S.*[A-Za-z]{3}", line.text) and (quiet := quiet + 1) > _AFTERMATH:
            break
    return first


def _fits(rule: Rule, line: LogLine, after: list[LogLine]) -> bool:
    text, below = fold_quotes(line.text.strip()), fold_quotes("\n".join(each.text for each in after))
    matches = any(patterns.search(pattern, text) for pattern in rule.match)
    return matches and patterns.search(rule.followed_by, below) is not None


def complaints_after(book: Rulebook, found: RuleMatch) -> list[LogLine]:
    """A script often says first that it failed, and then why."""
    later = found.nearby[found.nearby.index(found.shown) + 1 :]
    if any(plays(book, "trailer", line) for line in later):  # in a build they may be another command's
        return []
    own = itertools.takewhile(lambda line: not plays(book, "progress", line), later[:_LEAD_IN])
    return list(filter(complains, own))


def setting_class(book: Rulebook, lines: list[LogLine]) -> str:
    """The class that what was going on suggests, by the first `setting` rule that fits any line."""
    text = fold_quotes("\n".join(line.text.strip() for line in lines))
    rules = (rule for rule in book.rules if rule.role == "setting")
    fitting = (rule for rule in rules if any(patterns.search(f"(?m){one}", text) for one in rule.match))
    return next((rule.cause for rule in fitting), UNKNOWN)


def likely_lines(
    book: Rulebook, trailer: RuleMatch | None, lines: list[LogLine]
) -> tuple[LogLine | None, LogLine | None]:
    """For a failed job that no rule explains: the line next to its end, and its first complaint."""
    complaint = None
    if trailer is None or trailer.rule.role != "header":
        near = trailer.before[-6:] if trailer else lines
        complaint, near = reason_before(book, near), near[::-1]
    elif "target" in trailer.groups:  # ninja shows the command, and then its output
        near = list(itertools.takewhile(lambda line: not plays(book, "trailer", line), trailer.after[:8]))
        complaint = next((line for line in near[1:] if _COMPLAINT.search(line.text)), None)
    else:
        near = trailer.after[:8] if trailer.line.text.endswith(":") else []
    said = (
        line for line in near if re.search(r"[A-Za-z]{3}", line.text) and not plays(book, "progress", line)
    )
    return next(said, trailer.line if trailer else None), complaint
