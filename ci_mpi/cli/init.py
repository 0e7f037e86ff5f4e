"""`ci-mpi init`"""

from argparse import Namespace
from pathlib import Path

from ci_mpi.errors import UsageError
from ci_mpi.workflows.project import DEFAULT_MATRIX


def main(args: Namespace) -> int:
    matrix: Path = args.matrix or DEFAULT_MATRIX
    noxfile = matrix.with_name("noxfile.py")
    if matrix.exists() and noxfile.exists():
        raise UsageError(f"{matrix} and {noxfile} exist, and are left as they are. Name another --matrix.")
    matrix.parent.mkdir(parents=True, exist_ok=True)
    for path, text in (
        (matrix, (Path(__file__).parent / "starter.yaml").read_text()),
        (noxfile, f"from ci_mpi.nox import register\n\nregister({matrix.name!r})\n"),
    ):
        if not path.exists():
            path.write_text(text)
            print(f"Wrote {path}")
    option = f" --matrix {matrix}" if args.matrix else ""
    print(f"Next: `ci-mpi plan{option}` lists the cells, and `ci-mpi run{option}` builds them.")
    return 0
