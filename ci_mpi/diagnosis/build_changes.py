"""What two logs of one build show to have changed: a command's flags, and configure's answers."""

import posixpath
import re
from collections.abc import Iterator

_ANSWER = re.compile(r"^(?:checking (.+?)\.\.\. (?:\(cached\) )?|-- (.+?) - )(\S.*)$", re.MULTILINE)
_TOOL = re.compile(
    r"(?:^|[\s/-])(?:g?cc|[cg]\+\+|clang\+*|gfortran|flang|nvcc|i[cf]p?x|mpi\w+|ld)(?:-\d+)?\s"
)
_OUTPUT = re.compile(r"\s-o\s+(\S+)")
_REACH = 1 << 18  # characters before a fault, in which its command is sought


def changed_answers(good: str, bad: str, fault: str) -> list[str]:
    """Each check that both logs have and answer differently. Those that `fault` has a word of come first."""
    before, after = ({m[1] or m[2]: m[3].strip() for m in _ANSWER.finditer(log)} for log in (good, bad))
    changed = [
        f"{question}: {before[question]} -> {answer}"
        for question, answer in after.items()
        if before.get(question, answer) != answer and not re.search(r"(?i)\b(?:version|date)\b$", question)
    ]
    words = _words(fault)
    return sorted(changed, key=lambda change: not words & _words(change.rpartition(": ")[0]))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]\w{3,}", text.lower()))


def changed_flags(good: str, before_fault: str, file: str) -> list[str]:
    """What the failing command lost (-) and gained (+). It is the last to name `file`, or to link."""
    name = re.compile(rf"[\s/'`]{re.escape(posixpath.basename(file))}(?:\s|$)")
    for command in reversed(list(_commands(before_fault[-_REACH:], ""))):
        compiles = " -c " in command
        if (file and name.search(command)) or not (compiles or (file and not file.endswith(".o"))):
            break
    else:
        return []
    output = _OUTPUT.search(command)
    mark = output[0] if output else posixpath.basename(file)
    twins = [one for one in _commands(good, mark) if not output or f"{mark} " in f"{one} "] if mark else []
    if not twins:
        return []
    new = dict.fromkeys(command.split())
    old = dict.fromkeys(min(twins, key=lambda twin: len(set(twin.split()) ^ set(new))).split())
    return [f"- {word}" for word in old if word not in new] + [f"+ {word}" for word in new if word not in old]


def _commands(log: str, mark: str) -> Iterator[str]:
    for line in log.split("\n"):
        if (
            mark in line
            and " -" in line
            and _TOOL.search(line)
            and not re.search(r"(?:error|warning):", line)
        ):
            yield line
