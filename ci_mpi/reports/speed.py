"""Side-by-side measurements, as reports show them."""

import msgspec

from ci_mpi.comparison.outcome import Comparison


def as_json(comparison: Comparison) -> list[dict[str, object]]:
    return [
        {
            "cell": pair.axes.id,
            "baseline": measured.baseline.axes.id,
            "machine": measured.machine,
            "run": measured.run,
            "seconds": measured.seconds,
            "numbers": [
                {"label": one.series.label, "state": one.state, "ratio": round(one.ratio, 3)}
                | msgspec.structs.asdict(one.series)
                for one in speed.readings
            ],
        }
        for pair, speed in comparison.speeds.items()
        if (measured := speed.measured)
    ]
