"""Every key, in every place where the schema takes it, changes what would be done or is refused."""

import copy
import re

import msgspec
import pytest
import yaml

from ci_mpi.errors import UsageError
from ci_mpi.matrix import selection
from ci_mpi.matrix.schema import json_schema
from ci_mpi.recipes.dependencies import with_dependencies
from ci_mpi.recipes.plan import plan
from ci_mpi.recipes.recipe import load
from ci_mpi.workflows.nightly.tracks import followed
from ci_mpi.workflows.project import Project

SCHEMA = json_schema()
# Each table and list has an entry of every kind that might ignore a key.
BASE = """
platforms: {here: {}, box: {image: "debian:12", limits: {}}, far: {ssh: far}}
variants: {default: {}}
compilers: [system, {mine: {cc: mycc}}]
with: {hwloc: 1, pmix: 1, small: 1}
checks: {mine: {run: "true"}}
mpi:
  openmpi:
    source: [{source: ./openmpi.tar}]
    versions: {1: {}, 2: {source: [{source: ./a.tar}]}, 3: {installed: /opt/mpi}}
    checks: {check: {}, two-nodes: {}}
    nightly: {main: {}, releases: {}, work: {git: /repository}}
  bare: {recipe: ./make.yaml, versions: {1: {}}, nightly: {work: {git: /repository}}}
dependencies:
  hwloc: {versions: {1: {}}}
  pmix: {versions: {1: {installed: /opt/pmix}}}
  small: {recipe: ./make.yaml, versions: {1: {}}}
downstream:
  osu: {bundled: true}
  app: {recipe: autotools, source: [{source: ./app}]}
  mpi4py: {version: 4}
suites: {hdf5: {version: 1}}
exclude: [{platform: far, version: 2}]
extra: [{platform: here, mpi: openmpi, version: 1, cuda: 12.4}]
known: [{test: a, reason: why}]
accept: [{change: a, reason: why}]
keep: {}
speed: {}
"""
# A key's sample, where "other" would be no valid value.
SAMPLES = {
    "env": {"A": "b"},
    "run_env": {"A": "b"},
    "timeout": 7,
    "sanitize": "address",
    "compiler": "gcc-15",
    "with": {"libevent": "2.1"},
    "checks": {"added": {"run": "true"}},
    "sha256": "a" * 64,
    "patches": "make.yaml",
    "recipe": "./other.yaml",
    "rules": "rules.yaml",
    "runtime": "apptainer",
    "arch": "i386",
    "cuda": "12.6",
    "class": "unknown",
    "snapshots": "https://example.org/snapshots",
    "releases": "https://example.org/releases",
    "nightly": {"next": {"git": "/repository"}},
    "versions": {1: {"env": {"A": "b"}}},
    "platforms": {"added": {}},
    "variants": {"added": {}},
    "dependencies": {"small": {"recipe": "./other.yaml"}},
    "downstream": {"osu": {"version": 7}},
    "suites": {"mpich": {}},
    "set": "full",
    "exclude": {"platform": "here"},
    "extra": {"platform": "here", "mpi": "mpich", "version": 4},
    "known": {"test": "b", "reason": "why"},
    "accept": {"change": "b", "reason": "why"},
    "keep": {"days": 3},
    "speed": {"threshold": 3},
    "limits": {"processes": 3},
    **dict.fromkeys(["memory_mb", "processes", "file_mb"], 3),
    **dict.fromkeys(["jobs", "nodes", "days", "cache_gb", "threshold", "seconds"], 3),
}


def shapes(schema):
    """The alternatives that a part of the schema allows."""
    if "$ref" in schema:
        yield from shapes(SCHEMA["definitions"][schema["$ref"].rpartition("/")[2]])
    yield schema
    for option in schema.get("anyOf", []):
        yield from shapes(option)


def places(schema, value, path=()):
    """The path and the keys of every mapping with fixed keys in `value`."""
    options = list(shapes(schema))
    if isinstance(value, list):
        items = next(option["items"] for option in options if "items" in option)
        for index, item in enumerate(value):
            yield from places(items, item, (*path, index))
    elif isinstance(value, dict):
        shape = next(option for option in options if "additionalProperties" in option)
        if keys := shape.get("properties"):
            yield path, keys
        for key, item in value.items():
            yield from places(keys[key] if keys else shape["additionalProperties"], item, (*path, key))


MATRIX = yaml.safe_load(BASE)
PLACES = dict(places(SCHEMA, MATRIX))


def samples(key):
    return (
        [True, False]
        if key in ("gpu", "autogen", "bundled", "force", "conformance", "measure")
        else [SAMPLES.get(key, "other")]
    )


def changed(path, key, sample):
    matrix = place = copy.deepcopy(MATRIX)
    for step in path:
        place = place[step]
    place[key] = place[key] | sample if isinstance(place.get(key), dict) else sample
    return matrix


def inputs(package):
    return package.version, package.installed or (load(package.recipe).sources(package), package.patches)


def effect(cell):
    """What is done for a cell, as opposed to what it merely holds."""
    platform = cell.platform if cell.platform.ssh else msgspec.structs.replace(cell.platform, jobs=None)
    packages = [cell.package, *cell.uses, *(project.package for project in cell.downstream)]
    return cell.id, cell.skip, cell.force, platform, [inputs(p) for p in packages], plan(cell, ())


def resolved(root, matrix, platform):
    (root / "matrix.yaml").write_text(yaml.dump(matrix, Dumper=yaml.CSafeDumper))
    project = Project(root / "matrix.yaml")
    cells = followed(project, ())
    # A candidate takes the settings of the version before it, even of an installed one.
    for name, version, source in (("openmpi", "9", "/new"), ("pmix", "9", "/new"), ("pmix", "8", None)):
        candidate = selection.Release(name, version, source)
        cells += project.vetted(selection.release_cells(project.matrix, candidate))
    spec = project.matrix.spec
    entries = [
        {key: value for key, value in msgspec.structs.asdict(entry).items() if key not in ("where", "given")}
        for entry in (*spec.known, *spec.accept, spec.keep, spec.speed)
    ]
    planned = with_dependencies([cell for cell in cells if cell.platform.name == platform])
    return (
        [(c.id, c.skip) for c in cells],
        [effect(c) for c in planned],
        entries,
        project.matrix.rules,
        spec.old_programs,
    )


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("keys")
    (root / "make.yaml").write_text("source: https://example.org/a.tar\nmake: make\n")
    (root / "other.yaml").write_text("extends: hwloc\nlauncher: other\nmake: other\nruns: other\n")
    (root / "rules.yaml").write_text("{}")
    return root


def test_the_base_matrix_has_every_kind_of_mapping():
    kinds = [option for kind in SCHEMA["definitions"].values() for option in shapes(kind)]
    assert all(kind["properties"] in PLACES.values() for kind in kinds if "properties" in kind)


@pytest.mark.parametrize("path", PLACES, ids=lambda path: ".".join(map(str, path)) or "top")
def test_a_key_has_an_effect_or_is_refused_with_its_line(root, path):
    platform = path[1] if path[:1] == ("platforms",) else "here"
    before, ignored = resolved(root, MATRIX, platform), []
    for key in PLACES[path]:
        tries = [{"mpich": [4]}] if (path, key) == ((), "mpi") else samples(key)
        try:
            if all(resolved(root, changed(path, key, sample), platform) == before for sample in tries):
                ignored.append(key)
        except UsageError as error:
            assert re.match(r".*\.yaml:\d+: ", str(error)), key
    assert not ignored
