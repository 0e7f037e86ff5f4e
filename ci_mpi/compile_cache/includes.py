"""Which files a compile read, and which it would find: a new header can shadow one that hasn't changed."""

import os
import stat
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial
from itertools import compress

from ci_mpi.compile_cache.content import Content, digest
from ci_mpi.compile_cache.files import Files
from ci_mpi.compile_cache.include_scan import steps
from ci_mpi.compile_cache.tree import CacheMiss


def prerequisites(dependency_file: bytes) -> list[str]:
    """Those of the first rule: the source, then every header."""
    rule = os.fsdecode(dependency_file).replace("\\\n", " ").partition("\n")[0]
    paths = rule.partition(": ")[2].split()
    if not paths or "\\" in rule or "$" in rule or "\0" in rule:
        raise CacheMiss("an unusual dependency file")
    return paths


class Search:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._names_under = lru_cache(maxsize=8)(lambda directories: cache(partial(_names, directories)))

    def outcome(
        self, paths: Sequence[str], contents: Sequence[Content], searched: Iterable[str], start_ns: int
    ) -> bytes:
        """A digest of every file that has an included name, in any directory that could be searched for it.

        While that stays the same, every #include and __has_include comes out the same.
        """
        named, quoted, computed, once = zip(*[content.includes for content in contents], strict=True)
        homes = list(map(_home, paths))
        general = frozenset([*map(_tidy, searched), *compress(homes, computed)])
        # A name that a macro provisioner shows only in the path that it led to.
        names = set[str]().union(*named, *map(self._names_under(general), paths[1:]))
        # A macro may carry `__has_include("x")` into any file, and then it looks beside that one.
        beside = set[str]().union(*quoted)
        found: list[str] = []
        for directory in general:
            self._walk(directory, "./", names, start_ns, found)
        for directory in set(homes) - general:
            self._walk(directory, "./", beside, start_ns, found)
        if "/" in names:
            self._walk("/", "/", names, start_ns, found)
        if any(once):
            found += self._aliases(list(compress(zip(paths, contents, strict=True), once)), found)
        return digest("\0".join(sorted(found)))

    def _walk(self, directory: str, way: str, names: set[str], start_ns: int, found: list[str]) -> None:
        seen = self._files.listing(directory)
        listing = seen.value
        if listing.precompiled:
            raise CacheMiss(f"{directory} holds a precompiled header")
        for part in listing.names & names:
            name = way + part
            if name + "/" in names:
                self._walk(f"{directory}/{part}", name + "/", names, start_ns, found)
            if name not in names:
                continue
            path = f"{directory}/{part}"
            if part in listing.irregular or seen.changed_ns >= start_ns:
                status = self._files.status(path)
                if status is None or stat.S_ISDIR(status.st_mode):
                    continue
                if status.st_ctime_ns >= start_ns:
                    raise CacheMiss(f"{path} appeared during the compile")
            found.append(path)

    def _aliases(self, once: list[tuple[str, Content]], found: list[str]) -> list[str]:
        """GCC doesn't list a `#pragma once` file again under another name, nor a copy with the same time."""
        originals = {content.digest: self._files.resolve(path) for path, content in once}
        aliases = []
        for path in found:
            if original := originals.get(self._files.header(path).value.digest):
                if original != self._files.resolve(path):
                    raise CacheMiss(f"{path} is a copy of a header that is included only once")
                aliases.append(f"{path} is {original}")
        return aliases


@lru_cache(maxsize=4096)
def _tidy(path: str) -> str:
    """Not normpath: `..` after a link doesn't lead back."""
    return "/" + "/".join(part for part in path.split("/") if part not in ("", "."))


@lru_cache(maxsize=4096)
def _home(path: str) -> str:
    return _tidy(path.rpartition("/")[0])


def _names(directories: frozenset[str], path: str) -> tuple[str, ...]:
    """The names under which a path could have been found in these directories."""
    return _steps(tuple(name for above, name in _splits(path) if above in directories))


_steps = lru_cache(maxsize=4096)(steps)


@lru_cache(maxsize=2048)
def _splits(path: str) -> list[tuple[str, str]]:
    """Every way to read a path as a directory and a name."""
    path = _tidy(path)
    return [(path[:at] or "/", path[at + 1 :]) for at, letter in enumerate(path) if letter == "/"]
