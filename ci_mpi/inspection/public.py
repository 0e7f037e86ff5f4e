"""Which names are meant for programs, by a recipe's `public_symbols`."""

import re
from collections.abc import Sequence
from fnmatch import translate


class Public:
    def __init__(self, globs: Sequence[str]) -> None:
        """With no globs, all are. One that starts with `!` leaves names out."""
        wanted = "|".join(translate(glob) for glob in globs if not glob.startswith("!"))
        unwanted = "|".join(translate(glob[1:]) for glob in globs if glob.startswith("!"))
        self._symbols, self._names = re.compile(wanted), re.compile(wanted, re.I)
        self._unwanted = re.compile(unwanted or "(?!)")

    def excludes(self, name: str) -> bool:
        return bool(self._unwanted.match(name))

    def has_symbol(self, name: str) -> bool:
        return bool(self._symbols.match(name)) and not self.excludes(name)

    def has_name(self, name: str) -> bool:
        """A constant or type, in either case: those of PMIx_* are PMIX_* and pmix_*."""
        return bool(self._names.match(name)) and not self.excludes(name)
