"""An entry of `mpi`, `dependencies` or `downstream`, turned into packages."""

import os
from pathlib import Path

from ci_mpi.matrix import values
from ci_mpi.matrix.cell import Downstream, Package
from ci_mpi.matrix.document import reject, where
from ci_mpi.matrix.spec import DownstreamSpec, PackageSpec, VersionSpec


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
        return Package(
            name=self.name,
            version=version,
            recipe=self.recipe,
            sources=values.sources(own.source or self.spec.source, own.sha256, self.base, version),
            patches=_patches(own.patches, self.base),
            autogen=autogen is not False,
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
    version = values.version(spec.version or "0")
    if not (spec.source or spec.version or spec.bundled):
        reject(key, f"downstream project '{key}' needs a 'source' or a 'version'")
    if spec.bundled:
        spec.refuse(["source", "sha256", "patches", "autogen", "configure"], "a bundled project is not built")
    package = Package(
        name=values.package_name(key),
        version=version,
        recipe=values.recipe(spec.recipe or key, base),
        sources=values.sources(spec.source, spec.sha256, base, version),
        patches=_patches(spec.patches, base),
        autogen=spec.autogen is not False,
        autogen_arguments=_arguments(spec.autogen),
        installed="bundled" if spec.bundled else None,
        configure=values.flags(spec.configure),
        env=values.variables(spec.env),
        where=spec.where,
        written={str(given): where(given) for given in spec.given},
    )
    return Downstream(package, tuple(map(str, spec.run)))


def _arguments(autogen: bool | tuple[str, ...]) -> tuple[str, ...]:
    return () if isinstance(autogen, bool) else values.flags(autogen)


def _patches(names: tuple[str, ...], base: Path) -> tuple[str, ...]:
    for name in names:
        if not os.path.isfile(values.path(name, base)):
            reject(name, f"there is no patch file {values.path(name, base)}")
    return tuple(values.path(name, base) for name in names)
