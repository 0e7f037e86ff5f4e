"""Single values of a matrix: checked, and brought to one spelling."""

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from ci_mpi.errors import UsageError, suggestion
from ci_mpi.matrix import versions
from ci_mpi.matrix.cell import AXES, NO_CUDA, PUBLISHER, Cuda, Limits, Platform, RuntimeName, Source
from ci_mpi.matrix.document import reject
from ci_mpi.matrix.names import built_in_recipes, built_in_suites, squeezed
from ci_mpi.matrix.spec import PlatformSpec, SourceSpec

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,99}")
_ARCHES = {"x86_64": "amd64", "386": "i386", "i686": "i386", "aarch64": "arm64", "ppc64el": "ppc64le"}
cuda_name = AXES["cuda"].spell


def name(text: str, of: str) -> str:
    if not _NAME.fullmatch(text):
        rule = "up to 100 letters, digits and ._+-, starting with a letter or digit"
        reject(text, f"'{text[:120]}' can't be the name of {of}: use {rule}")
    return str(text)


def package_name(text: str) -> str:
    return name(squeezed(text), "a package")


def version(text: str) -> str:
    return versions.as_typed(name(text, "a version"))


def renamed[T](table: Mapping[str, T], spell: Callable[[str], str]) -> dict[str, T]:
    """Check a table's keys, and refuse two spellings of one name."""
    result: dict[str, T] = {}
    for key, value in table.items():
        if spell(key) in result:
            reject(key, f"duplicate key: '{key}' is another spelling of '{spell(key)}'")
        result[spell(key)] = value
    return result


def path(text: str, base: Path) -> str:
    return os.path.normpath(base / os.path.expanduser(text))


def is_path(text: str) -> bool:
    return "/" in text or text.startswith((".", "~"))


def suite_recipe(text: str, base: Path) -> str:
    if is_path(text) or text.endswith((".yaml", ".yml")):
        return recipe(text, base)
    if (name := f"suites/{text.lower()}") not in built_in_suites():
        known = [suite.removeprefix("suites/") for suite in built_in_suites()]
        reject(
            text, f"there is no suite '{text}'. {suggestion(text, known)} Or set 'recipe:' to a YAML file."
        )
    return name


def recipe(text: str, base: Path) -> str:
    if text in built_in_suites():
        return str(text)
    if is_path(text) or text.endswith((".yaml", ".yml")):
        if not os.path.isfile(path(text, base)):
            reject(text, f"there is no recipe file {path(text, base)}")
        return path(text, base)
    if squeezed(text) not in built_in_recipes():
        other = "For other software set 'recipe:' to autotools, cmake or a YAML file."
        reject(text, f"there is no recipe '{text}'. {suggestion(text, built_in_recipes())} {other}")
    return str(squeezed(text))


def flags(words: Sequence[str]) -> tuple[str, ...]:
    """Configure's arguments. One text in place of the list is split, if it is plainly several options."""
    result: list[str] = []
    for word in words:
        may_be_several = word.startswith("-") and getattr(word, "alone", False) and len(word.split()) > 1
        try:
            parts = shlex.split(word) if may_be_several else []
        except ValueError:
            parts = []
        several = len(parts) > 1 and all(re.match(r"--|-D|[A-Z_]+=", part) for part in parts)
        result += parts if several else [str(word)] if word else []
    return tuple(result)


def variables(env: Mapping[str, str]) -> dict[str, str]:
    for key in env:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key):
            reject(key, f"'{key}' can't be the name of an environment variable; write NAME: value")
    return {str(key): str(value) for key, value in env.items()}


def location(text: str, base: Path) -> str:
    if text.startswith("debian:"):
        if not re.fullmatch(r"debian:[a-z][a-z0-9-]*/[a-z0-9][a-z0-9.+-]*", text):
            reject(text, f"'{text}' is not of the form debian:SUITE/PACKAGE")
    elif text.startswith("file://"):
        return path(unquote(text.removeprefix("file://")), base)
    elif "://" in text:
        if not text.lower().startswith(("http://", "https://", "git+")):
            reject(text, f"can't fetch '{text}': use http, https, file or git+URL#BRANCH")
    elif text != PUBLISHER.location and not text.startswith("git+"):
        return path(text, base)
    return str(text)


