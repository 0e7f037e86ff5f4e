"""What has changed in a working directory, and whether make can be trusted to follow it."""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ci_mpi.inputs.directories import File

BUILD_SYSTEM = re.compile(
    r"(^|/)((config|confdb|maint|m4|build-aux|cmake)/|(configure|autogen\.|(GNU)?[Mm]akefile)[^/]*$"
    r"|(VERSION|CMakeLists\.txt|meson\.build|ltmain\.sh|config\.(guess|sub))$)|\.(ac|am|in|m4|mk|cmake)$"
)
_COMPILED = re.compile(r"\.(c|cc|cpp|cxx|C|cu|[fF](77|90|03|08)?|[sS]|l|y)$")
_INCLUDED = re.compile(r"\.(h|hh|hpp|hxx|cuh|inc|def|inl)$")
_PROSE = re.compile(r"\.(md|rst|adoc)$|(^|/)(README|NEWS|CHANGES|AUTHORS|LICENSE)[^/]*$")
# What editors and their tools leave. No build reads these.
_LITTER = re.compile(
    r"(~|#|\.(sw[a-p]|orig|rej|bak|DS_Store))$|(^|/)(\.#|\.(cache|idea|vscode)(/|$)|(tags|TAGS|cscope\.\w+)$)"
)


@dataclass(frozen=True)
class Edits:
    before: Mapping[str, File]
    after: Mapping[str, File]

    @cached_property
    def names(self) -> list[str]:
        """Of the files that were changed, added or deleted. Times play no part."""
        names = {**self.before, **self.after}
        return [name for name in names if _content(self.before, name) != _content(self.after, name)]

    @property
    def retimed(self) -> str | None:
        """A file of the build system with a new time, which is how a stale one gets mended."""
        kept = (name for name, file in self.after.items() if name in self.before)
        moved = (name for name in kept if self.before[name].mtime != self.after[name].mtime)
        return next(filter(BUILD_SYSTEM.search, moved), None)

    def beyond_make(self, has_autogen: bool, tracks_headers: Callable[[], bool]) -> str | None:
        """Why the tree must be configured afresh, if it must."""
        for name in (name for name in self.names if not _LITTER.search(name)):
            old, new = self.before.get(name), self.after.get(name)
            if not new:
                return f"{name} was deleted"
            if BUILD_SYSTEM.search(name):
                return f"the build system changed in {name}"
            if has_autogen and not any(kind.search(name) for kind in (_COMPILED, _INCLUDED, _PROSE)):
                return f"autogen may read {name}, which changed"
            if new.link or (old and (old.link or not old.content or not new.content)):
                return f"the link or directory {name} changed"
            if not old and (_COMPILED.search(name) or posixpath.basename(name) in self._basenames):
                return f"{name} is new, and make might not see it"  # by a glob, or hiding another header
            if old and _INCLUDED.search(name) and not tracks_headers():
                return f"{name} changed, and the makefiles don't track headers"
        return None

    @cached_property
    def _basenames(self) -> set[str]:
        return set(map(posixpath.basename, self.before))


def _content(files: Mapping[str, File], name: str) -> str | None:
    return files[name].content if name in files else None
