"""A matrix file, multiplied out into cells."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from fnmatch import fnmatchcase, translate
from itertools import product
from pathlib import Path

from msgspec.structs import replace

from ci_mpi.errors import UsageError, suggestion
from ci_mpi.matrix import compilers, document, layers, names, packages, values
from ci_mpi.matrix.cell import AXES, DEFAULT_VARIANT, NO_CUDA, Axes, Cell, CellSettings, Cuda, Package
from ci_mpi.matrix.document import reject
from ci_mpi.matrix.packages import Catalogue
from ci_mpi.matrix.spec import ExcludeSpec, ExtraSpec, MatrixSpec, PackageSpec, PlatformSpec, Settings

MAX_CELLS = 100_000
# What a variant with one of these names, and no settings of its own, means.
_READY_VARIANTS = {
    "asan": Settings(sanitize=("address",)),
    "ubsan": Settings(sanitize=("undefined",)),
    "sanitizers": Settings(sanitize=("address", "undefined")),
}


class Matrix:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise UsageError(f"there is no {path}. Write one with `ci-mpi init`, or name one with --matrix.")
        self.path = path
        self.base = base = path.absolute().parent
        self.spec = spec = document.read(path, MatrixSpec)
        platforms = {"host": PlatformSpec()} if spec.platforms is None else spec.platforms
        self._platforms = values.renamed(platforms, lambda key: values.name(key, "a platform"))
        self.platforms = {key: values.platform(key, item, base) for key, item in self._platforms.items()}
        self.variants = values.renamed(spec.variants, lambda key: values.name(key, "a variant"))
        self.variants = {
            key: own if own.given else _READY_VARIANTS.get(key, own) for key, own in self.variants.items()
        } or {DEFAULT_VARIANT: Settings()}
        self.mpis = self._catalogues(spec.mpi, Catalogue)
        self.dependencies = self._catalogues(spec.dependencies, packages.dependency)
        self.cudas = self._cudas()
        self.compilers = compilers.listed(spec.compilers)
        self.rules = [Path(values.path(rules, base)) for rules in spec.rules]
        self._excludes = [_Exclude(item) for item in spec.exclude]
        self._downstream = [
            (item.cells, packages.downstream(key, item, base)) for key, item in spec.downstream.items()
        ] + [(item.cells, packages.suite(key, item, base, self.mpis)) for key, item in spec.suites.items()]
        self._check_size()
        self.cells = self._expand()
        self._check_rules()

    def cells_of(
        self, package: Package, settings: Settings, extras_of: Collection[str | None] | None = ()
    ) -> list[Cell]:
        """The cells of any version. It also gets the extra cells of the versions `extras_of` (None: all)."""
        named = ((extra, *self._extra_version(extra)) for extra in self.spec.extra)
        extras = [e for e, mpi, v in named if mpi == package.name and (extras_of is None or v in extras_of)]
        cells = [*self._product(package, settings), *(self._extra(e, package, settings) for e in extras)]
        return list({cell.id: cell for cell in cells}.values())

    def with_dependency(self, cell: Cell, package: Package, settings: Settings) -> tuple[Package, ...]:
        """What a cell is built with, once `package` has replaced the dependency of that name."""
        new = self._dependency(cell.platform.name, package, settings)
        chosen = {used.name: used for used in cell.uses if not used.implied} | {new.name: new}
        return self._stack(cell.platform.name, chosen)

    def _catalogues(
        self, table: dict[str, PackageSpec], read: Callable[[str, PackageSpec, Path], Catalogue]
    ) -> dict[str, Catalogue]:
        found = {key: read(key, item, self.base) for key, item in table.items()}
        return values.renamed(found, values.package_name)

    def _cudas(self) -> dict[str, Cuda | None]:
        found: dict[str, Cuda | None] = {}
        for item in self.spec.cuda or [NO_CUDA]:
            cuda = values.cuda(item, self.base)
            label = cuda.name if cuda else NO_CUDA
            if label in found:
                reject(item if isinstance(item, str) else next(iter(item)), f"duplicate CUDA '{label}'")
            found[label] = cuda
        return found

    def _check_size(self) -> None:
        if not self.platforms or not self.mpis:
            raise UsageError(f"{self.spec.where}: '{'mpi' if self.platforms else 'platforms'}' is empty")
        each = len(self.platforms) * len(self.compilers) * len(self.cudas) * len(self.variants)
        total = each * sum(len(mpi.versions) + len(mpi.spec.nightly) for mpi in self.mpis.values())
        if total > MAX_CELLS:
            raise UsageError(f"{self.spec.where}: {total} cells are over the limit of {MAX_CELLS}")

    def _expand(self) -> list[Cell]:
        cells: dict[str, Cell] = {}
        for mpi in self.mpis.values():
            for version, settings in mpi.versions.items():
                for cell in self._product(mpi.package(version), settings):
                    if cells.setdefault(cell.id, cell) is not cell:
                        raise UsageError(f"{settings.where}: two cells would have the id {cell.id}")
        for extra in self.spec.extra:
            label, version = self._extra_version(extra)
            if label not in self.mpis:
                if label not in names.built_in_recipes():
                    reject(extra.mpi, f"there is no MPI '{label}'. {suggestion(label, self.mpis)}")
                self.mpis[label] = Catalogue(extra.mpi, PackageSpec(where=extra.where), self.base)
            mpi = self.mpis[label]
            cell = self._extra(extra, mpi.package(version), mpi.versions.get(version, Settings()))
            cells[cell.id] = cell
        order = {platform: index for index, platform in enumerate(self.platforms)}
        return sorted(cells.values(), key=lambda cell: order[cell.platform.name])

    def _product(self, package: Package, settings: Settings) -> Iterator[Cell]:
        for platform, variant in product(self.platforms, self.variants):
            common = self._cell(platform, package, settings, variant)
            for compiler, cuda in product(self.compilers.values(), self.cudas.values()):
                cell = self._with_downstream(replace(common, cuda=cuda, compiler=compiler))
                reasons = [exclude.reason for exclude in self._excludes if exclude.matches(cell.axes)]
                yield replace(cell, skip=reasons[0]) if reasons else cell

    @staticmethod
    def _extra_version(extra: ExtraSpec) -> tuple[str, str]:
        return values.package_name(extra.mpi), values.version(extra.version)

    def _extra(self, extra: ExtraSpec, package: Package, settings: Settings) -> Cell:
        platform, variant = extra.platform, extra.variant
        variants = {DEFAULT_VARIANT, *self.variants, *_READY_VARIANTS}
        if platform not in self.platforms:
            reject(platform, f"there is no platform '{platform}'. {suggestion(platform, self.platforms)}")
        if variant not in variants:
            reject(variant, f"there is no variant '{variant}'. {suggestion(variant, variants)}")
        cuda = self.cudas.get(extra.cuda) or values.cuda(extra.cuda, self.base)
        compiler = self.compilers.get(AXES["compiler"].spell(extra.compiler)) or compilers.named(
            extra.compiler
        )
        cell = self._cell(platform, package, settings, str(variant))
        return self._with_downstream(replace(cell, cuda=cuda, compiler=compiler, force=extra.force))

    def _cell(self, platform: str, package: Package, settings: Settings, variant: str) -> Cell:
        own = [self.mpis[package.name].spec, settings]
        top = Settings(uses=self.spec.uses, checks=self.spec.checks, conformance=self.spec.conformance)
        every = [
            top,
            self._platforms[platform],
            *own,
            (_READY_VARIANTS | self.variants).get(variant, Settings()),
        ]
        merged = self._merged(every)
        chosen = {name: self._used(platform, name, choice) for name, choice in merged.uses.items()}
        return Cell(
            platform=self.platforms[platform],
            package=layers.configured(package, own, every, every),
            variant=variant,
            run_env=merged.run_env,
            launcher=merged.launcher,
            timeout=merged.timeout,
            conformance=merged.conformance,
            uses=self._stack(platform, chosen),
            checks=merged.checks,
        )

    def _merged(self, settings: Sequence[Settings]) -> CellSettings:
        """A dependency that `with` names needs no entry, if it has a built-in recipe."""
        for key, choice in layers.uses(settings).items():
            label = values.package_name(key)
            if label not in self.dependencies and not values.is_path(choice):
                self.dependencies[label] = Catalogue(key, PackageSpec(where=document.where(key)), self.base)
        return layers.merged(settings, self.base)

    def _used(self, platform: str, name: str, choice: str) -> Package:
        catalogue = self.dependencies.get(name)
        if catalogue and not values.is_path(choice):
            return self._dependency(platform, catalogue.package(choice), catalogue.versions.get(choice))
        if not catalogue and name in names.built_in_recipes():  # a candidate may replace the site's copy
            catalogue = self.dependencies[name] = Catalogue(name, PackageSpec(), self.base)
        return Package(name, "site", catalogue.recipe if catalogue else "autotools", installed=choice)

    def _dependency(self, platform: str, package: Package, settings: Settings | None) -> Package:
        """`package` with its own settings, and the platform's environment so that it suits the platform."""
        own = [self.dependencies[package.name].spec, settings or Settings()]
        package = layers.configured(package, own, own, [self._platforms[platform], *own])
        return replace(package, own_cell=self._merged(own))

    def _stack(self, platform: str, chosen: dict[str, Package]) -> tuple[Package, ...]:
        """`chosen`, and what their own `with` adds. A program loads one copy of each, so `chosen` wins."""
        stack = list(chosen.values())
        asked: dict[str, tuple[str, str]] = {}
        for package in stack:  # it grows
            for name, choice in package.own_cell.uses.items():
                if name in chosen:
                    continue
                if name not in asked:
                    asked[name] = package.name, choice
                    stack.append(replace(self._used(platform, name, choice), implied=True))
                elif asked[name][1] != choice:
                    other, first = asked[name]
                    raise UsageError(
                        f"{package.written['with']}: {package.name} is built with {name} {choice}, and "
                        f"{other} with {name} {first}. Choose one in the MPI's 'with'."
                    )
        return tuple(stack)

    def _with_downstream(self, cell: Cell) -> Cell:
        if not self._downstream:
            return cell
        return replace(cell, downstream=tuple(d for globs, d in self._downstream if matches(cell.id, globs)))

    def _check_rules(self) -> None:
        following = [mpi for mpi in self.mpis.values() if mpi.spec.nightly]
        if not self.cells and not following:
            raise UsageError(f"{self.spec.where}: no MPI lists any versions")
        # What a nightly will find is not known yet, so any version may come.
        unlisted = [
            Axes(platform, mpi.name, "", cuda, variant, compiler=compiler)
            for mpi, platform, cuda, variant in product(following, self.platforms, self.cudas, self.variants)
            for compiler in self.compilers
        ]
        for exclude in self._excludes:
            if not exclude.used and not any(exclude.matches(axes, any_version=True) for axes in unlisted):
                raise UsageError(f"{exclude.where}: this exclude matches no cell. Fix or remove it.")
        for known in self.spec.known:
            if not (known.cause or known.signature or known.test):
                raise UsageError(f"{known.where}: a known failure needs a 'class', 'signature' or 'test'")
        if not self.spec.speed.measure:
            self.spec.speed.refuse(("threshold", "seconds"), "speed isn't measured")
        for entry in self.spec.known + self.spec.accept:
            if not (entry.reason or entry.link):
                raise UsageError(f"{entry.where}: say why, with a 'reason' or a 'link'")


def matches(cell_id: str, patterns: Sequence[str]) -> bool:
    """A pattern names cells by glob, or by their first one or two parts: `host`, `*/mpich-4.2.1`."""
    return any(
        fnmatchcase(cell_id, pattern) or (pattern.count("/") < 2 and fnmatchcase(cell_id, f"{pattern}/*"))
        for pattern in patterns
    )


class _Exclude:
    def __init__(self, spec: ExcludeSpec) -> None:
        self.where, self.reason, self.used = spec.where, str(spec.reason) or "excluded", False
        self.patterns = {
            name: re.compile("|".join(translate(axis.spell(glob)) for glob in globs))
            for name, axis in AXES.items()
            if (globs := getattr(spec, name))
        }
        if not self.patterns:
            raise UsageError(f"{spec.where}: an exclude needs one of {', '.join(AXES)}")

    def matches(self, axes: Axes, *, any_version: bool = False) -> bool:
        for axis, pattern in self.patterns.items():
            if not (pattern.match(getattr(axes, axis)) or (any_version and axis == "version")):
                return False
        self.used = True
        return True
