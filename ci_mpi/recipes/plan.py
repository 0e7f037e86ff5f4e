"""A cell's phases, as sh scripts."""

import itertools
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ci_mpi import sh
from ci_mpi.matrix.cell import Cell, Check, Downstream, Package
from ci_mpi.recipes import audits, compilers, conformance, environment, needs, upstream
from ci_mpi.recipes.environment import variable
from ci_mpi.recipes.packaging import Packager
from ci_mpi.recipes.recipe import Recipe, Run, load
from ci_mpi.recipes.steps import (
    RUN_SECONDS,
    SMOKE,
    Build,
    Launch,
    ListComponents,
    ListLibraries,
    Make,
    Prepare,
    ProbeAbi,
    Step,
    Suite,
    Test,
    Verify,
    VerifyCuda,
    program,
)
from ci_mpi.recipes.validation import DEVICE_BUFFERS, PHASES, TWO_NODES

LAUNCHES = 12  # a crash in 30% of launches slips through all of them once in 72 times
PASSED, NOT_BUILT = "ci-mpi smoke: passed ", "ci-mpi smoke: not built"
COMPONENT, CAPABILITY = "component: ", "capability: "
LOADER_LOG = "loader.txt"
AGENT = '"$WORK/smoke/agent"'


@dataclass(frozen=True)
class Plan:
    building: tuple[Step, ...]  # through install. Cells that differ only at run time share these
    verifying: tuple[Verify, ...]
    suites: tuple[Suite, ...]
    configure: str | None
    required: tuple[str, ...]  # by upstream, in words

    @property
    def steps(self) -> tuple[Step, ...]:
        testing = (step for suite in self.suites for step in (*suite.building, *suite.tests))
        return (*self.building, *self.verifying, *testing)


def probe(cell: Cell, setup: Sequence[str], searched: Sequence[str] | None) -> str:
    """With `searched`, it also fingerprints the headers and libraries there and in the usual places."""
    tools = ("CC", "CXX", "FC", "LD", "MAKE", "PATH", "CONFIG_SHELL", "LD_LIBRARY_PATH")
    # A placeholder, such as {cuda}, stands for a path that only the build has.
    given = compilers.matrix_env(cell.package, cell.compiler)
    env = {k: value for k, value in given.items() if k in tools and not re.search(r"(?<!\$)\{", value)}
    script = environment.platform_lines(cell, setup) + environment.exports(env, {})
    if searched is None:
        return script + program("probe.sh") + needs.probe(cell)
    script += shlex.join(["set", "--", *searched])
    return f"{script}\n{program('fingerprint.sh')}{program('probe.sh')}{needs.probe(cell)}wait\n"


def plan(cell: Cell, setup: Sequence[str]) -> Plan:
    recipe, gpu = load(cell.package.recipe), bool(cell.platform.gpu)
    before = environment.for_building(cell, setup)
    after = before + environment.for_running(cell)
    suites = [Suite(SMOKE, tuple(_smoke_tests(cell, recipe, after)), gates=True)] if recipe.launcher else []
    suites.append(audits.soundness(cell.package, after))
    if recipe.launcher and cell.conformance:
        suites.append(conformance.suite(cell, recipe, after, _agent()))
    packager = Packager(cell, before, _building, _smoke("."))
    for check in cell.checks:
        if packaging := not (check.run or check.name in recipe.checks) and recipe.packaging.get(check.name):
            suites.append(packager.suite(check.name, packaging))
        else:
            suites.append(Suite(check.name, (_check(check, recipe, after),)))
    suites += [_downstream(project, cell, after, gpu) for project in cell.downstream]

    def limited[S: Step](steps: Iterable[S]) -> tuple[S, ...]:
        return tuple(replace(step, seconds=cell.timeout) if cell.timeout else step for step in steps)

    return Plan(
        limited([*_stubs(cell, before, gpu), *_building(cell.package, cell, before)]),
        limited(_verifying(cell, recipe, after)),
        tuple(replace(s, tests=limited(s.tests), building=limited(s.building)) for s in suites),
        None if cell.package.installed else _configure(cell.package, cell),
        needs.described(cell),
    )


def _stubs(cell: Cell, prelude: str, gpu: bool) -> Iterator[Step]:
    if cell.cuda and not gpu:
        link = 'for l in libcuda libnvidia-ml; do ln -s "$CUDA/lib64/stubs/$l.so" "$WORK/stubs/$l.so.1"; done'
        yield Prepare(phase="prepare", prelude=prelude, command=f'mkdir "$WORK/stubs"\n{link}')


