"""Asking a publisher what is newest. A server's answer is validated before it is used in a name."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urljoin, urlsplit

from ci_mpi.errors import MachineryError
from ci_mpi.inputs import git
from ci_mpi.inputs.download import Downloader
from ci_mpi.matrix import versions
from ci_mpi.matrix.cell import Source
from ci_mpi.secrecy import without_credentials

_SNAPSHOT = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,79}")
_VERSION = r"\d{1,6}(?:\.\d{1,6}){1,4}(?:[-.]?(?:alpha|beta|pre|rc|a|b|p)\d{0,4})?(?:-\d{1,4})?"
_BARE = re.compile(rf"v?({_VERSION})", re.ASCII)
_LINK = re.compile(r"""href\s{0,9}=\s{0,9}["']?([^"'\s<>]+)""", re.I)
# Other keys hold numbers that are no releases, such as Open MPI's "series": "6.0".
_VERSION_KEYS = ("", "version", "versions", "tag_name", "releases", "prereleases", "latest_release")


@dataclass(frozen=True)
class Listed:
    """A release or a candidate in a publisher's listing."""

    version: str
    tarball: str | None = None
    folder: str | None = None


def snapshot(downloader: Downloader, folder: str, name: str) -> tuple[str, Source]:
    """The newest snapshot in a folder that is laid out like Open MPI's nightly ones."""
    pointer = _inside(folder, "latest_snapshot.txt")
    text = downloader.text(pointer).lstrip("\ufeff").strip()
    if not _SNAPSHOT.fullmatch(text):
        raise _unusable(pointer, f"it holds {text[:60]!r}, which is no snapshot's name")
    checksums = _inside(folder, f"build-{name}-{text}.json")
    return versions.as_typed(text), Source(_inside(folder, f"{name}-{text}.tar.bz2"), checksums=checksums)


def commit(url: str, branch: str) -> tuple[str, Source]:
    """A branch's head. The source names the commit, since the branch may move before it is fetched."""
    found = git.head(f"git+{url}#{branch}")
    if not re.fullmatch(r"[0-9a-f]{40}", found):
        raise _unusable(url, f"its {branch} is {found[:70]!r}, which is no SHA-1 commit")
    return found, Source(f"git+{url}#{found}")


def newest(
    downloader: Downloader, url: str, name: str, series: str | None = None
) -> tuple[Listed | None, list[Listed]]:
    """The newest release, and of each series the newest candidate that is newer than that, oldest first."""
    found = [one for one in listed(downloader.text(url), url, name) if series in (None, _series(one))]
    if not found:
        raise _unusable(url, f"it lists no version of {name}{f' {series}' if series else ''}")
    release = next((one for one in reversed(found) if not versions.is_prerelease(one.version)), None)
    later = found[found.index(release) + 1 :] if release else found
    return release, list({_series(one): one for one in later}.values())


def tarball(downloader: Downloader, release: Listed, name: str) -> str | None:
    """The address that the listing gives, or that the version's own folder does."""
    if release.tarball or not release.folder:
        return release.tarball
    inner = listed(downloader.text(release.folder), release.folder, name)
    if found := next((one.tarball for one in inner if one.version == release.version), None):
        return found
    raise _unusable(release.folder, f"it links no tarball of {name} {release.version}")


def listed(text: str, url: str, name: str) -> list[Listed]:
    """The versions in an index page or a JSON document that came from `url`, oldest first."""
    archive = re.compile(rf"{re.escape(name)}-({_VERSION})\.(?:tar\.(?:gz|bz2|xz)|tgz)", re.ASCII)
    try:
        words = list(_strings(json.loads(text.lstrip("\ufeff")), ""))
    except ValueError, RecursionError:
        words = [("href", html.unescape(link)) for link in _LINK.findall(text)]
    bare: set[str] = set()
    tarballs: dict[str, str] = {}
    folders: dict[str, str] = {}
    for key, word in words:
        if key in _VERSION_KEYS and (match := _BARE.fullmatch(word)):
            bare.add(match[1])
        elif address := _web_address(url, word):
            path = unquote(urlsplit(address).path)
            parent, _, last = path.rstrip("/").rpartition("/")
            # A page links other software's versions too, so only its own sub-folders count.
            below = key == "href" and path.endswith("/") and parent == _folder_of(url)
            if match := archive.fullmatch(last):
                tarballs.setdefault(match[1], address)
            elif below and (match := _BARE.fullmatch(last)):
                folders.setdefault(match[1], address)
    ordered = sorted({*bare, *tarballs, *folders}, key=lambda version: (versions.order(version), version))
    return [Listed(version, tarballs.get(version), folders.get(version)) for version in ordered]


def _strings(value: object, key: str) -> Iterator[tuple[str, str]]:
    """Every string in a JSON value, with the key that it stands under."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, key)
    elif isinstance(value, dict):
        for inner, item in value.items():
            yield from _strings(item, inner)


def _web_address(base: str, link: str) -> str | None:
    """A listing must not lead to a file of this machine."""
    try:
        address = urljoin(base, link)
        return address if urlsplit(address).scheme in ("http", "https") and address.isprintable() else None
    except ValueError:
        return None


def _folder_of(url: str) -> str:
    return unquote(urlsplit(url).path).removesuffix("index.html").rstrip("/")


def _series(release: Listed) -> str | None:
    return versions.series(release.version)


def _inside(folder: str, name: str) -> str:
    parts = urlsplit(folder)
    return parts._replace(path=f"{parts.path.rstrip('/')}/{name}").geturl()


def _unusable(url: str, problem: str) -> MachineryError:
    return MachineryError("download-failure", without_credentials(f"cannot use {url}: {problem}"))
