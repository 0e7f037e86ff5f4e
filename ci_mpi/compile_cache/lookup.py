"""Decides whether an earlier compile's outputs can stand in for this one, and records those that run."""

import contextlib
import logging
import os
import posixpath
import re
import stat
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import msgspec

from ci_mpi.compile_cache import header_diff, includes, macros
from ci_mpi.compile_cache.channel import Request
from ci_mpi.compile_cache.command import Command, parse
from ci_mpi.compile_cache.compiler import Compiler, Compilers
from ci_mpi.compile_cache.content import Content, digest
from ci_mpi.compile_cache.files import Files
from ci_mpi.compile_cache.lexer import FATAL_WARNINGS
from ci_mpi.compile_cache.pack_store import PackEntry, PackStore
from ci_mpi.compile_cache.tree import CacheMiss, Tree

_log = logging.getLogger(__name__)

REUSED = "reused"
_LIBTOOL_BANNER = re.compile(rb"^# (Generated automatically by|Libtool was configured on host) .*", re.M)
_LIBTOOL_OBJECTS = re.compile(rb"^pic_object=(.*)\n(?:#.*\n|\n)*non_pic_object=(.*)$", re.MULTILINE)


@dataclass(frozen=True)
class _Compile:
    command: Command
    compiler: Compiler
    directory: str
    key: bytes
    start_ns: int

    def path(self, name: str) -> str:
        return name if name[0] == "/" else f"{self.directory}/{name}"

    def inputs(self, dependency_file: bytes) -> list[str]:
        return list(map(self.path, includes.prerequisites(dependency_file)))

    def objects(self) -> tuple[str, str]:
        """The names of the PIC and the plain object, from the output's directory."""
        name = posixpath.basename(self.command.output)
        plain = name.removesuffix(".lo") + ".o" if self.command.libtool else name
        return f".libs/{plain}", plain

    def beside_output(self, name: str) -> str:
        return self.path(posixpath.join(posixpath.dirname(self.command.output), name))