def sources(specs: Sequence[SourceSpec], sha256: str | None, base: Path, of: str) -> tuple[Source, ...]:
    """Where to get version `of`, in the order to try."""
    result = []
    for spec in specs or [SourceSpec(source=PUBLISHER.location)]:
        if not (text := spec.source or spec.url):
            raise UsageError(f"{spec.where}: a source needs the key 'source', with a URL or a path")
        if spec.source:
            spec.refuse(["url"], "it is another name for 'source', which is given too")
        digest = spec.sha256 or sha256
        if digest and not re.fullmatch(r"[0-9a-fA-F]{64}", digest):
            reject(digest, f"a sha256 has 64 hexadecimal digits; '{digest}' doesn't")
        result.append(Source(for_version(location(text, base), of), digest.lower() if digest else None))
    return tuple(result)


def for_version(template: str, of: str) -> str:
    fields = {"version": of, "series": versions.series(of), "release": versions.release_of(of)}
    return re.sub(r"\{(version|series|release)\}", lambda match: fields[match[1]] or of, template)


def cuda(item: str | Mapping[str, str], base: Path) -> Cuda | None:
    """A version, a path, `{NAME: PATH}` or `{name: NAME, path: PATH}`."""
    if not isinstance(item, str):
        if set(item) == {"name", "path"}:
            item = {item["name"]: item["path"]}
        if len(item) != 1:
            reject(next(iter(item), ""), "write a site's CUDA toolkit as {NAME: PATH}, one to a list item")
        [(label, place)] = item.items()
        return Cuda(name(label, "a CUDA toolkit"), path(place, base))
    if cuda_name(item) == NO_CUDA:
        return None
    if is_path(item):
        label = cuda_name(os.path.basename(path(item, base)))
        return Cuda(label if _NAME.fullmatch(label) and label != "cuda" else "site", path(item, base))
    if not re.fullmatch(r"[0-9]{1,3}\.[0-9]{1,3}", cuda_name(item)):
        reject(item, f"'{item}' is no CUDA version. Write none, two numbers such as 12.4, or {{NAME: PATH}}.")
    return Cuda(cuda_name(item))


def platform(label: str, spec: PlatformSpec, base: Path) -> Platform:
    image = str(spec.image) if spec.image else None
    is_file = bool(image and image.endswith(".sif")) or (image or "").startswith(("/", ".", "~"))
    implied: RuntimeName = "ssh" if spec.ssh else "docker" if image else "host"
    if image and (is_file or image.startswith("docker://")):
        implied = "apptainer"
    runtime: RuntimeName = str(spec.runtime) if spec.runtime else implied  # type: ignore[assignment]
    problems = {
        "needs an 'image'": runtime in ("docker", "apptainer") and not image,
        f"runs on {runtime} and can't have an 'image'": runtime in ("host", "ssh") and image,
        "needs both or neither of 'ssh' and 'runtime: ssh'": (runtime == "ssh") != bool(spec.ssh),
        "can install 'packages' only in a Docker image": spec.packages and runtime != "docker",
        "can have 'limits' only in Docker or Podman": spec.limits and runtime != "docker",
        "can have 'nodes' only as a host platform, with no 'image' or 'ssh'": spec.nodes
        and runtime != "host",
        "has an 'ssh' that is no host name": spec.ssh and not re.fullmatch(r"\w[\w.@:/%\[\]-]*", spec.ssh),
        # `debian-13:` with its image forgotten must not become a build on this machine.
        "has no 'image' or 'ssh'. Add one, or {} to build on this machine": spec.blank
        and _names_a_system(label),
    }
    for problem, applies in problems.items():
        if applies:
            raise UsageError(f"{spec.where}: platform '{label}' {problem}")
    if runtime != "ssh":
        spec.refuse(["jobs"], f"platform '{label}' is not reached by ssh, so --jobs sets its cores")
    return Platform(
        name=label,
        runtime=runtime,
        image=path(image, base) if image and is_file else image,
        arch=architecture(name(spec.arch, "an architecture")) if spec.arch else None,
        ssh=str(spec.ssh) if spec.ssh else None,
        packages=tuple(word for item in spec.packages for word in item.split()),
        setup=tuple(map(str, spec.setup)),
        jobs=spec.jobs,
        gpu=spec.gpu,
        limits=Limits(own.memory_mb, own.processes, own.file_mb) if (own := spec.limits) else Limits(),
        nodes=spec.nodes or 1,
    )


def architecture(text: str) -> str:
    return _ARCHES.get(text, text)


def _names_a_system(label: str) -> bool:
    return bool(re.match(r"(?i)(debian|ubuntu|fedora|rocky|alma|centos|rhel)(linux)?[-_.]?\d", label))
