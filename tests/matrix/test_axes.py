import pytest

from ci_mpi.matrix.cell import AXES, Axes
from ci_mpi.matrix.expand import Matrix

TYPED = {"platform": "b", "mpi": "Open MPI", "version": "v5.0.7", "cuda": "CUDA-12.4", "variant": "w"}
TYPED["compiler"] = "GCC15"
CELL = Axes("b", "openmpi", "5.0.7", "12.4", "w", compiler="gcc-15")


def cells(tmp_path, more):
    text = "platforms: [a, b]\nmpi: {openmpi: [4.1.4, 5.0.7], mpich: [4.2.1]}\nvariants: [default, w]\n"
    (tmp_path / "matrix.yaml").write_text(text + more)
    return Matrix(tmp_path / "matrix.yaml").cells


def test_every_field_of_the_axes_has_its_row():
    assert {*AXES, "branch"} == set(Axes.__struct_fields__)
    required = Axes("b", "openmpi", "5.0.7").values
    assert all(axis.default in (None, required[name]) for name, axis in AXES.items())


@pytest.mark.parametrize("axis", AXES)
def test_an_exclude_takes_any_axis_as_it_is_typed(tmp_path, axis):
    found = cells(
        tmp_path, f"cuda: [none, 12.4]\ncompilers: [system, gcc-15]\nexclude: [{{{axis}: {TYPED[axis]}}}]"
    )
    assert [bool(cell.skip) for cell in found] == [c.axes.values[axis] == CELL.values[axis] for c in found]


def test_an_extra_takes_every_axis_as_it_is_typed(tmp_path):
    assert [cell.axes for cell in cells(tmp_path, f"extra: [{TYPED}]") if cell.cuda] == [CELL]


def test_lineage_and_tags():
    assert CELL.lineage == ("b", "openmpi", "12.4", "w", "gcc-15", "")
    assert CELL.tags == ["b", "openmpi", "openmpi-5.0.7", "5.0.7", "cuda-12.4", "cuda", "w", "gcc-15", "gcc"]
