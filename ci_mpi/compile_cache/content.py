"""One version of a file, named by its digest."""

import hashlib
import os
from functools import cached_property

from ci_mpi.compile_cache.include_scan import IncludeScan, scan_includes

DIGEST_SIZE = 16


def digest(*parts: str | bytes) -> bytes:
    total = hashlib.sha256()
    for part in map(os.fsencode, parts):
        total.update(b"%d:" % len(part))
        total.update(part)
    return total.digest()[:DIGEST_SIZE]


class Content:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.digest = digest(data)

    @cached_property
    def includes(self) -> IncludeScan:
        return scan_includes(self.data)