class Lookup:
    def __init__(self, tree: Tree, packs: PackStore, run: Callable[[str], bytes]) -> None:
        self._toolchain = tree.toolchain
        self._packs = packs
        self._files = Files(tree, run)
        self._compilers = Compilers(run, tree.path)
        self._search = includes.Search(self._files)
        self._differences: dict[tuple[bytes, bytes], header_diff.HeaderDiff | None] = {}
        self._libtool = lru_cache(maxsize=16)(_libtool_identity)
        self._running: dict[tuple[str, str], _Compile] = {}

    def answer(self, request: Request) -> str:
        """What hook.sh is to do."""
        self._files.now_ns = request.time_ns
        try:
            if not request.compiled:
                return self._before(request)
            if job := self._running.pop((request.directory, request.line), None):
                self._record(job)
        except (CacheMiss, OSError) as miss:
            _log.debug("not stored: %s: %s", request.line[-100:], miss)
        return "pass"

    def _before(self, request: Request) -> str:
        job = self._understand(request)
        for entry in self._packs.entries(job.key):
            try:
                self._reuse(job, entry)
            except (CacheMiss, OSError) as miss:
                _log.debug("not reused: %s: %s", job.command.output, miss)
            else:
                return f"{REUSED} {job.command.announce}"
        self._running[request.directory, request.line] = job
        return "watch"

    def _understand(self, request: Request) -> _Compile:
        def is_file(name: str) -> bool:
            status = self._files.status(posixpath.join(request.directory, name))
            return status is not None and stat.S_ISREG(status.st_mode)

        command = parse(request.line, is_file)
        compiler = self._compilers.of(command, request.exports)
        libtool = b""
        if command.libtool:
            libtool = self._libtool(
                self._files.header(posixpath.join(request.directory, command.libtool)).value
            )
        key = digest(self._toolchain, compiler.identity, libtool, request.directory, "\0".join(command.words))
        return _Compile(command, compiler, request.directory, key, request.time_ns)

    def _reuse(self, job: _Compile, entry: PackEntry) -> None:
        source = self._files.read(job.path(job.command.source)).value
        if source.digest != entry.inputs[0]:
            raise CacheMiss("the source has changed")
        dependencies = zlib.decompress(entry.dependencies)
        paths = job.inputs(dependencies)
        contents = [source, *[self._files.header(path).value for path in paths[1:]]]
        digests = [content.digest for content in contents]
        values, presence, moved = macros.UNTRACKED, frozenset[bytes](), []
        for path, old, new in zip(paths, entry.inputs, contents, strict=True):
            if old != new.digest:
                change = None if job.command.sees_everything else self._difference(old, new)
                if change is None or (change.moved and (job.command.sees_lines or job.compiler.debugs)):
                    raise CacheMiss(f"{path} has changed")
                values |= change.values | {FATAL_WARNINGS}
                presence |= change.presence
                moved += [new] * change.moved
        if entry.pic is not None and entry.plain is not None:
            # Of libtool's two compiles, only the second, without these, leaves a dependency file.
            values |= macros.PIC
            presence |= macros.PIC
        read = dict(zip(digests, contents, strict=True))
        read |= {made.digest: made for made in (*_given(job.command.definitions), job.compiler.predefined)}
        macros.refuse_macros(values, presence, read)
        for header in moved:
            macros.refuse_lines(header, read)
        # Nothing is being compiled, so no file is too new.
        if self._outcome(job, paths, contents, 1 << 63) != entry.search:
            raise CacheMiss("a header has appeared or gone")
        self._restore(job, entry, dependencies)
        with contextlib.suppress(CacheMiss, OSError):
            self._packs.add(job.key, msgspec.structs.replace(entry, inputs=digests), contents[1:])

    def _difference(self, old: bytes, new: Content) -> header_diff.HeaderDiff | None:
        if (old, new.digest) not in self._differences:
            self._differences[old, new.digest] = None
            self._differences[old, new.digest] = header_diff.difference(self._packs.header(old), new.data)
        return self._differences[old, new.digest]

    def _outcome(self, job: _Compile, paths: list[str], contents: list[Content], start_ns: int) -> bytes:
        # -include looks in the current directory first.
        searched = (*job.command.searched, *job.compiler.searched, *(["."] if job.command.forced else []))
        return self._search.outcome(paths, contents, map(job.path, searched), start_ns)

    def _restore(self, job: _Compile, entry: PackEntry, dependencies: bytes) -> None:
        self._files.write(job.path(job.command.dependency_file), dependencies, entry.mode)
        for name, data in zip(job.objects(), (entry.pic, entry.plain), strict=True):
            if data is not None:
                self._files.write(job.beside_output(name), data, entry.mode)
        if entry.libtool_object is not None:
            self._files.write(job.path(job.command.output), entry.libtool_object, entry.mode)

    def _record(self, job: _Compile) -> None:
        dependencies = self._written(job, job.path(job.command.dependency_file))
        paths = job.inputs(dependencies)
        if posixpath.normpath(paths[0]) != posixpath.normpath(job.path(job.command.source)):
            raise CacheMiss("the dependency file is another source's")
        seen = [self._files.read(job.path(job.command.source)), *map(self._files.header, paths[1:])]
        if max(file.changed_ns for file in seen) >= job.start_ns:
            raise CacheMiss("an input changed during the compile")
        contents = [file.value for file in seen]
        output = job.path(job.command.output)
        libtool_object = self._written(job, output) if job.command.libtool else None
        pic, plain = (
            self._written(job, job.beside_output(name)) if made else None
            for name, made in zip(job.objects(), _objects_made(job, libtool_object), strict=True)
        )
        status = self._files.status(output)
        if status is None:
            raise CacheMiss("the object is gone")
        entry = PackEntry(
            dependencies=zlib.compress(dependencies, 1),
            inputs=[content.digest for content in contents],
            search=self._outcome(job, paths, contents, job.start_ns),
            mode=stat.S_IMODE(status.st_mode),
            pic=pic,
            plain=plain,
            libtool_object=libtool_object,
        )
        self._packs.add(job.key, entry, contents[1:])

    def _written(self, job: _Compile, path: str) -> bytes:
        seen = self._files.read_output(path)
        if seen.changed_ns < job.start_ns:
            raise CacheMiss(f"the compile didn't write {path}")
        return seen.value


@lru_cache(maxsize=64)
def _given(definitions: tuple[str, ...]) -> list[Content]:
    """Each -D as a file that defines the macro, and uses all its words."""
    lines = (os.fsencode(definition.replace("=", " ", 1)) for definition in definitions)
    return [Content(b"#define %b\n%b\n" % (line, line)) for line in lines]


def _libtool_identity(script: Content) -> bytes:
    if b"GNU Libtool" not in script.data:
        raise CacheMiss("not GNU Libtool")
    # The banner names the package's version and the machine.
    return digest(_LIBTOOL_BANNER.sub(b"", script.data, count=2))


def _objects_made(job: _Compile, libtool_object: bytes | None) -> list[bool]:
    """Whether there is a PIC object, and whether a plain one."""
    if libtool_object is None:
        return [False, True]
    listed = _LIBTOOL_OBJECTS.search(libtool_object)
    names = [os.fsdecode(name).strip("'") for name in listed.groups()] if listed else ["", ""]
    if any(name not in ("none", usual) for name, usual in zip(names, job.objects(), strict=True)):
        raise CacheMiss("libtool wrote unusual objects")
    return [name != "none" for name in names]
