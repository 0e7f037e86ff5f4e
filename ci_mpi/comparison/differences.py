"""One thing that differs between two results, and how reports word it."""

from typing import Literal

from msgspec import Struct

from ci_mpi.results.record import Record

Topic = Literal[
    "component", "binding", "library", "file", "soname", "symbol", "internal-symbol", "answer", "test",
    "environment", "speed", "warning",
    "capability", "constant", "type", "prototype", "object", "common-block", "limit", "old-program",
]  # fmt: skip
PRESENT = "present"


class Difference(Struct, frozen=True):
    kind: Topic
    name: str
    before: str | None = PRESENT  # None where it is absent
    after: str | None = None
    within: str | None = None  # the file that holds it
    promised: bool = False  # its library's soname is unchanged, which says that old programs still work

    @property
    def is_loss(self) -> bool:
        return self.after is None

    @property
    def label(self) -> str:
        """Such as `symbol MPI_Send of libmpi.so`."""
        if self.kind == "component" and self.within:
            return f"component {self.name} ({self.within})"
        return f"{self.kind.replace('common-', 'common ')} {self.name}" + (
            f" of {self.within}" if self.within else ""
        )

    def __str__(self) -> str:
        match self.kind:
            case "soname":
                return f"soname {self.before} became {self.after}"
            case "old-program":
                return f"the baseline's compiled {self.name} fails on the new library: {self.after}".rstrip(
                    ": "
                )
            case "answer":
                return (
                    f"answer {self.name} was {self.before}, and is {'unset' if self.is_loss else self.after}"
                )
            case "speed":
                return f"{self.name} went from {self.before} to {self.after}"
            case "environment":
                return f"{self.name}: was {self.before or 'absent'}, is {self.after or 'absent'}"
        if self.before is None or self.is_loss:
            return f"{self.label} is {'gone' if self.is_loss else 'new'}"
        return f"{self.label} was {self.before}, and is {self.after}"


def of_environment(then: Record, now: Record) -> tuple[Difference, ...]:
    before, after = (
        {**r.environment, "configure": r.configure, "machine": r.machine, "settings": r.definition}
        for r in (then, now)
    )
    names = (name for name in {**before, **after} if before.get(name) != after.get(name))
    return tuple(Difference("environment", name, before.get(name), after.get(name)) for name in names)
