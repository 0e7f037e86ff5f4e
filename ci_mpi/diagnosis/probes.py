"""Finds, in configure's and CMake's own logs, the output of the check that stopped them.

The build that wrote the directory is not trusted: only regular files are read, and no link is followed.
"""

import itertools
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_LARGEST = 32 << 20
_DEEPEST = 8
_CMAKE_LOGS = ("CMakeConfigureLog.yaml", "CMakeError.log")
_CONFIGURE_ERROR = re.compile(rb"\n[^\s:]*configure:\d+: error: (?!in [`'])([^\n]*)")
_CHECK = re.compile(rb"\n[^\s:]*configure:\d+: checking ([^\n]*)")
_CMAKE_CHECK = re.compile(rb"\n  -\n|\n(?:Determining|Performing|Compiling|Checking|Detecting) ")


class Probe(NamedTuple):
    log: str  # relative to the build directory
    first_line: int
    output: bytes


def configure_probe(build_dir: Path, message: str) -> Probe | None:
    """The last check before `message`, in the config.log that stopped with it."""
    wanted = message.partition("error: ")[2].split()[:8]
    for name, data in _logs(build_dir, ("config.log",)):
        for error in _CONFIGURE_ERROR.finditer(data):
            if error[1].decode(errors="replace").split()[:8] == wanted:
                start = _related_checks(data, error.start(), message.lower())
                return _probe(name, data, start, error.start())
    return None


def _related_checks(data: bytes, end: int, message: str) -> int:
    """Where the last check starts, passing over those that ran nothing and only sum up earlier ones."""
    starts = [check.start() for check in _CHECK.finditer(data, 0, end)]
    for start in reversed(starts[-3:]):
        if b": $? = " in data[start:end]:
            return start
        if "requested" not in message and "not found" not in message:
            break
    return starts[-1] if starts else 0


def cmake_probe(build_dir: Path, message: str) -> Probe | None:
    """The last failed check, if it is about something that `message` names."""
    words = {word.lower().encode() for word in re.findall(r"[A-Z][A-Za-z0-9]{2,}", message)}
    words -= {b"could", b"not", b"cmake", b"error", b"the", b"found"}
    for name, data in _logs(build_dir, _CMAKE_LOGS):
        edges = [0, *(check.start() for check in _CMAKE_CHECK.finditer(data)), len(data)]
        for start, end in reversed(list(itertools.pairwise(edges))[-8:]):
            check = data[start:end].lower()
            if re.search(rb"exitcode: [1-9]|failed", check) and any(word in check for word in words):
                return _probe(name, data, start, end)
    return None


def _probe(name: str, data: bytes, start: int, end: int) -> Probe:
    return Probe(name, data.count(b"\n", 0, start) + 1, data[start:end] + b"\n")


def _logs(build_dir: Path, names: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    for folder, subfolders, files, descriptor in os.fwalk(build_dir.resolve()):
        relative = Path(folder).relative_to(build_dir.resolve())
        subfolders[:] = sorted(subfolders) if len(relative.parts) < _DEEPEST else []
        for name in names:
            if name in files and (data := _regular_file(name, descriptor)):
                yield str(relative / name), data


def _regular_file(name: str, folder: int) -> bytes:
    try:
        if not stat.S_ISREG(os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode):
            return b""
        # The flags hold even if the file is swapped after the check above.
        with open(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb") as file:
            return file.read(_LARGEST) or b""
    except OSError:
        return b""
