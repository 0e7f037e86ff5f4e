"""What cells need before they can build. Each is fetched once a run, by the first thread that asks."""

import io
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Lock
from typing import Any

from msgspec.structs import replace

from ci_mpi import sh
from ci_mpi.errors import MachineryError
from ci_mpi.execution import workdirs
from ci_mpi.execution.events import Observer
from ci_mpi.execution.options import Options
from ci_mpi.inputs import compilers, named_files
from ci_mpi.inputs.cache import digest, fingerprint
from ci_mpi.inputs.conda import Conda, Installation
from ci_mpi.inputs.download import Downloader
from ci_mpi.inputs.sources import Fetched, Fetcher
from ci_mpi.matrix.cell import Cell, Cuda, Package, Platform
from ci_mpi.recipes import needs, plan
from ci_mpi.recipes.recipe import load
from ci_mpi.runtimes.base import Mount, Runtime, Workspace
from ci_mpi.runtimes.choice import runtime_for

_SEARCH_VARIABLES = re.compile(r"\w*(FLAGS|LIBS|\wPATH|_ROOT|_HOME)|CC|CXX|FC")


@dataclass(frozen=True)
class Ready:
    runtime: Runtime
    identity: str


class Provisioner:
    def __init__(self, options: Options, observer: Observer, stop: Event) -> None:
        self._options, self._observer, self._stop = options, observer, stop
        self.began = options.policy.began
        self._conda = Conda(options.cache, stop, options.offline)
        self._futures: dict[Hashable, Future[Any]] = {}
        self._guard = Lock()

    def _once[T](self, key: Hashable, get: Callable[[], T]) -> T:
        with self._guard:
            first = key not in self._futures
            future: Future[T] = self._futures.setdefault(key, Future())
        if first:
            try:
                future.set_result(get())
            except BaseException as error:
                future.set_exception(error)
        return future.result()

    @contextmanager
    def _activity(self, name: str) -> Iterator[None]:
        self._observer.activity(name)
        try:
            yield
        finally:
            self._observer.activity_ended(name)

    def platform(self, platform: Platform) -> Ready:
        def get() -> Ready:
            options = self._options
            runtime = runtime_for(platform, options.cache.root, self._stop, offline=options.offline)
            if not platform.image:
                return Ready(runtime, runtime.ready())
            with self._activity(f"image of {platform.name}"):
                return Ready(runtime, runtime.ready())

        return self._once(platform, get)

    def source(self, package: Package, cell: Cell | None = None) -> Fetched:
        sources = load(package.recipe).sources(package)
        name, options = f"source of {package.name} {package.version}", self._options
        is_own = cell and package is cell.package and not (cell.platform.ssh or cell.is_dependency)
        unpacked = bool(
            is_own and not package.patches and options.policy.incremental and not options.policy.clean
        )

        def get() -> Fetched:
            downloader = Downloader(
                self._stop, lambda done, total: self._observer.activity(name, done, total)
            )
            fetcher = Fetcher(options.cache, downloader, options.offline, [options.store.root], unpacked)
            if all(source.location.startswith("/") for source in sources):
                return fetcher.fetch(sources)
            with self._activity(name):
                return fetcher.fetch(sources)

        return self._once((sources, unpacked), get)

    def toolkit(self, cuda: Cuda, platform: Platform) -> Installation:
        def get() -> Installation:
            if not cuda.path:
                with self._activity(f"CUDA {cuda.name}"):
                    return self._conda.cuda(cuda.name, platform.arch)
            if not Path(cuda.path, "include/cuda.h").is_file():
                raise MachineryError(
                    "cuda-not-found", f"{cuda.path} is no CUDA toolkit: it lacks include/cuda.h"
                )
            return self.site(cuda.path)

        return self._once((cuda, platform.arch), get)

    def compiler(self, cell: Cell) -> Installation | None:
        """The cell's compiler, if it is one that ci-mpi installs."""
        family, version, arch = cell.compiler.family, cell.compiler.version, cell.platform.arch
        if not (family and version):
            return None

        def get() -> Installation:
            with self._activity(cell.compiler.name):
                return compilers.install(self._conda, family, version, arch)

        return self._once((family, version, arch), get)

    def site(self, path: str) -> Installation:
        """Something that is installed on this machine."""
        real = Path(path).resolve()
        return self._once(real, lambda: Installation(real, fingerprint(real)))

    def conda(self, spec: str, platform: Platform) -> Installation:
        def get() -> Installation:
            with self._activity(spec):
                return self._conda.package(spec.removeprefix("conda:"), platform.arch)

        return self._once((spec, platform.arch), get)

    def probe(self, cell: Cell) -> dict[str, str]:
        """The platform's tools as this cell would find them. Names that start with # are for keys only."""
        runtime = self.platform(needs.platform(cell)).runtime
        script = plan.probe(cell, runtime.setup, None if runtime.pinned else _searched(cell.package))
        mounts = {}
        if compiler := self.compiler(cell):
            mounts["compiler"] = Mount(compiler.path, pinned=True)
            script = sh.assignments({"COMPILER": str(compiler.path)}) + script

        def get() -> dict[str, str]:
            log = io.BytesIO()
            with workdirs.claim(self._options.cache, "probe") as place:
                place.prepare(cell.platform.runtime)
                with closing(runtime.open(Workspace(place.work, mounts))) as session:
                    ended = session.run(sh.assignments({"WORK": session.work}) + script, log, 300)
            output = log.getvalue().decode(errors="replace")
            facts = dict(re.findall(r"^ci-mpi: ([^=\s]+)=(.*)$", output, re.M))
            if not ended.ok or "#env" not in facts:
                problem = f"platform {cell.axes.toolchain} is not usable: {output.strip()[-1500:]}"
                raise MachineryError("image-failure" if cell.platform.image else "engine-failure", problem)
            return {name: value for name, value in facts.items() if value}

        return self._once((replace(runtime.platform, name=""), script), get)

    def toolchain(self, cell: Cell) -> str:
        """A hash of the image, or of the tools, headers and libraries that this cell would find."""
        ready = self.platform(needs.platform(cell))
        facts = {} if ready.runtime.pinned else self.probe(cell)
        return digest(ready.identity, repr(sorted(item for item in facts.items() if item[0] != needs.LACKS)))[
            :16
        ]

    def lacks(self, cells: Iterable[Cell]) -> Iterator[str]:
        """For each platform, all that it lacks for any of these cells."""
        lacking: dict[str, list[needs.Need]] = {}
        facts: dict[str, dict[str, str]] = {}
        for cell in cells:
            with suppress(MachineryError, OSError):  # The cell meets the same error, and records it.
                probed = self.probe(cell)
                if found := needs.lacking(needs.of(cell), probed):
                    lacking.setdefault(cell.platform.name, []).extend(found)
                    facts[cell.platform.name] = probed | facts.get(cell.platform.name, {})
        return filter(None, (needs.complaint(name, found, facts[name]) for name, found in lacking.items()))


def _searched(package: Package) -> list[str]:
    """The places that the matrix tells a build to look in."""
    values = [value for name, value in package.env.items() if _SEARCH_VARIABLES.fullmatch(name)]
    # A placeholder such as {cuda} names an input that is hashed separately.
    texts = [re.sub(r"\{[\w.+-]+\}[^\s:,]*", "", text) for text in (*values, *package.configure)]
    return named_files.paths_in(texts)
