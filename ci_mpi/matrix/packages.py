"""An entry of `mpi`, `dependencies`, `downstream` or `suites`, turned into packages."""

import os
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from ci_mpi.matrix import values, versions
from ci_mpi.matrix.cell import UNVERSIONED, Downstream, Package, Selection, Source
from ci_mpi.matrix.document import reject, where
from ci_mpi.matrix.spec import DownstreamSpec, PackageSpec, ProjectSpec, SuiteSpec, VersionSpec


class Catalogue:
    """The versions of one piece of software."""

    def __init__(self, key: str, spec: PackageSpec, base: Path) -> None:
        self.name = values.package_name(key)
        self.spec = spec
        self.base = base
        self.recipe = values.recipe(spec.recipe or key, base)
        self.versions = values.renamed(spec.versions, values.version)
        for own in self.versions.values():
            if own.installed:
                own.refuse(["source", "sha256", "patches"], "an installed version is not built")

    def package(self, version: str, own: VersionSpec | None = None) -> Package:
        """Any version, listed or not. Its flags and environment are filled in cell by cell."""
        own = own or self.versions.get(version, VersionSpec(where=self.spec.where))
        installed, autogen = own.installed, self.spec.autogen if own.autogen is None else own.autogen
        if installed and not installed.startswith("conda:"):
            installed = values.path(installed, self.base)
        sources = values.sources(own.source or self.spec.source, own.sha256, self.base, version)
        return Package(
            name=self.name,
            version=version,
            recipe=self.recipe,
            sources=sources,
            patches=_patches(own.patches, self.base),
            autogen=autogen not in (None, False),
            autogen_if_missing=autogen is None and _may_lack_configure(sources),
            autogen_arguments=_arguments(autogen),
            installed=str(installed) if installed else None,
            where=own.where,
        )


def dependency(key: str, spec: PackageSpec, base: Path) -> Catalogue:
    spec.refuse(["nightly"], "`nightly` follows only MPIs")
    for own in spec.versions.values():
        if own.installed:
            own.refuse(
                ["run_env", "launcher", "timeout", "conformance", "checks"],
                "an installed dependency has no cell",
            )
    return Catalogue(key, spec, base)


def downstream(key: str, spec: DownstreamSpec, base: Path) -> Downstream:
    if not (spec.source or spec.version or spec.bundled):
        reject(key, f"downstream project '{key}' needs a 'source' or a 'version'")
    if spec.run:
        spec.refuse(["checks"], "'run' replaces the recipe's runs")
    package = _project(values.package_name(key), values.recipe(spec.recipe or key, base), spec, base)
    return Downstream(package, tuple(map(str, spec.run)), tuple(map(str, spec.checks)))


def suite(key: str, spec: SuiteSpec, base: Path, mpis: Mapping[str, Catalogue]) -> Downstream:
    """It depends on the matrix alone, so that both sides of a comparison run the same copy."""
    name = values.package_name(key)
    package = _project(f"{name}-tests", values.suite_recipe(spec.recipe or key, base), spec, base)
    if name in mpis and not (spec.source or spec.sha256 or spec.bundled):  # it is in that MPI's tarball
        built = [version for version, own in mpis[name].versions.items() if not own.installed]
        oldest = min(filter(versions.release_of, built), key=versions.order, default=None)
        if (version := package.version if spec.version else oldest) in built:
            package = replace(package, version=version, sources=mpis[name].package(version).sources)
    only, excluded = (tuple(map(str, globs)) for globs in (spec.only, spec.excluded))
    return Downstream(package, tests=Selection(str(spec.set), only, excluded, spec.timeout))


def _project(name: str, recipe: str, spec: ProjectSpec, base: Path) -> Package:
    version = values.version(spec.version or UNVERSIONED)
    if spec.bundled:
        spec.refuse(["source", "sha256", "patches", "autogen", "configure"], "a bundled project is not built")
    sources = values.sources(spec.source, spec.sha256, base, version)
    return Package(
        name=name,
        version=version,
        recipe=recipe,
        sources=sources,
        patches=_patches(spec.patches, base),
        autogen=spec.autogen not in (None, False),
        autogen_if_missing=spec.autogen is None and _may_lack_configure(sources),
        autogen_arguments=_arguments(spec.autogen),
        installed="bundled" if spec.bundled else None,
        configure=values.flags(spec.configure),
        env=values.variables(spec.env),
        where=spec.where,
        written={str(given): where(given) for given in spec.given},
    )


def _may_lack_configure(sources: tuple[Source, ...]) -> bool:
    """A checkout or a repack may. A publisher's tarball without configure is broken, and must fail."""
    return any(source.location.startswith(("git+", "debian:")) for source in sources)


def _arguments(autogen: bool | tuple[str, ...] | None) -> tuple[str, ...]:
    return values.flags(autogen) if isinstance(autogen, tuple) else ()


def _patches(names: tuple[str, ...], base: Path) -> tuple[str, ...]:
    for name in names:
        if not os.path.isfile(values.path(name, base)):
            reject(name, f"there is no patch file {values.path(name, base)}")
    return tuple(values.path(name, base) for name in names)
