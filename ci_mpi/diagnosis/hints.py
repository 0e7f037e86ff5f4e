"""What to do about a failure, for its subject and for where it happened. No hint beats a wrong one."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import Template

from ci_mpi.diagnosis import patterns
from ci_mpi.diagnosis.lines import fold_quotes
from ci_mpi.diagnosis.rulebook import FailureClass, Hint, Remedy, Rulebook, SystemPackage

_FAMILIES = {"apt": "debian|ubuntu", "dnf": "fedora|rhel|centos|rocky|alma|oracle|amazon|amzn|ubi\\d"}
_BUILDING = ("configure", "make", "install")
_NAME = re.compile(r"(?<![\w/.])[A-Za-z]\w\w+(?:\.h)?(?![\w/])")
_ELSEWHERE = " If you have it already, check its version and give the build its prefix."


@dataclass(frozen=True)
class Situation:
    """Where a log comes from, as far as that is known."""

    mpi: str | None = None  # the recipe's name
    phase: str = ""
    release: str = ""  # as the matrix lists it, such as "mpich 4.2.1"
    system: str = ""  # an image's name, or the host's distribution
    docker_platform: str = ""  # the platform's name, if it takes `packages`


@dataclass(frozen=True)
class Complaint:
    """What a log says of a failure."""

    text: str
    values: Mapping[str, str]  # the groups of the rule that matched
    near: str = ""
    place: str = ""


def hint_for(book: Rulebook, cause: str, where: Situation, said: Complaint, specific: str = "") -> str:
    """`specific` is the hint of the rule that matched, if it has one."""
    fitting = list(_fitting(book, cause, where, said))
    own = specific or next((text for one, text in fitting if not one.adds), None)
    added = next((text for one, text in fitting if one.adds), "")
    hint = f"{_of_class(book, cause, where, said) if own is None else own} {added}"
    return Template(hint).safe_substitute({**said.values, "subject": said.values["subject"] or "it"}).strip()


def _fitting(book: Rulebook, cause: str, where: Situation, said: Complaint) -> Iterator[tuple[Hint, str]]:
    text, near = fold_quotes(said.text), fold_quotes(f"{said.text}\n{said.near}")
    for one in book.hints:
        if (
            cause in one.classes
            and (not one.mpi or where.mpi in one.mpi)
            and patterns.search(one.phase, where.phase)
            and patterns.search(one.subject, said.values["subject"])
            and (in_text := patterns.search(one.text, text))
            and (in_near := patterns.search(one.near, near))
            and (place := patterns.search(one.place, said.place))
        ):
            yield one, Template(one.hint).safe_substitute(in_near.groups | in_text.groups | place.groups)


def _of_class(book: Rulebook, cause: str, where: Situation, said: Complaint) -> str:
    kind, subject = book.classes[cause], said.values["subject"]
    # configure's reasons are prose, in which no rule can tell which word is the package.
    names = [subject] if subject else _NAME.findall(said.text) if kind.lacks == "libraries" else []
    advice = (_installation(book, kind, name, where) for name in names)
    hint = f"{next(filter(None, advice), kind.hint)} {kind.mpi_hints.get(where.mpi or '', '')}".strip()
    usual = next((one for one in workarounds(book, cause, subject, where.mpi) if one.likely), None)
    if usual and where.release and where.phase in _BUILDING:
        lines = "` and `".join(matrix_lines(usual.env, usual.configure))
        return f"{hint} In the matrix, add `{lines}` to {where.release}."
    return hint


def _package(book: Rulebook, lacks: str, name: str) -> SystemPackage | None:
    name = name if lacks == "headers" else name.rpartition("/")[2]
    for package in book.packages:
        # configure names a library by its header as often as by its name.
        library = f"(?:lib)?(?:{package.libraries})(?:\\.so)?|{package.headers}" if package.libraries else ""
        names = library if lacks == "libraries" else getattr(package, lacks)
        if name and names and patterns.search(f"(?i)^(?:{names})$", name):
            return package
    return None


def _installation(book: Rulebook, kind: FailureClass, name: str, where: Situation) -> str:
    if not (kind.lacks and (package := _package(book, kind.lacks, name))):
        return ""
    managers = [manager for manager, systems in _FAMILIES.items() if re.search(systems, where.system.lower())]
    if len(managers) != 1:
        how = f"the package `{package.apt}` (apt) or `{package.dnf}` (dnf). Install it."
    else:
        wanted = getattr(package, managers[0])
        how = f"{wanted}. Run `{managers[0]} install {wanted}` as root."
        if where.docker_platform:
            how = f"{wanted}. Add `packages: [{wanted}]` to the platform {where.docker_platform}."
    return f"{name} comes with {how}" + ("" if kind.lacks == "tools" else _ELSEWHERE)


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
        except KeyError, ValueError:
            continue  # it needs a subject or a library that this failure doesn't name


def matrix_lines(env: Mapping[str, str], configure: Sequence[str]) -> list[str]:
    variables = ", ".join(f"{name}: {json.dumps(value)}" for name, value in env.items())
    lines = (env and f"env: {{{variables}}}", configure and f"configure: {json.dumps(configure)}")
    return [line for line in lines if isinstance(line, str) and line]
