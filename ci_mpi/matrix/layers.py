"""The settings of a platform, an MPI, a version and a variant, merged. The later layer wins."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ci_mpi.matrix import values
from ci_mpi.matrix.cell import CellSettings, Check, Package
from ci_mpi.matrix.document import where
from ci_mpi.matrix.spec import Settings


def configured(
    package: Package, own: Sequence[Settings], layers: Sequence[Settings], env: Sequence[Settings]
) -> Package:
    """`own` are those of the `layers` that were written for this package alone."""
    written = {str(key): where(key) for layer in own for key in layer.given}
    return replace(
        package,
        configure=values.flags([flag for layer in layers for flag in layer.configure]),
        env=values.variables({key: value for layer in env for key, value in layer.env.items()}),
        sanitize=tuple(sorted({str(name) for layer in env for name in layer.sanitize})),
        written=written | {f"checks.{key}": where(key) for layer in layers for key in layer.checks},
    )


def merged(layers: Sequence[Settings], base: Path) -> CellSettings:
    checks = {key: check for layer in layers for key, check in layer.checks.items()}
    return CellSettings(
        run_env=values.variables({k: v for layer in layers for k, v in layer.run_env.items()}),
        launcher=next((str(layer.launcher) for layer in reversed(layers) if layer.launcher), None),
        timeout=next((layer.timeout for layer in reversed(layers) if layer.timeout), None),
        conformance=next((one.conformance for one in reversed(layers) if one.conformance is not None), True),
        checks=tuple(
            Check(values.name(key, "a check"), check.run and str(check.run), check.junit and str(check.junit))
            for key, check in checks.items()
        ),
        uses={
            values.package_name(key): values.path(text, base)
            if values.is_path(text)
            else values.version(text)
            for key, text in uses(layers).items()
        },
    )


def uses(layers: Sequence[Settings]) -> dict[str, str]:
    """`with`, as it was typed."""
    return {key: choice for layer in layers for key, choice in layer.uses.items()}
