"""Scripts that run on one node of a Slurm job, and launch programs on all of its nodes."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from ci_mpi.errors import MachineryError
from ci_mpi.runtimes.base import Stream
from ci_mpi.runtimes.host import HostSession, end_processes

_SEES = 'for path; do [ -e "$path" ] || { echo "$SLURMD_NODENAME does not see $path."; exit 1; }; done'


class AllocationSession(HostSession):
    _is_checked = False

    def stream(self, script: str) -> Stream:
        """A launch that fails for want of a node or of a shared file must not be held against the MPI."""
        if not self._is_checked:
            nodes = self.workspace.nodes
            if os.environ.get("SLURM_JOB_NUM_NODES") != str(nodes):
                problem = f"the platform has 'nodes: {nodes}', and this is no Slurm job of that many."
                raise MachineryError("engine-failure", f"{problem} Add --slurm.")
            self._on_every_node(
                "/bin/sh", "-c", _SEES, "sh", self.work, *map(self.path, self.workspace.mounts)
            )
            self._is_checked = True
        return super().stream(script)

    def kill(self) -> None:
        """A killed srun leaves its ranks running."""
        super().kill()
        if self._is_checked:
            with suppress(MachineryError):
                self._on_every_node(sys.executable, "-m", __name__, self.work)

    def _on_every_node(self, *command: str) -> None:
        nodes = self.workspace.nodes
        options = ["--overlap", "--export=ALL", "--chdir=/", "--mpi=none", "--ntasks-per-node=1"]
        srun = ["srun", *options, f"--nodes={nodes}", f"--ntasks={nodes}", *command]
        try:
            done = subprocess.run(
                srun, input="", capture_output=True, text=True, errors="replace", timeout=300
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise MachineryError("engine-failure", f"srun failed: {error}") from None
        if done.stdout and done.returncode:
            advice = "With 'nodes', the cache and every installation that the matrix names must be shared."
            raise MachineryError("engine-failure", f"{done.stdout.splitlines()[0]} {advice}")
        if done.returncode:
            raise MachineryError("engine-failure", f"srun can't reach every node: {done.stderr[-1000:]}")


if __name__ == "__main__":
    end_processes(Path(sys.argv[1]))
