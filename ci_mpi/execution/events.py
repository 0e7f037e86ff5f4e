"""How a run tells its front end what is going on. Calls come from any thread."""

from collections.abc import Sequence

from ci_mpi.results.record import Record


class Observer:
    """Ignores everything. Front ends override what they show."""

    def planned(self, cell_ids: Sequence[str]) -> None:
        """These cells will each end with `finished`. May be called again, with more."""

    def phase(self, cell_id: str, phase: str) -> None:
        """A cell starts a phase, or starts `waiting` for a core or in a queue."""

    def note(self, cell_id: str, text: str) -> None:
        """Something to say as it happens, such as why a build starts over."""

    def activity(self, name: str, done: int = 0, total: int | None = None) -> None:
        """A download (counted in bytes), an image build or a toolkit install goes on."""

    def activity_ended(self, name: str) -> None: ...

    def notice(self, text: str) -> None:
        """Something to act on, which needn't wait for the closing report."""

    def finished(self, record: Record, reused: bool) -> None: ...
