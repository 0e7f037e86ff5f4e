import pytest

from ci_mpi.errors import UsageError
from ci_mpi.matrix.cell import Check
from ci_mpi.matrix.expand import Matrix
from ci_mpi.matrix.selection import Release, release_cells
from ci_mpi.recipes.dependencies import with_dependencies
from ci_mpi.recipes.validation import vetted


@pytest.fixture
def load(tmp_path):
    def load(uses, dependencies):
        text = (
            f"mpi: {{openmpi: {{versions: [5], timeout: 9, with: {uses}}}}}\ndependencies:\n  {dependencies}"
        )
        (tmp_path / "matrix.yaml").write_text(text)
        return Matrix(tmp_path / "matrix.yaml")

    return load


def stacks(cells):
    cells = with_dependencies(vetted(cells))
    return {cell.package.name: {used.name: used.version for used in cell.uses} for cell in cells}


def test_a_dependencys_settings_reach_its_own_cell_alone(load):
    entry = "hwloc: {checks: [check], run_env: {A: a, B: a}, versions: {2: {run_env: {B: b}, timeout: 1m}}}"
    hwloc, ucx, mpi = with_dependencies(vetted(load("{hwloc: 2, ucx: 1}", entry).cells))
    assert (hwloc.checks, hwloc.run_env, hwloc.timeout) == ((Check("check"),), {"A": "a", "B": "b"}, 60)
    assert [(cell.checks, cell.run_env, cell.timeout) for cell in (ucx, mpi)] == [((), {}, 9)] * 2


def test_a_dependencys_with_joins_the_stack_unless_the_mpi_chooses(load):
    entry = "ucx: {with: {hwloc: 2}}"
    below = {"hwloc": {}, "ucx": {"hwloc": "2"}}
    assert stacks(load("{ucx: 1}", entry).cells) == below | {"openmpi": {"ucx": "1", "hwloc": "2"}}
    assert stacks(load("{ucx: 1, hwloc: 3}", entry).cells)["ucx"] == {"hwloc": "3"}


def test_a_candidate_brings_its_own_with_and_may_be_an_implied_layer(load):
    matrix = load("{ucx: 1}", "ucx: {versions: {1: {with: {hwloc: 2}}, 2: {with: {hwloc: 3}}}}")
    assert stacks(release_cells(matrix, Release("ucx", "2")))["openmpi"] == {"ucx": "2", "hwloc": "3"}
    assert stacks(release_cells(matrix, Release("hwloc", "4")))["ucx"] == {"hwloc": "4"}


@pytest.mark.parametrize(
    ("entries", "line", "says"),
    [
        ("ucx:\n    checks: [chek]", 4, "ucx has no check 'chek'. Did you mean 'check'"),
        ("ucx: {checks: {make: 'true'}}", 3, "already names a phase"),
        ("ucx:\n    configure: --a\n    nightly: [main]", 5, "'nightly' would have no effect"),
        ("ucx: {launcher: srun}", 3, "'launcher' would have no effect"),
        ("ucx: {versions: {1: {installed: /usr, checks: [check]}}}", 3, "'checks' would have no effect"),
        ("ucx: {with: {hwloc: 1}}\n  pmix: {with: {hwloc: 2}}", 4, "hwloc 2, and ucx with hwloc 1"),
        ("ucx: {with: {pmix: 1}}\n  pmix: {with: {ucx: 1}}", 3, "circle.*ucx -> pmix -> ucx"),
        ("ucx: {with: {hwlock: 1}}", 3, "Did you mean 'hwloc'"),
    ],
)
def test_a_mistake_in_a_dependency_is_told_with_its_line(load, entries, line, says):
    with pytest.raises(UsageError, match=rf"matrix\.yaml:{line}: .*{says}"):
        vetted(load("{ucx: 1, pmix: 1}", entries).cells)


def test_a_dependencys_failing_check_fails_the_run(lab):
    lab.tinympi("1")
    lab.matrix("""
        mpi: {tiny: {recipe: ./tinympi.yaml, versions: {1: ./tiny-1.tar.gz}, with: {dep: 1}}}
        dependencies:
          dep:
            recipe: autotools
            versions: {1: ./tiny-1.tar.gz}
            run_env: {STATUS: 1}
            with: {base: 1}
            checks: {mine: 'if test -x "$BASE_PREFIX/bin/mpicc"; then exit ${STATUS:-0}; fi'}
          base: {recipe: autotools, versions: {1: ./tiny-1.tar.gz}}
    """)
    assert "mine" in lab("run", status=1).out
