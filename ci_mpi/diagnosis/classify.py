"""Names the root cause of a failed build from its log. Every function here is thread-safe."""

import dataclasses
import io
import posixpath
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from ci_mpi.diagnosis import rulebook
from ci_mpi.diagnosis.evidence import gather
from ci_mpi.diagnosis.failure import Failure
from ci_mpi.diagnosis.hints import Complaint, Situation, hint_for, workarounds
from ci_mpi.diagnosis.lines import printable
from ci_mpi.diagnosis.passing_log import PassingLog
from ci_mpi.diagnosis.probes import cmake_probe, configure_probe
from ci_mpi.diagnosis.reading import decompressed
from ci_mpi.diagnosis.root_cause import CHECK_FAILED, TEXT_LIMIT, CauseFinder, underlying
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
    where: Situation | None = None,
    against: Path | None = None,
) -> Failure | None:
    """The root cause, or None if nothing failed. With `failed`, the caller knows that something did.

    `build_dir` is searched for configure's and CMake's logs. `roots` are prefixes to strip from locations.
    Without `infer`, only a rule that knows the exact message gives a class. `where` tells more than `mpi`
    does, for the hint's sake. `against` is a log of the same build when it passed.
    """
    with log.open("rb") as stream:
        return diagnose_stream(
            stream,
            failed=failed,
            build_dir=build_dir,
            mpi=mpi,
            roots=roots,
            rules=rules,
            infer=infer,
            where=where,
            against=against,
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
    where: Situation | None = None,
    against: Path | None = None,
) -> Failure | None:
    book = rulebook.load(rules)
    passing = None
    if against:
        with against.open("rb") as good:
            passing = PassingLog(good)
    exact = CauseFinder(
        book,
        where or Situation(mpi),
        [posixpath.normpath(root) for root in roots],
        infer=False,
        passing=passing,
    )
    evidence = gather(book, decompressed(stream), failed=failed, passing=passing)
    unaided = exact.root_cause(evidence, failed=failed)
    failure = dataclasses.replace(exact, infer=infer, from_outside=not failed).root_cause(
        evidence, failed=failed
    )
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
    book = rulebook.load(rules)
    return Failure(
        cause=cause,
        subject=subject,
        signature=signature(cause, subject or ""),
        hint=hint_for(book, cause, Situation(mpi), Complaint(text, {"subject": subject or ""})),
        text=printable(text)[:TEXT_LIMIT],
        machinery=book.classes[cause].machinery,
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
        found += [one for one in workarounds(book, each.cause, each.subject or "", mpi) if one not in found]
    return found
