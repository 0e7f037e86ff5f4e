"""Names the root cause of a failed build from its log. Every function here is thread-safe."""

from __future__ import annotations

import dataclasses
import io
import posixpath
from collections.abc import Collection, Sequence
from pathlib import Path
from string import Template

from msgspec.structs import replace

from ci_mpi.diagnosis import patterns, rulebook
from ci_mpi.diagnosis.evidence import gather
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.diagnosis.lines import printable
from ci_mpi.diagnosis.probes import cmake_probe, configure_probe
from ci_mpi.diagnosis.reading import decompressed
from ci_mpi.diagnosis.root_cause import CHECK_FAILED, TEXT_LIMIT, CauseFinder, hint_for, underlying
from ci_mpi.diagnosis.rulebook import Remedy, Rulebook
from ci_mpi.diagnosis.signature import signature

__all__ = ["Remedy", "diagnose", "diagnose_stream", "known_classes", "remedies", "rules_digest", "stated"]


def diagnose(
    log: Path,
    *,
    failed: bool = False,
    build_dir: Path | None = None,
    mpi: str | None = None,
    roots: Sequence[str] = (),
    rules: Sequence[Path] = (),
    infer: bool = True,
) -> Failure | None:
    """The root cause, or None if nothing failed. With `failed`, the caller knows that something did.

    `build_dir` is searched for configure's and CMake's logs. `roots` are prefixes to strip from locations.
    Without `infer`, only a rule that knows the exact message gives a class.
    """
    with log.open("rb") as stream:
        return diagnose_stream(
            stream, failed=failed, build_dir=build_dir, mpi=mpi, roots=roots, rules=rules, infer=infer
        )


def diagnose_stream(
    stream: io.BufferedReader,
    *,
    failed: bool = False,
    build_dir: Path | None = None,
    mpi: str | None = None,
    roots: Sequence[str] = (),
    rules: Sequence[Path] = (),
    infer: bool = True,
) -> Failure | None:
    book = rulebook.load(rules)
    exact = CauseFinder(book, mpi, [posixpath.normpath(root) for root in roots], infer=False)
    evidence = gather(book, decompressed(stream), failed=failed)
    unaided = exact.root_cause(evidence, failed=failed)
    failure = dataclasses.replace(exact, infer=infer).root_cause(evidence, failed=failed)
    # Words are no reason to leave the check's own output unread: it may show the machine's fault.
    if unaided and failure and build_dir and build_dir.is_dir() and unaided.cause in CHECK_FAILED:
        return _with_probe(book, exact, failure, build_dir)
    return failure


def _with_probe(book: Rulebook, finder: CauseFinder, failure: Failure, build_dir: Path) -> Failure:
    if "configure: error: " in failure.text:
        probe = configure_probe(build_dir, failure.text)
    else:
        probe = cmake_probe(build_dir, failure.text) if "CMake Error" in failure.excerpt else None
    if probe is None:
        return failure
    evidence = gather(book, io.BytesIO(probe.output), failed=True, first_line=probe.first_line)
    inner = finder.root_cause(evidence, failed=True) if evidence.causes else None
    return underlying(failure, replace(inner, log=probe.log, further=())) if inner else failure


def stated(
    cause: str, subject: str | None, text: str, *, mpi: str | None = None, rules: Sequence[Path] = ()
) -> Failure:
    """A failure that the runner saw for itself, with no log to read it from."""
    kind = rulebook.load(rules).classes[cause]
    return Failure(
        cause=cause,
        subject=subject,
        signature=signature(cause, subject or ""),
        hint=hint_for(kind, "", mpi, {"subject": subject or "it"}),
        text=printable(text)[:TEXT_LIMIT],
        machinery=kind.machinery,
    )


def rules_digest(rules: Sequence[Path] = ()) -> str:
    """Two failures were read under the same rules if this is the same for both."""
    return rulebook.digest(rules)


def known_classes(rules: Sequence[Path] = ()) -> Collection[str]:
    return rulebook.load(rules).classes.keys()


def remedies(failure: Failure, *, mpi: str | None = None, rules: Sequence[Path] = ()) -> list[Remedy]:
    """Workarounds worth a scratch build: the failure's own, then those of the causes listed under it."""
    book = rulebook.load(rules)
    found: list[Remedy] = []
    for each in (failure, *failure.further):
        values = {"subject": each.subject} if each.subject else {}
        if library := book.library_of(each.subject or ""):
            values["library"] = library.name
        for remedy in book.classes[each.cause].remedies if each.cause in book.classes else ():
            if (remedy.mpi and mpi not in remedy.mpi) or not patterns.search(
                remedy.subject, each.subject or ""
            ):
                continue
            try:
                filled = Remedy(
                    env={name: Template(value).substitute(values) for name, value in remedy.env.items()},
                    configure=tuple(Template(option).substitute(values) for option in remedy.configure),
                )
            except (KeyError, ValueError):
                continue  # it needs a subject or a library that this failure doesn't name
            if filled not in found:
                found.append(filled)
    return found
