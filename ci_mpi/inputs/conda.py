"""CUDA toolkits, compilers and ready-built MPIs from conda-forge, with no conda installed."""

import os
import platform
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any
lazy import asyncio

lazy import rattler
lazy import rattler.exceptions

from ci_mpi import disk
from ci_mpi.errors import MachineryError
from ci_mpi.inputs.cache import Cache, digest
from ci_mpi.matrix import versions
from ci_mpi.secrecy import without_credentials

_SUBDIRS = {"amd64": "linux-64", "x86_64": "linux-64", "arm64": "linux-aarch64", "aarch64": "linux-aarch64"}
# Virtual packages, with the versions to assume where this machine isn't Linux and a container is the target.
_OF_LINUX = {"__unix": "0", "__linux": "5.10", "__glibc": "2.28"}
_CUDA = ("cuda-nvcc-impl", "cuda-cudart-dev", "cuda-driver-dev")


@dataclass(frozen=True)
class Installation:
    path: Path
    identity: str


@dataclass(frozen=True)
class Conda:
    cache: Cache
    stop: Event
    offline: bool = False

    def cuda(self, version: str, arch: str | None) -> Installation:
        if not versions.at_least(version, "12"):
            advice = "Give an installed toolkit as {NAME: PATH}."
            raise MachineryError(
                "cuda-not-found", f"conda-forge's CUDA starts at 12.0, not {version}. {advice}"
            )

        # Only NVIDIA's own packages: conda's libstdc++ would shadow the platform's.
        def wanted(name: str) -> bool:
            return name.startswith(("cuda-", "libnv", "cccl"))

        specs = [f"cuda-version={version}", *_CUDA]
        # UCX and libfabric want NVML's header, which some mirrors lack for some versions.
        choices = [[*specs, "cuda-nvml-dev"], specs]
        return self.install(f"cuda-{version}", choices, arch, wanted, _lay_out_as_nvidia_does)

    def package(self, spec: str, arch: str | None) -> Installation:
        return self.install(
            "package", [[part.strip() for part in spec.split(";")]], arch, bool, lambda _: None
        )

    def install(
        self,
        label: str,
        choices: Sequence[Sequence[str]],
        arch: str | None,
        wanted: Callable[[str], bool],
        finish: Callable[[Path], None],
    ) -> Installation:
        specs, subdir = choices[0], subdir_of(arch)
        prefix = self.cache.plain / "toolkits" / f"{label}-{digest(subdir, *specs)[:8]}"
        complete = prefix / ".ci-mpi-complete"
        with disk.lock(self.cache.root / "locks" / prefix.name, self.stop):
            if not complete.exists():
                if self.offline:
                    raise MachineryError("download-failure", f"{specs[0]} is not cached. Run `ci-mpi fetch`.")
                disk.remove(prefix)
                packages = self._solve_and_link(choices, subdir, prefix, wanted)
                finish(prefix)
                disk.write_atomically(complete, "\n".join(packages).encode())
        os.utime(complete)
        return Installation(prefix, digest(complete.read_text()))

    def _solve_and_link(
        self, choices: Sequence[Sequence[str]], subdir: str, prefix: Path, wanted: Callable[[str], bool]
    ) -> list[str]:
        async def install(specs: Sequence[str]) -> list[str]:
            records = await rattler.solve(
                [os.environ.get("CI_MPI_CONDA_CHANNEL", "conda-forge")],
                specs,
                gateway=rattler.Gateway(cache_dir=self.cache.root / "conda/index"),
                platforms=[subdir, "noarch"],  # type: ignore[list-item]
                virtual_packages=_virtual_packages(driver=prefix.name.startswith("package-")),
            )
            records = [record for record in records if wanted(record.name.normalized)]
            packages = self.cache.root / "conda/packages"
            await rattler.install(records, prefix, packages, show_progress=False, execute_link_scripts=False)
            return sorted(record.file_name for record in records)

        try:
            for specs in choices[:-1]:
                with suppress(rattler.exceptions.SolverError):
                    return asyncio.run(install(specs))
            return asyncio.run(install(choices[-1]))
        except rattler.exceptions.SolverError as error:
            problem = " ".join(str(error).split())[:300]
            message = f"conda-forge has no {choices[0][0]} for {subdir}. Choose another version.\n{problem}"
            raise MachineryError("missing-dependency", without_credentials(message)) from error
        except Exception as error:  # rattler's errors have no common base
            problem = " ".join(str(error).split())[:600]
            message = f"cannot install {choices[0][0]} from conda-forge: {problem}"
            raise MachineryError("download-failure", without_credentials(message)) from error


def _virtual_packages(*, driver: bool) -> list[rattler.GenericVirtualPackage]:
    """What the target has. Without `driver`, this machine's GPU doesn't limit what can be compiled."""
    here = (package.into_generic() for package in rattler.VirtualPackage.detect())
    found = {p.name.normalized: p for p in here if driver or p.name.normalized != "__cuda"}
    build: Any = getattr(rattler, "BuildString", str)("0")  # older versions take plain text
    for name, version in _OF_LINUX.items():
        if name not in found:
            found[name] = rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), build
            )
    return list(found.values())


def subdir_of(arch: str | None) -> str:
    arch = arch or platform.machine()
    return _SUBDIRS.get(arch, f"linux-{arch}")


def _lay_out_as_nvidia_does(prefix: Path) -> None:
    """Configure scripts want include and lib64 at the top."""
    target = next(prefix.glob("targets/*-linux")).relative_to(prefix)
    for name, real in (("include", "include"), ("lib64", "lib")):
        disk.remove(prefix / name)
        (prefix / name).symlink_to(target / real)
