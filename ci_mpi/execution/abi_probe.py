"""Asking the platform's compilers what an install's headers declare."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

import msgspec

from ci_mpi import __version__, disk, sh
from ci_mpi.execution.step_runner import Ran, StepRunner
from ci_mpi.execution.workdirs import DECLARATIONS
from ci_mpi.inputs.cache import digest
from ci_mpi.inspection import declarations
from ci_mpi.inspection.headers import Probe
from ci_mpi.inspection.inventory import Inventory
from ci_mpi.recipes.recipe import load
from ci_mpi.recipes.steps import ProbeAbi
from ci_mpi.results.inventory import Declarations

_LINES = 400  # at a time: a script is one argument, which Linux limits to 128 KiB


@dataclass
class AbiProbe:
    steps: StepRunner
    found: dict[str, Declarations] = field(default_factory=dict)
    unprobed: tuple[str, ...] | None = None  # None until it has been tried

    def run(self, step: ProbeAbi, inventory: Inventory) -> None:
        """A header that the probe can't compile is listed as unprobed, and doesn't fail the cell."""
        if not inventory.is_readable:
            return
        left_out: list[str] = []
        for number, probe in enumerate(inventory.probes()):
            directory = f"tmp/abi/{number}"
            ran = self._compile(step, probe, directory)
            self.steps.session.download("abi-probe.o")
            data = disk.read_inside(self.steps.work, f"{directory}/abi-probe.o") if ran.exit.ok else b""
            if found := self._read(data, probe, inventory, number):
                self.found[probe.name] = self._without_secrets(found)
                refused = set(re.findall(r"^left out: (\S+)$", ran.output(), re.M))
                left_out += sorted(refused - inventory.headers.included(set(probe.files) - refused))
            else:
                left_out += probe.files
        self.unprobed = tuple(left_out)

    def _read(self, data: bytes, probe: Probe, inventory: Inventory, number: int) -> Declarations | None:
        """Reading takes seconds, and few edits of a working directory change the object."""
        public = load(self.steps.job.cell.package.recipe).public_symbols
        key = digest(__version__, hashlib.sha256(data).hexdigest(), repr((sorted(probe.words), public)))
        kept = self.steps.work.parent / DECLARATIONS / f"{number}.json"
        with suppress(OSError, msgspec.DecodeError, KeyError):
            return msgspec.json.decode(kept.read_bytes(), type=dict[str, Declarations])[key]
        if found := declarations.read(data, probe, inventory.public):
            disk.write_atomically(kept, msgspec.json.encode({key: found}))
        return found

    def _compile(self, step: ProbeAbi, probe: Probe, directory: str) -> Ran:
        enter, lines = f'cd "$WORK/{directory}"\n', probe.source.split("\n")
        scripts = [
            enter + sh.here_document(f">asked.{probe.suffix}", "\n".join(lines[start : start + _LINES]))
            for start in range(0, len(lines), _LINES)
        ]
        scripts[0] = f'rm -rf "$WORK/{directory}"\nmkdir -p "$WORK/{directory}"\n{scripts[0]}'
        for script in scripts[:-1]:
            self.steps.run(replace(step, command=script))
        return self.steps.run(step, scripts[-1] + sh.assignments({"HEADERS": " ".join(probe.files)}))

    def _without_secrets(self, found: Declarations) -> Declarations:
        secrets = self.steps.secrets
        constants = {n: v for n, v in found.constants.items() if not any(secret in v for secret in secrets)}
        return msgspec.structs.replace(found, constants=constants)
