"""The kinds of step that a cell is made of. Each is a sh script."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ci_mpi.recipes.recipe import KnownBug

SMOKE = "smoke"  # the suite, and its phase
SOUNDNESS = "soundness"
CONFORMANCE = "conformance"  # the built-in suite, and its phase
BUILD_SECONDS, RUN_SECONDS = 4 * 3600, 300


@cache
def program(name: str) -> str:
    """A file of `programs`, with the headers that it includes from there."""
    text = (Path(__file__).parent / "programs" / name).read_text()
    return re.sub(r'^#include "(.+)"\n', lambda found: program(found[1]), text, flags=re.M)


@dataclass(frozen=True, kw_only=True)
class Step:
    phase: str  # steps of one phase share its log and its time
    prelude: str
    command: str
    seconds: float = BUILD_SECONDS
    directory: str = "build"  # where its own logs and results are, in the workspace
    log: str | None = None  # a log of its own, in place of the phase's
    undo: str = field(
        default="", repr=False
    )  # tidies the workspace if the command was killed before it could


class Prepare(Step):
    """Unpacks and patches. A failure here is not the software's fault."""


class Build(Step):
    """Runs one of the software's own build commands."""


class Make(Build):
    """A build step that gets the spare cores."""


@dataclass(frozen=True, kw_only=True)
class Verify(Step):
    """Looks at the install. With a `cause`, that is what its failure means, whatever it printed."""

    seconds: float = RUN_SECONDS
    cause: tuple[str, str, str] | None = None  # class, subject and text


class VerifyCuda(Verify):
    """Succeeds if CUDA is built in."""


class ListComponents(Verify):
    """Prints a tagged line for each component and capability."""


class ProbeAbi(Verify):
    """Compiles the ABI probe. Its failure doesn't fail the cell."""


class ListLibraries(Verify):
    """Prints what the loader says of each installed file."""


@dataclass(frozen=True, kw_only=True)
class Test(Step):
    """A command that is a test, or that reports many. A rerun gets the failed ones' names in $ONLY."""

    name: str = ""  # within its suite
    junit: str | None = None
    expect: str | None = None  # a pattern that its output must match
    strict: bool = False  # a program that refuses one of its options has failed, though it exits with 0
    attempts: int = 1  # even if it passes
    two_nodes: bool = False


class ParallelTest(Test):
    """A test step that gets the spare cores, as make does."""


@dataclass(frozen=True, kw_only=True)
class Launch(Test):
    """Launches the smoke program $LAUNCHES times, or until it fails."""

    binding: str
    seconds: float = RUN_SECONDS


@dataclass(frozen=True, kw_only=True)
class Cases(Test):
    """Runs cases of the built-in conformance suite."""

    seconds: float = 3 * RUN_SECONDS  # the program itself ends a case that hangs
    known_bugs: tuple[KnownBug, ...] = ()


class Audit(Test):
    """Prints a line for each fault that it finds in an install, with the fault's class."""


@dataclass(frozen=True)
class Suite:
    name: str
    tests: tuple[Test, ...]
    building: tuple[Step, ...] = ()  # what must succeed before its tests
    gates: bool = False  # no later suite starts unless its first test has passed
    home: str | None = None  # the directory of its build, which further attempts may use again
