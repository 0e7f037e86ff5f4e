"""What to do about a failure, for its subject and for where it happened. No hint beats a wrong one."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import Template

from ci_mpi.diagnosis import patterns
from ci_mpi.diagnosis.rulebook import FailureClass, Remedy, Rulebook, SystemPackage

_FAMILIES = {"apt": "debian|ubuntu", "dnf": "fedora|rhel|centos|rocky|alma|oracle|amazon|amzn|ubi\\d"}
_BUILDING = ("configure", "make", "install")


@dataclass(frozen=True)
class Situation:
    """Where a log comes from, as far as that is known."""

    mpi: str | None = None  # the recipe's name
    phase: str = ""
    release: str = ""  # as the matrix lists it, such as "mpich 4.2.1"
    system: str = ""  # an image's name, or the host's distribution
    docker_platform: str = ""  # the platform's name, if it takes `packages`


def hint_for(
    book: Rulebook, cause: str, where: Situation, text: str, values: Mapping[str, str], specific: str = ""
) -> str:
    """`values` are the groups of the rule that matched `text`, and `specific` is that rule's own hint."""
    kind, subject = book.classes[cause], values.get("subject", "")
    fitting = (
        case.hint
        for case in kind.cases
        if (not case.mpi or where.mpi in case.mpi)
        and patterns.search(case.subject, subject)
        and patterns.search(case.text, text)
        and patterns.search(case.phase, where.phase)
    )
    if (hint := specific or next(fitting, None)) is None:
        package = _package(book, kind, subject)
        hint = _installation(package, where) if package else kind.hint
        hint += f" {kind.mpi_hints.get(where.mpi or '', '')}"
        usual = next((one for one in workarounds(book, cause, subject, where.mpi) if one.likely), None)
        if usual and where.release and where.phase in _BUILDING:
            lines = "` and `".join(matrix_lines(usual.env, usual.configure))
            hint = f"{hint.strip()} In the matrix, add `{lines}` to {where.release}."
    return Template(hint).safe_substitute({**values, "subject": subject or "it"}).strip()


def _package(book: Rulebook, kind: FailureClass, subject: str) -> SystemPackage | None:
    if not (kind.lacks and subject):
        return None
    name = subject if kind.lacks == "headers" else subject.rpartition("/")[2]
    for package in book.packages:
        # configure names a library by its header as often as by its name.
        library = f"(?:lib)?(?:{package.libraries})(?:\\.so)?|{package.headers}" if package.libraries else ""
        names = library if kind.lacks == "libraries" else getattr(package, kind.lacks)
        if names and patterns.search(f"(?i)^(?:{names})$", name):
            return package
    return None


def _installation(package: SystemPackage, where: Situation) -> str:
    managers = [name for name, systems in _FAMILIES.items() if re.search(systems, where.system.lower())]
    if len(managers) != 1:
        return f"$subject comes with the package `{package.apt}` (apt) or `{package.dnf}` (dnf). Install it."
    name = getattr(package, managers[0])
    if where.docker_platform:
        return (
            f"$subject comes with {name}. Add `packages: [{name}]` to the platform {where.docker_platform}."
        )
    return f"$subject comes with {name}. Run `{managers[0]} install {name}` as root."


def workarounds(book: Rulebook, cause: str, subject: str, mpi: str | None) -> Iterator[Remedy]:
    values = {"subject": subject} if subject else {}
    if library := book.library_of(subject):
        values["library"] = library.name
    for remedy in book.classes[cause].remedies if cause in book.classes else ():
        if (remedy.mpi and mpi not in remedy.mpi) or not patterns.search(remedy.subject, subject):
            continue
        try:
            yield Remedy(
                env={name: Template(value).substitute(values) for name, value in remedy.env.items()},
                configure=tuple(Template(option).substitute(values) for option in remedy.configure),
                likely=remedy.likely,
            )
        except (KeyError, ValueError):
            continue  # it needs a subject or a library that this failure doesn't name


def matrix_lines(env: Mapping[str, str], configure: Sequence[str]) -> list[str]:
    variables = ", ".join(f"{name}: {json.dumps(value)}" for name, value in env.items())
    lines = (env and f"env: {{{variables}}}", configure and f"configure: {json.dumps(configure)}")
    return [line for line in lines if isinstance(line, str) and line]
