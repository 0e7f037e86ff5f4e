"""Laying the cells out by their axes: platforms, compilers and variants down, versions and CUDA across."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from ci_mpi.matrix.cell import DEFAULT_VARIANT, NO_CUDA
from ci_mpi.matrix.versions import order
from ci_mpi.reports.cells import ReportedCell
from ci_mpi.reports.model import Report

_MOST_COLUMNS = 32  # small tiles across the page
_NAME_COLUMNS = 6  # the width of a row's name, in tiles
_ROOMY, _SHORT = 8, 12  # the columns and rows of a small grid


class Package(NamedTuple):
    mpi: str
    version: str
    side: str
    branch: str | None  # two branches may stand at one version


@dataclass(frozen=True)
class Grid:
    packages: dict[Package, list[str]]  # each with its CUDA columns
    rows: dict[
        tuple[str, str], list[list[list[ReportedCell]]]
    ]  # (platform, qualifiers) -> by package, by column
    roomy: bool  # its tiles have room for words

    @property
    def columns(self) -> int:
        return sum(map(len, self.packages.values()))

    @property
    def has_cuda(self) -> bool:
        return any(columns != [NO_CUDA] for columns in self.packages.values())


def grids(report: Report) -> list[Grid]:
    """One grid, or several where one would be too wide. A baseline stands left of its candidate."""
    sites: dict[str, set[str]] = defaultdict(set)
    for cell in report.cells:
        if cell.record:
            sites[cell.axes.platform].add(cell.record.site)
    places: dict[Package, dict[str, dict[tuple[str, str], list[ReportedCell]]]] = {}
    for cell in sorted(report.cells, key=_order):
        axes = cell.axes
        site = cell.record.site if cell.record and len(sites[axes.platform]) > 1 else ""
        qualifiers = ("" if axes.variant == DEFAULT_VARIANT else axes.variant, site and f"on {site}")
        column = places.setdefault(
            Package(axes.mpi, axes.version, cell.side or "", axes.branch), {}
        ).setdefault(axes.cuda, {})
        column.setdefault((axes.toolchain, " ".join(filter(None, qualifiers))), []).append(cell)
    groups: list[dict[Package, list[str]]] = []
    for package, toolkits in places.items():
        if not groups or sum(map(len, groups[-1].values())) + len(toolkits) > _MOST_COLUMNS - _NAME_COLUMNS:
            groups.append({})
        groups[-1][package] = list(toolkits)
    found = []
    for group in groups:
        packages = [places[package].values() for package in group]
        used = {name for columns in packages for column in columns for name in column}
        names = sorted(used)
        # A tall, narrow grid is cut into pieces that stand side by side.
        width = _NAME_COLUMNS + sum(map(len, group.values()))
        pieces = max(1, min(_MOST_COLUMNS // width, math.ceil(len(names) / _SHORT)))
        height = math.ceil(len(names) / pieces)
        for start in range(0, len(names), height):
            rows = {
                n: [[column.get(n, []) for column in p] for p in packages]
                for n in names[start : start + height]
            }
            found.append(Grid(group, rows, roomy=width - _NAME_COLUMNS <= _ROOMY and len(names) <= _SHORT))
    return found


def _order(cell: ReportedCell) -> tuple[object, ...]:
    axes = cell.axes
    return (
        axes.mpi,
        order(axes.branch or ""),
        cell.side == "candidate",
        order(axes.version),
        axes.cuda != NO_CUDA,
        order(axes.cuda),
    )
