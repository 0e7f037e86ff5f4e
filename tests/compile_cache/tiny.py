"""A tiny real autotools project, built over and over at one path, as the versions of a cell are."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ci_mpi.compile_cache.session import CacheSession, CompileCache, Tree

PROJECT = {
    "configure.ac": """\
AC_INIT([tiny], [1.0.7])
AM_INIT_AUTOMAKE([foreign subdir-objects no-dist])
AM_SILENT_RULES([yes])
AC_CONFIG_HEADERS([config.h])
AC_PROG_CC
LT_INIT([disable-static])
AC_CONFIG_FILES([Makefile sub/Makefile])
AC_OUTPUT
""",
    "Makefile.am": """\
SUBDIRS = sub
lib_LTLIBRARIES = libtiny.la
libtiny_la_SOURCES = version.c
nodist_libtiny_la_SOURCES = made.c
libtiny_la_LIBADD = sub/libsub.la
bin_PROGRAMS = tiny
tiny_SOURCES = main.c
tiny_CFLAGS = -DGREETING='"hello, world"'
tiny_LDADD = libtiny.la
made.c: made.txt
\techo "int made(void) { return `cat $(srcdir)/made.txt`; }" >$@ && sleep 0.02
""",
    "sub/Makefile.am": """\
AM_CPPFLAGS = -I$(top_builddir)/early -I$(top_srcdir)/first -I$(top_srcdir)/second
noinst_LTLIBRARIES = libsub.la
libsub_la_SOURCES = deep/unit.c
-include $(srcdir)/extra.mk
""",
    "version.c": '#include "config.h"\nconst char *version(void) { return PACKAGE_VERSION; }\n',
    "made.txt": "1\n",
    "main.c": '#include "config.h"\n#include <stdio.h>\nint main(void) { return puts(GREETING) < 0; }\n',
    "sub/deep/unit.c": '#include "config.h"\n#include "unit.h"\nint unit(void) { return VALUE; }\n',
    "second/unit.h": "#define VALUE 1\n",
}
ENVIRONMENT = {"PATH": os.environ["PATH"], "LC_ALL": "C", "SOURCE_DATE_EPOCH": "1700000000"}
# Every file of every version gets this time, so that no test can pass by way of timestamps.
LONG_AGO = 1_000_000_000

Edits = Mapping[str, str | Path | None]  # a file's text, or a link's target, or None to delete it


@dataclass
class Project:
    work: Path
    configured: Path
    cache: Path
    limit: int = 1 << 30
    toolchain: str = "pinned"
    env: dict[str, str] = field(default_factory=dict)
    log: str = ""

    def unpack(self, edits: Edits) -> None:
        """A fresh, configured tree with these edits, by paths from the work directory."""
        shutil.rmtree(self.work, ignore_errors=True)
        shutil.copytree(self.configured, self.work, symlinks=True)
        for name, content in edits.items():
            path = self.work / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if isinstance(content, Path):
                path.symlink_to(content)
            elif content is not None:
                path.write_text(content)
                os.utime(path, (LONG_AGO, LONG_AGO))
        time.sleep(0.02)  # a file as new as the compile, to the clock's tick, is rightly not trusted

    def run(self, *command: str, env: Mapping[str, str] = {}) -> tuple[int, str]:
        done = subprocess.run(
            command,
            cwd=self.work / "build",
            env={**ENVIRONMENT, **self.env, **env},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        self.log = done.stdout
        return done.returncode, done.stdout

    @contextmanager
    def offered(self, edits: Edits) -> Iterator[CacheSession]:
        self.unpack(edits)
        tree = Tree(str(self.work), str(self.work), self.toolchain, host=True)
        with CompileCache(self.cache, self.limit).offer(tree, "tiny", partial(self.run, "sh", "-c")) as offer:
            yield offer

    def make(self, offer: CacheSession, *arguments: str) -> int:
        return self.run("make", *offer.make_arguments, *arguments, env=offer.env)[0]

    def build(self, edits: Edits, *arguments: str) -> int:
        """Build with the cache. Returns the number of objects reused."""
        with self.offered(edits) as offer:
            assert self.make(offer, *arguments) == 0, self.log
            return offer.finish()

    def build_clean(self, edits: Edits, *arguments: str) -> None:
        self.unpack(edits)
        assert self.make(CacheSession(), *arguments) == 0, self.log

    def files(self, directory: str, pattern: str = "*") -> dict[str, tuple[int, bytes]]:
        return {
            str(path.relative_to(self.work)): (path.stat().st_mode, path.read_bytes())
            for path in (self.work / directory).rglob(pattern)
            if path.is_file()
        }