def _configure(package: Package, cell: Cell) -> str | None:
    if not (command := load(package.recipe).configure):
        return None
    own = [flag for option in environment.options(package, cell) for flag in option.configure]
    asked = [sh.word(flag, environment.placeholders(cell)) for flag in package.configure]
    return " ".join([command.strip(), *own, *asked])  # the matrix's flags come last, and so win


def _building(package: Package, cell: Cell, prelude: str) -> Iterator[Step]:
    if package.installed:
        yield Prepare(phase="prepare", prelude=prelude, command='mkdir -p "$BUILD"\ncd "$PREFIX"')
        return
    recipe = load(package.recipe)
    lines = [
        f'{need.test} || {{ echo {shlex.quote(need.name)}": not found"; exit 127; }}'
        for need in needs.programs(package, cell)
    ]
    lines += ['mkdir -p "$SRC" "$BUILD"', 'cd "$SRC"']
    archive = f'"${variable(package, "ARCHIVE")}"'
    # A working directory has been copied in already, and a check's second build takes it from there.
    copy = '[ "$SRC" = "$WORK/src" ] || cp -Rp "$WORK/src/." .'
    unpack = " ".join(["tar xf", archive, *map(shlex.quote, recipe.unpack)])
    lines += [f"if [ -d {archive} ]; then {copy}; else {unpack}; fi"]
    lines += [f'patch -p1 -f <"${variable(package, f"PATCH{n + 1}")}"' for n in range(len(package.patches))]
    lines += [option.prepare for option in environment.options(package, cell) if option.prepare]
    yield Prepare(phase="prepare", prelude=prelude, command="\n".join(lines))
    if (package.autogen or package.autogen_if_missing) and recipe.autogen:
        unless = "[ ! -f configure ] || exit 0\n" if package.autogen_if_missing else ""
        autogen = " ".join([recipe.autogen.strip(), *map(shlex.quote, package.autogen_arguments)])
        yield Build(
            phase="autogen", prelude=prelude + 'cd "$SRC"\n', command=unless + autogen, directory="src"
        )
    commands = {"configure": _configure(package, cell), "make": recipe.make, "install": recipe.install}
    for phase, command in commands.items():
        if command:
            kind = Make if phase == "make" else Build
            yield kind(phase=phase, prelude=prelude + 'cd "$BUILD"\n', command=command)


def _verifying(cell: Cell, recipe: Recipe, prelude: str) -> Iterator[Verify]:
    name, prelude = cell.package.name, prelude + 'cd "$BUILD"\n'
    if recipe.launcher:
        cause = ("missing-install", "bin/mpicc", f"{name} installed no bin/mpicc")
        yield Verify(phase="verify", prelude=prelude, command='ls "$PREFIX/bin/mpicc"', cause=cause)
    if recipe.components or recipe.capabilities:
        # Tagged, since warnings on standard error share the log.
        listed = (recipe.components or ":").strip()
        tagged = f'{{\n{listed}\n}} >"$TMPDIR/found"\nsed "s/^/{COMPONENT}/" "$TMPDIR/found"\n'
        for can, test in recipe.capabilities.items():
            tagged += f"if (\n{test}\n) >/dev/null; then echo {shlex.quote(CAPABILITY + can)}; fi\n"
        yield ListComponents(phase="verify", prelude=prelude, command=tagged)
    # The loader's listing is full of alarming lines that mean nothing, so it has a log of its own.
    listing = audits.own_places(cell.package) + program("libraries.sh")
    yield ListLibraries(phase="verify", prelude=prelude, command=listing, log=f"logs/{LOADER_LOG}")
    if cell.cuda and recipe.cuda_built_in:
        cause = ("cuda-not-built", "cuda", f"CUDA was asked for, but {name} was built without it")
        yield VerifyCuda(phase="verify", prelude=prelude, command=recipe.cuda_built_in, cause=cause)
    if "address" in cell.package.sanitize and not cell.package.installed:
        # A build that ignores CC would pass every test with no sanitizer looking.
        cause = ("sanitizer-not-built", "address", f"{name} was built without AddressSanitizer")
        yield Verify(phase="verify", prelude=prelude, command='grep -rl __asan_ "$PREFIX"', cause=cause)
    commands = filter(None, (option.verify for option in environment.options(cell.package, cell)))
    yield from (Verify(phase="verify", prelude=prelude, command=command) for command in commands)
    others = [variable(used, "PREFIX") for used in cell.uses] + ["CUDA"] * bool(cell.cuda)
    directories = ["PREFIX/include", "PREFIX/lib", "PREFIX/lib64", *(f"{other}/include" for other in others)]
    probing = (
        "set -- " + " ".join(f'-I"${directory}"' for directory in directories) + "\n" + program("abi.sh")
    )
    yield ProbeAbi(phase="verify", prelude=prelude, command=probing, log="logs/abi-probe.txt")


