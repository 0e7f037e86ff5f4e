"""HTTP downloads, with time limits and retries. Bytes are stored exactly as they were sent."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from pathlib import Path
from threading import Event
lazy import tempfile

lazy import requests
lazy import urllib3

from ci_mpi import __version__
from ci_mpi.errors import Interrupted, MachineryError
from ci_mpi.secrecy import without_credentials

MAX_BYTES = 4 << 30
STALL_SECONDS = 30.0
PAUSES = (0.5, 2.0)  # before each further try
Progress = Callable[[int, int | None], None]


class NotFound(MachineryError):
    """The server answered that there is no such file."""


class _Passing(Exception):
    """A fault that another try may not meet."""


@dataclass(frozen=True)
class Downloader:
    stop: Event
    progress: Progress = lambda done, total: None

    def file(self, url: str, target: Path, known: Mapping[str, str] = {}) -> dict[str, str] | None:
        """Write `target`, and return the headers with which to ask next time whether it has changed.

        Given such headers as `known`, return None and write nothing if it hasn't.
        """
        problem = ""
        for pause in (0, *PAUSES):
            if self.stop.wait(pause):
                raise Interrupted
            try:
                return self._try(url, target, known)
            except requests.Timeout, urllib3.exceptions.TimeoutError:
                problem = f"the server was silent for {STALL_SECONDS:g} s"
                break
            except (requests.RequestException, urllib3.exceptions.HTTPError, _Passing) as error:
                problem = _innermost(error)
        raise MachineryError("download-failure", _message(url, problem))

    def text(self, url: str) -> str:
        """A small page, such as an index."""
        with tempfile.TemporaryDirectory() as directory:
            self.file(url, Path(directory, "page"))
            with open(Path(directory, "page"), encoding="utf-8", errors="replace") as page:
                return page.read(16 << 20)

    def _try(self, url: str, target: Path, known: Mapping[str, str]) -> dict[str, str] | None:
        headers = {"Accept-Encoding": "identity", "User-Agent": f"ci-mpi/{__version__}", **known}
        with requests.get(url, headers=headers, stream=True, timeout=STALL_SECONDS) as response:
            status = f"HTTP {response.status_code} {response.reason}"
            if response.status_code == 304 and known:
                return None
            if response.status_code in (408, 429) or response.status_code >= 500:
                raise _Passing(status)
            if response.status_code != 200:
                # S3 answers 403 for a file that isn't there.
                kind = NotFound if response.status_code in (403, 404, 410) else MachineryError
                raise kind("download-failure", _message(url, status))
            length = response.headers.get("Content-Length", "")
            total, done = int(length) if length.isdigit() else None, 0
            with target.open("wb") as file:
                # Undecoded: a .tar.gz served with Content-Encoding must keep its bytes.
                for chunk in response.raw.stream(1 << 16, decode_content=False):
                    done += file.write(chunk)
                    if self.stop.is_set():
                        raise Interrupted
                    if max(done, total or 0) > MAX_BYTES:
                        limit = f"it is over the limit of {MAX_BYTES >> 30} GiB"
                        raise MachineryError("bad-source", _message(url, limit))
                    self.progress(done, total)
            if total is not None and done != total:
                raise _Passing(f"it was cut after {done} of {total} bytes")
            return _validators(response)


def _validators(response: requests.Response) -> dict[str, str]:
    headers = response.headers
    try:
        # These count whole seconds, as many servers' ETags do: a file this new may change and keep them.
        age = parsedate_to_datetime(headers["Date"]) - parsedate_to_datetime(headers["Last-Modified"])
        if age.total_seconds() < 2:
            return {}
    except KeyError, TypeError, ValueError:
        pass
    # With no ETag, an older file put in its place would count as "not modified since".
    return {"If-None-Match": headers["ETag"]} if "ETag" in headers else {}


def _innermost(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error) or type(error).__name__


def _message(url: str, problem: str) -> str:
    return without_credentials(f"cannot download {url}: {problem}")
