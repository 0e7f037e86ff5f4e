"""One job array: its files in the shared cache, and what is known of each task."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

import ci_mpi
from ci_mpi import disk
from ci_mpi.errors import MachineryError
from ci_mpi.scheduling.slurm.queue import Queue, QueuedTask
from ci_mpi.scheduling.slurm.task import Event, Task

_SHARED = "The nodes must see the cache, the results and this Python at the same paths as this machine."
_ENDINGS = {
    "TIMEOUT": "hit its wall time. Raise sbatch's --time.",
    "DEADLINE": "missed its deadline.",
    "CANCELLED": "was cancelled.",
    "PREEMPTED": "was preempted.",
    "NODE_FAIL": "lost its node.",
    "BOOT_FAIL": "lost its node.",
    "OUT_OF_MEMORY": "was killed for lack of memory. Raise sbatch's --mem.",
}


@dataclass
class Submitted:
    task: Task
    array: str
    path: Path
    read: int = 0  # bytes of its events
    done: bool = False  # it has said its last

    @property
    def key(self) -> tuple[str, str]:
        return self.array, self.path.stem

    def events(self) -> Iterator[Event]:
        """Those that are new."""
        with self.path.with_suffix(".events").open("rb") as file:
            file.seek(self.read)
            for line in file:
                try:
                    event = msgspec.json.decode(line, type=Event)
                except msgspec.DecodeError:  # It is still being written.
                    return
                if not line.endswith(b"\n"):
                    return
                self.read += len(line)
                self.done = not event.cell
                yield event

    def ending(self, listed: QueuedTask | None) -> MachineryError:
        """Why it left a cell with no result."""
        output = disk.read_inside(self.path.parent, f"{self.path.stem}.out").decode(errors="replace").strip()
        state = listed.state if listed else "CANCELLED"  # A task cancelled before it starts leaves no trace.
        if "exceeded memory limit" in output.lower() or "oom-kill" in output or "oom_kill" in output:
            state = "OUT_OF_MEMORY"
        how = _ENDINGS.get(state) or f"ended as {state} with no result. {_SHARED}"
        cause = "out-of-memory" if state == "OUT_OF_MEMORY" else "engine-failure"
        return MachineryError(cause, f"Slurm job {'_'.join(self.key)} {how}\n{output[-2000:]}".strip())


def submit(queue: Queue, directory: Path, tasks: Sequence[Task]) -> list[Submitted]:
    """The tasks all need the same number of nodes."""
    directory.mkdir()
    paths = [directory / f"{index}.task" for index in range(len(tasks))]
    for task, path in zip(tasks, paths, strict=True):
        task.write(path)
        path.with_suffix(".events").touch()  # NFS would remember for a while that there is no such file
    # The job runs this very ci-mpi, whatever environment sbatch was told to export.
    package = shlex.quote(str(Path(ci_mpi.__file__).absolute().parent.parent))
    script = (
        f"#!/bin/sh\nexport PYTHONPATH={package}${{PYTHONPATH:+:$PYTHONPATH}}\n"
        f"exec {shlex.quote(sys.executable)} -m ci_mpi.scheduling.slurm.node "
        f'{shlex.quote(str(directory))}/"$SLURM_ARRAY_TASK_ID.task"\n'
    )
    array = queue.submit(directory, len(tasks), tasks[0].nodes, script)
    return [Submitted(task, array, path) for task, path in zip(tasks, paths, strict=True)]
