"""Judging what the platform's loader (`ldd -r`) says of the installed files."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

# The GPU driver is the machine's. Python and the sanitizers supply their own symbols at run time.
_DRIVER = re.compile(r"lib(cuda|nvidia-ml)\.so")
_LENT = re.compile(r"cu[A-Z]|nvml[A-Z]|_?Py|__(a|t|m|ub|l|hwa)san_|__sanitizer_")
_UNDEFINED = re.compile(
    r"undefined symbol: ([^\s,]+).*\t\((.*)\)|Error relocating (.*): (\S+): symbol not found"
)
_LOADED = re.compile(r"\t(\S+) => (/\S*|not found)")


@dataclass(frozen=True)
class Unresolved:
    cause: str
    subject: str
    text: str


def _stem(file: str) -> str:
    return re.sub(r"(?<=\.so)[.\d]+$", "", file)


class Loaded:
    def __init__(self, output: str) -> None:
        self._undefined: list[tuple[str, str, str]] = []  # (file, the library of it that wants, symbol)
        self._libraries: list[tuple[str, str, str]] = []  # (file, soname, path)
        # A plug-in may count on a library that the program which opens it has loaded.
        self._loaded = set(re.findall(r"^loaded: (\S+)$", output, re.M))
        file = ""
        for line in output.splitlines():
            if line.startswith("/") and line.endswith(":"):
                file = line[:-1]
            elif loaded := _LOADED.match(line):
                self._libraries.append((file, loaded[1], posixpath.normpath(loaded[2])))
            elif found := _UNDEFINED.match(line):
                self._undefined.append((file, posixpath.normpath(found[2] or found[3]), found[1] or found[4]))

    def unresolved(
        self, prefix: str, installed: Callable[[], set[str]], own: set[str], prebuilt: bool
    ) -> Iterator[Unresolved]:
        """`installed` gives the symbols that the tree exports, and `own` has its files' base names."""
        partly = set()  # files that can't be judged, for a library that the loader doesn't find
        for file, soname, path in sorted(self._libraries):
            # A private library is found by whatever opens the file. Parts of a package may be optional.
            optional = prebuilt and ".so" in file and not _stem(file).endswith("/libmpi.so")
            if path == "not found" and (optional or _stem(soname) in own):
                partly.add(file)
            elif path == "not found" and not _DRIVER.match(soname):
                name = posixpath.relpath(file, prefix)
                yield Unresolved(
                    "shared-library-load", soname, f"{name} needs {soname}, which the loader can't find"
                )
        judged = ((wants, symbol) for file, wants, symbol in self._undefined if file not in partly)
        wanting = {(file, s) for file, s in judged if file.startswith(prefix) and not _LENT.match(s)}
        exported = installed() | self._loaded if wanting else set()
        for file, symbol in sorted(wanting):
            if symbol not in exported:
                name = posixpath.relpath(file, prefix)
                yield Unresolved("unresolved-symbol", symbol, f"{name}: undefined reference to `{symbol}'")

    def path_of(self, soname: str) -> str:
        return next((path for _, name, path in self._libraries if name == soname), "")

    def copies(self, library: str) -> set[str]:
        return {path for _, soname, path in self._libraries if re.match(rf"{re.escape(library)}[.-]", soname)}

    def strays(
        self, wanted: Mapping[str, tuple[str, str]], required: Collection[str]
    ) -> Iterator[Unresolved]:
        """`wanted` gives each dependency's library and prefix. The `required` ones must be loaded."""
        for name, (library, prefix) in wanted.items() if self._libraries else ():
            inside = ("/lib", "/usr/lib") if prefix == "/usr" else (f"{prefix}/",)
            others = sorted(path for path in self.copies(library) if not path.startswith(inside))
            if others:
                yield Unresolved("wrong-library", name, f"{others[0]} is loaded, not the {name} in {prefix}")
            elif name in required and not self.copies(library):
                yield Unresolved(
                    "wrong-library", name, f"nothing that was installed loads {library} from {prefix}"
                )
