"""Compilers from conda-forge, made to build for the platform that they run on.

As packaged, they see only conda's own sysroot, and put their whole `lib` on the link path and in the RPATH,
so that `-lz` would load conda's zlib.
"""

import platform
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path

import msgspec

from ci_mpi import disk
from ci_mpi.inputs.conda import Conda, Installation, subdir_of
from ci_mpi.matrix.cell import COMMANDS
from ci_mpi.recipes.compilers import DRIVERS

RUNTIME = "runtime"  # in the prefix: the libraries that compiled programs may load, and no others
_CPUS = {"linux-64": "x86_64", "linux-aarch64": "aarch64", "linux-ppc64le": "powerpc64le"}
# What only a build would use. A name such as libLLVM-11.so is one that the loader looks for.
_FOR_BUILDING = re.compile(r"include/.*|lib/lib(?![^/]*-[\d.]+\.so$)[^/]*\.(so|a)")
_SYSROOT = "sysroot_|kernel-headers_|tzdata"
# The platform's own gcc supplies the start files and libstdc++, and its binutils the linker.
_GNU_PARTS = f"{_SYSROOT}|binutils|ld_impl_|lib(gcc|stdcxx)-devel_"


@dataclass(frozen=True)
class _Family:
    packages: tuple[str, ...]
    left_out: str  # these three are patterns for the start of a package's name
    own: str  # the rest are there only for the compiler's programs to load
    runtime: str


_GCC_RUNTIME = "lib(gcc|gomp|stdcxx|gfortran|sanitizer)"
_FAMILIES = {
    # It keeps conda's binutils, since a new gcc writes directives that an old assembler doesn't know.
    "gcc": _Family(
        ("gcc_impl_{subdir}", "gxx_impl_{subdir}", "gfortran_impl_{subdir}"),
        _SYSROOT,
        f"(gcc|gxx|gfortran)_impl|{_GCC_RUNTIME}",
        _GCC_RUNTIME,
    ),
    "clang": _Family(
        ("clang", "clangxx", "compiler-rt"), _GNU_PARTS, "clang|(lib)?compiler-rt|llvm-openmp", "llvm-openmp"
    ),
    "icx": _Family(("dpcpp_impl_{subdir}",), _GNU_PARTS, "dpcpp|intel-", "intel-(cmplr-lib-rt|openmp)"),
}


class _Installed(msgspec.Struct):
    name: str
    files: list[str] = []


def install(conda: Conda, family: str, version: str, arch: str | None) -> Installation:
    kind, subdir = _FAMILIES[family], subdir_of(arch)
    specs = [f"{name.format(subdir=subdir)}={version}" for name in kind.packages]
    # Some versions come without some of their parts. The C compiler is the one that must be there.
    choices = [[specs[0], *rest] for n in reversed(range(len(specs))) for rest in combinations(specs[1:], n)]
    finish = partial(_adapt, family, _CPUS.get(subdir, platform.machine()))
    return conda.install(
        f"{family}-{version}", choices, arch, lambda name: not re.match(kind.left_out, name), finish
    )


def _adapt(family: str, cpu: str, prefix: Path) -> None:
    kind, runtime = _FAMILIES[family], prefix / RUNTIME
    runtime.mkdir()
    for package, file in _files(prefix):
        if not re.match(kind.own, package) and _FOR_BUILDING.fullmatch(file):
            disk.remove(prefix / file)
        elif re.match(kind.runtime, package) and re.fullmatch(r"lib/lib[^/]*\.so[.\d]*", file):
            disk.remove(runtime / Path(file).name)
            (runtime / Path(file).name).symlink_to(f"../{file}")
    drivers = _gcc(prefix, cpu) if family == "gcc" else _llvm(prefix, cpu, family)
    for name, words in drivers:
        disk.write_atomically(prefix / DRIVERS / name, f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n'.encode())
        (prefix / DRIVERS / name).chmod(0o755)


def _files(prefix: Path) -> Iterator[tuple[str, str]]:
    for listing in sorted(prefix.glob("conda-meta/*.json")):
        package = msgspec.json.decode(listing.read_bytes(), type=_Installed)
        yield from ((package.name, file) for file in package.files)


def _gcc(prefix: Path, cpu: str) -> Iterator[tuple[str, list[str]]]:
    for specs in prefix.glob("lib/gcc/*/*/specs"):
        own = specs.read_text().replace(f"-rpath {prefix}/lib", f"-rpath {prefix}/{RUNTIME}")
        disk.write_atomically(specs, own.encode())
    # Before version 15 it doesn't know Debian's multiarch directories. Elsewhere they don't exist.
    options = ["--sysroot=/", "-idirafter", f"/usr/include/{cpu}-linux-gnu", f"-B/usr/lib/{cpu}-linux-gnu/"]
    for name in COMMANDS["gcc"].values():
        yield from ((name, [str(real), *options]) for real in prefix.glob(f"bin/*-conda-linux-gnu-{name}"))


def _llvm(prefix: Path, cpu: str, family: str) -> Iterator[tuple[str, list[str]]]:
    for packaged in prefix.glob("bin/*-conda*.cfg"):
        packaged.unlink()
    # Options in a file draw no warning from a command that doesn't link.
    options = f"--sysroot=/\n--gcc-toolchain=/usr\n-Wl,-rpath,{prefix}/{RUNTIME}\n"
    disk.write_atomically(file := prefix / "platform.cfg", options.encode())
    for name in COMMANDS[family].values():
        # Without the package clangxx there is no link by that name.
        real = [f"{prefix}/bin/clang", "--driver-mode=g++"] if name == "clang++" else [f"{prefix}/bin/{name}"]
        yield name, [*real, f"--target={cpu}-unknown-linux-gnu", "--config", str(file)]
