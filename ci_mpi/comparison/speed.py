"""What the side-by-side measurements of a pair show."""

from collections.abc import Iterator
from dataclasses import dataclass

from ci_mpi.comparison import slowdown
from ci_mpi.comparison.differences import Difference
from ci_mpi.comparison.known import Expectations
from ci_mpi.comparison.slowdown import Reading
from ci_mpi.matrix.spec import SpeedSpec
from ci_mpi.results import timings
from ci_mpi.results.record import Record
from ci_mpi.results.store import Store
from ci_mpi.results.timings import SideBySide


@dataclass(frozen=True)
class Speed:
    """The speed of two different builds that both work."""

    settings: SpeedSpec
    measured: SideBySide | None = None
    readings: tuple[Reading, ...] = ()
    losses: tuple[Difference, ...] = ()  # greatest first
    accepted: tuple[tuple[str, Difference], ...] = ()  # each with its reason

    def where(self, state: slowdown.State) -> list[Reading]:
        return sorted((one for one in self.readings if one.state == state), key=lambda one: -one.ratio)

    @property
    def is_wanted(self) -> bool:
        """Whether to measure. A confirmed loss is never measured again, so a lucky run can't undo it."""
        return not self.losses and (not self.readings or bool(self.where("suspect")))

    @property
    def gaps(self) -> Iterator[str]:
        """What the measurement didn't settle, for the report's "not covered"."""
        if not self.measured:
            yield "speed, with no side-by-side measurement"
            return
        yield from (f"speed: {gap}" for gap in self.measured.gaps)
        if suspects := self.where("suspect"):
            name = suspects[0].series.label
            yield f"speed: {name} seems slower, but the machine was too noisy or the time too short to tell"
        if self.where("noisy"):
            yield "speed, where the machine was too noisy to tell"


def speed_of(old: Record, new: Record, store: Store, expectations: Expectations) -> Speed:
    """The first measurement that shows a loss, or else the newest of today's two builds."""
    found = Speed(expectations.speed)
    for measured in timings.between(store, old, new):
        speed = _judged(measured, new, expectations)
        if speed.losses:
            return speed
        builds = (measured.baseline.provenance.build_key, measured.candidate.provenance.build_key)
        found = speed if builds == (old.build_key, new.build_key) else found
    return found


def _judged(measured: SideBySide, new: Record, expectations: Expectations) -> Speed:
    speed = Speed(expectations.speed, measured, slowdown.read_all(measured.series, expectations.speed.ratio))
    reasons = [(expectations.accepts(new, loss), loss) for loss in map(_loss, speed.where("slower"))]
    losses = tuple(loss for why, loss in reasons if not why)
    accepted = tuple((why, loss) for why, loss in reasons if why)
    return Speed(speed.settings, measured, speed.readings, losses, accepted)


def _loss(reading: Reading) -> Difference:
    before, after = (f"{figure(value)} {reading.series.unit}" for value in reading.medians)
    return Difference("speed", reading.series.label, before, after)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
