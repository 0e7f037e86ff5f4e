"""The part of an inventory that reports list, but that never affects a verdict."""

from msgspec import Struct


class Remarks(Struct, frozen=True):
    warnings: dict[str, tuple[str, ...]] = {}  # by source file, their kinds
    is_whole: bool = True  # every file was compiled, so no warning is missing
    version: str | None = None  # as the source's own build system has it
