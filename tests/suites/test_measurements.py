import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ci_mpi.results.outcome import Measurement
from ci_mpi.suites.measurements import measurements


@settings(derandomize=True, deadline=None)
@given(
    st.text("ab :<", max_size=12).map("x{}y".format),
    st.floats(1e-9, 1e20),
    st.sampled_from(["s", "us", "MB/s", "errors"]),
    st.integers(0, 1 << 40),
)
def test_a_line_is_read_as_it_was_printed(name, value, unit, size):
    one = Measurement(name, value, unit, size)
    assert measurements(f"noise\nSPEED: {one.label}: {value} {unit}\r\nnoise") == (one,)


@pytest.mark.parametrize("rest", ["a: 0 s", "a: -1 s", "a: nan s", "a: 1e999 s", "a: 12", "a: 1e5", "1 s"])
def test_what_is_no_positive_number_with_a_unit_is_not_read(rest):
    assert measurements(f"SPEED: {rest}\n") == ()


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "# OSU MPI Latency Test v5.7\n# Size          Latency (us)\n0   0.20\n4   0.25\n",
            [("latency", 0.2, "us"), ("latency at 4 B", 0.25, "us")],
        ),
        (
            "# OSU MPI Bandwidth Test v7.5\n# Datatype: MPI_CHAR.\n# Size      Bandwidth (MB/s)\n0 0.02\n1 8.50\n",
            [("bandwidth at 1 B", 8.5, "MB/s")],
        ),
        (
            "# OSU MPI Barrier Latency Test v7.5\n# Avg Latency(us)\n     0.31\n",
            [("barrier latency", 0.31, "us")],
        ),
        (
            "# OSU MPI Multiple Bandwidth / Message Rate Test v5.7\n# [ pairs: 1 ] [ window size: 64 ]\n"
            "# Size   MB/s   Messages/s\n2   9.10   4550000.00\n",
            [("multiple bandwidth / message rate at 2 B", 9.1, "MB/s")],
        ),
        ("# Size   Latency (us)\n4   0.25\n", []),
    ],
)
def test_osu_tables(table, expected):
    assert [(one.label, one.value, one.unit) for one in measurements(table)] == expected
