"""Ordering versions as MPI projects spell them. The text itself is never rewritten."""

import re

_RELEASE = re.compile(r"\d{1,18}(?:\.\d{1,18})*", re.ASCII)
_PRERELEASE = re.compile(r"[-._]?(dev|alpha|a|beta|b|pre|rc)(?![a-z])[-._]?(\d{0,18})", re.I | re.ASCII)
_STAGES = {"dev": 0, "alpha": 1, "a": 1, "beta": 2, "b": 2, "pre": 3, "rc": 4}
_FINAL = 5

Order = tuple[tuple[int, ...], int, int, tuple[tuple[int, int, str], ...]]


def order(version: str) -> Order:
    """A sort key: 2.3a < 2.3rc2 < 2.3 < 2.3.7 < 2.3.7-1. A name with no number in front sorts last."""
    release = _RELEASE.match(version)
    numbers = [int(part) for part in release.group().split(".")] if release else [10**18]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    rest = version[release.end() :] if release else version
    stage, serial = _FINAL, 0
    if release and (pre := _PRERELEASE.match(rest)):
        stage, serial, rest = _STAGES[pre[1].lower()], int(pre[2] or 0), rest[pre.end() :]
    parts = re.findall(r"([0-9]{1,18})|([A-Za-z]+)", rest)
    return tuple(numbers), stage, serial, tuple((1, int(n), "") if n else (0, 0, word) for n, word in parts)


def is_prerelease(version: str) -> bool:
    return order(version)[1] != _FINAL


def release_of(version: str) -> str | None:
    """The leading numbers: 1.18.0 for 1.18.0-rc1."""
    release = _RELEASE.match(version)
    return release.group() if release else None


def series(version: str) -> str | None:
    """The first two parts of a version, or None if it starts with no number."""
    release = release_of(version)
    return release and ".".join([*release.split("."), "0"][:2])


def at_least(version: str, bound: str) -> bool:
    """Whether `version` is `bound` or later. Candidates count as the release that they lead to.

    The branch 4.3.x is past every 4.3 release.
    """
    version = re.sub(r"^([0-9.]+\.)x\b", rf"\g<1>{'9' * 18}", version)
    return order(version)[0] >= order(bound)[0]


def as_typed(version: str) -> str:
    """Drop the `v` of a tag's name."""
    return re.sub(r"^[vV](?=\d)", "", version)
