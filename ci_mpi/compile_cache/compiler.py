"""Asks the target what a command's compiler really is, and where it looks for headers."""

import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from ci_mpi.compile_cache.command import Command
from ci_mpi.compile_cache.content import Content, digest
from ci_mpi.compile_cache.tree import HOOK_DIRECTORY, CacheMiss

# Variables that differ from run to run and that no compiler's output depends on. All others count.
_INCIDENTAL = re.compile(
    r"""^(?:export|declare\ -\w+)\ (?:MAKEFLAGS|MFLAGS|MAKELEVEL|MAKEOVERRIDES|MAKE_TERM\w+|OLDPWD|PWD|SHLVL|_
    |HOSTNAME|TMPDIR|TERM|DISPLAY|(?:SSH|SLURM|SLURMD|XDG|CI_MPI)_\w+)(?:=.*)?\n""",
    re.VERBOSE | re.MULTILINE,
)
_PATH = re.compile(r"^(?:export|declare -\w+) PATH=.*\n", re.MULTILINE)
_PROGRAMS = """\
LC_ALL=C; export LC_ALL
driver=$(command -v {compiler}) && head -n 1 "$driver" | grep -q '^.ELF' || exit
for program in "$driver" "$("$driver" -print-prog-name={proper})" "$("$driver" -print-prog-name=as)"; do
    program=$(command -v "$program") && echo "$program" && cksum <"$program" || exit
done
"$program" --version
"""
_SEARCH_LIST = re.compile(r'^#include "\.\.\." search starts here:$(.*)^End of search list', re.M | re.S)
_ABSENT = re.compile(r'^ignoring (?:nonexistent|duplicate) directory "(.*)"$', re.MULTILINE)


@dataclass(frozen=True)
class Compiler:
    identity: bytes  # its programs, its environment, and what it makes of the flags
    searched: tuple[str, ...]  # built in, or from CPATH and its like
    predefined: Content
    debugs: bool  # it is passed -g, perhaps by its own specs


class Compilers:
    """Probes once for each compiler, environment and set of flags."""

    def __init__(self, run: Callable[[str], bytes], work: str) -> None:
        self._run = run
        self._work = work
        self._said: dict[tuple[str, str], str | None] = {}
        self._known: dict[tuple[str, ...], Compiler] = {}

    def of(self, command: Command, exports: str) -> Compiler:
        environment = _INCIDENTAL.sub("", exports)
        key = (environment, command.compiler, command.language, *command.flags)
        if key not in self._known:
            self._known[key] = self._probe(command, environment)
        return self._known[key]

    def _probe(self, command: Command, environment: str) -> Compiler:
        proper = "cc1" if command.language == "c" else "cc1plus"
        programs = self._ask(
            _PROGRAMS.format(compiler=shlex.quote(command.compiler), proper=proper), environment
        )
        if any(p[:1] != "/" or p.startswith(f"{self._work}/") for p in programs.split("\n")[:6:2]):
            raise CacheMiss("the build could replace its own compiler")
        # -v shows what -march=native and the like come to on this machine. It may print MAKEFLAGS too.
        empty = [f"{self._work}/{HOOK_DIRECTORY}/empty.c"] if proper == "cc1" else ["-x", "c++", "/dev/null"]
        probe = [command.compiler, *command.flags, "-E", "-dM", "-v", *empty]
        report = self._ask(f"unset MAKEFLAGS; LC_ALL=C {shlex.join(probe)}", environment)
        search = _SEARCH_LIST.search(report)
        # A wrapper, such as mpicc or ccache, gives GCC another name than the command's.
        if not search or not report.startswith(f"Using built-in specs.\nCOLLECT_GCC={command.compiler}\n"):
            raise CacheMiss(f"{command.compiler} is not plain GCC")
        if f"/{proper} " not in report:
            raise CacheMiss(f"{command.compiler} compiles C as another language")
        searched = re.findall(r"^ (.*)$", search[1], re.MULTILINE) + _ABSENT.findall(report)
        predefined = "\n".join(re.findall(r"^#define .*", report, re.MULTILINE))
        # The PATH only finds the programs, whose places and checksums count in its stead.
        identity = digest(_PATH.sub("", environment), programs, report)
        debugs = re.search(r"^ \S*/cc1 .* -g(?!0)", report, re.MULTILINE) is not None
        return Compiler(identity, tuple(searched), Content(os.fsencode(predefined)), debugs)

    def _ask(self, script: str, environment: str) -> str:
        key = (script, environment)
        if key not in self._said:
            self._said[key] = None  # so that a failure isn't tried again for every object
            self._said[key] = os.fsdecode(self._run(script))
        said = self._said[key]
        if said is None:
            raise CacheMiss("the compiler is not plain GCC")
        return said