def _smoke(directory: str = '"$WORK/smoke"') -> str:
    sources = "".join(sh.here_document(name, program(name)) for name in ("smoke.c", "smoke.f90"))
    return f"mkdir -p {directory}\ncd {directory}\n{sources}{program('smoke.sh')}"


def _smoke_tests(cell: Cell, recipe: Recipe, prelude: str) -> Iterator[Launch]:
    ranks = max(3, environment.nodes(cell))
    commands = {
        str(name): f"if {built}; then smoke {name} {ranks}; else echo '{NOT_BUILT}'; fi"
        for name, built in recipe.bindings.items()
    }
    commands |= {DEVICE_BUFFERS: f"smoke {DEVICE_BUFFERS} 2"} if cell.platform.gpu and cell.cuda else {}
    for number, (name, command) in enumerate(commands.items()):
        yield Launch(
            phase=SMOKE,
            prelude=prelude + _smoke(),
            command=command,
            log=f"{SMOKE}-{name}.log" if number else None,
            name=name,
            binding=name,
            attempts=1 if number else LAUNCHES,
        )


def _agent() -> str:
    return sh.here_document(AGENT, program("agent.sh")) + f"AGENT={AGENT}\nchmod +x {AGENT}\n"


def _check(check: Check, recipe: Recipe, prelude: str) -> Test:
    name = check.name
    if command := check.run or recipe.checks.get(name):
        return Test(phase=name, prelude=prelude + 'cd "$BUILD"\n', command=command, junit=check.junit)
    prelude, command = prelude + _smoke(), f"smoke {name} 2"
    if name == TWO_NODES:
        prelude += _agent()
        command += f" {recipe.two_nodes or ''}"
    return Launch(phase=name, prelude=prelude, command=command, binding=name, two_nodes=name == TWO_NODES)


def _downstream(project: Downstream, cell: Cell, prelude: str, gpu: bool) -> Suite:
    package, name = project.package, project.package.name
    home = f"downstream/{name}"
    prelude += f'MPI_PREFIX="$PREFIX" SRC="$WORK/{home}/src" BUILD="$WORK/{home}/build"\n'
    if not package.installed:
        prelude += f'PREFIX="$WORK/{home}/prefix"\n' + environment.search_paths("PREFIX")
    applying = environment.options(package, cell)
    prelude += environment.recipe_exports(option.env | option.run_env for option in applying)
    prelude += environment.exports(package.env, environment.placeholders(cell) | {"{mpi}": "MPI_PREFIX"})
    prelude += environment.required_flags(package, cell)
    # Another cell may have built it here, on the same MPI.
    building: list[Step] = [
        Prepare(phase=f"{name}-prepare", prelude=prelude, command=f'rm -rf "$WORK/{home}"')
    ]
    for step in _building(package, cell, prelude):
        building.append(replace(step, phase=f"{name}-{step.phase}", directory=f"{home}/{step.directory}"))
    build = f"{home}/build"
    if project.tests:
        tests: Iterable[Test] = [upstream.test_step(project, project.tests, cell, prelude, build)]
    else:
        tests = _runs(project, cell, prelude + 'cd "$BUILD"\n', build, gpu)
    return Suite(name, tuple(tests), tuple(building), home=home)


def _runs(project: Downstream, cell: Cell, prelude: str, directory: str, gpu: bool) -> Iterator[Test]:
    name = project.package.name
    taken = {f"{name}-{phase}" for phase in PHASES}
    for run in [Run(run=command) for command in project.run] or load(project.package.recipe).runs:
        is_asked = not run.optional or run.name in project.checks
        if is_asked and run.cuda in (None, cell.cuda is not None) and run.gpu in (None, gpu):
            label = _label(run)
            label = label if label.startswith(name) else f"{name}-{label}"
            phases = (f"{label}-{number}" if number > 1 else label for number in itertools.count(1))
            taken.add(phase := next(phase for phase in phases if phase not in taken))
            yield Test(
                phase=phase,
                prelude=prelude,
                command=run.run,
                seconds=RUN_SECONDS,
                directory=directory,
                name=str(run.name or run.run.strip()),
                expect=run.expect,
                strict=not re.search(r"\|\||(^|\s)(!|if)\s", run.run),  # these may expect a refusal
            )


def _label(run: Run) -> str:
    """Its name, or else its program's, fit to name a log."""
    words = re.findall(r"(?<!\S)(?!launch\s)(?:[^\s=]*/)?([A-Za-z][\w.]*)\"?(?!\S)", run.run)
    return "-".join(re.findall(r"\w+", run.name or "".join(words[:1]), re.ASCII))[:60] or "run"
