"""The apptainer command, and the images that it runs: SIF files, directories and docker:// addresses."""

import os
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from ci_mpi import disk
from ci_mpi.errors import Interrupted, MachineryError
from ci_mpi.inputs.cache import digest, file_digest, fingerprint
from ci_mpi.matrix.cell import Platform
from ci_mpi.runtimes.base import TICK
from ci_mpi.secrecy import without_credentials


def program() -> str:
    if not (found := shutil.which("apptainer")):
        raise MachineryError(
            "engine-failure", "apptainer is not on the PATH. Install it, or load its module."
        )
    return found


def call(words: Sequence[str], stop: Event, env: Mapping[str, str] | None = None) -> tuple[int, str]:
    with subprocess.Popen(
        [program(), "--nocolor", *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=env and {**os.environ, **env},
        start_new_session=True,
    ) as process:
        while not stop.is_set():
            with suppress(subprocess.TimeoutExpired):
                said = process.communicate(timeout=TICK)[0]
                return process.returncode, said.decode(errors="replace").strip()
        os.killpg(process.pid, signal.SIGKILL)
    raise Interrupted


def local_image(platform: Platform) -> Path | None:
    """The SIF file or directory that the platform names. None if it names an address."""
    if not (platform.image and platform.image.startswith("/")):
        return None
    if not os.path.exists(platform.image):
        raise MachineryError("image-failure", f"there is no image {platform.image}")
    return Path(platform.image).resolve()


def address(platform: Platform) -> str:
    image = str(platform.image)
    return image if "://" in image else f"docker://{image}"


@dataclass(frozen=True)
class ImageStore:
    cache: Path
    stop: Event
    offline: bool = False

    def get(self, platform: Platform) -> tuple[Path, str]:
        """The image, and what identifies its content."""
        image = local_image(platform) or self._pull(platform)
        return image, fingerprint(image) if image.is_dir() else f"sha256:{file_digest(image)}"

    def unpacked_already(self, identity: str) -> Path | None:
        place = self._place(identity)
        return _used(place) if place.exists() else None

    def unpack(self, image: Path, identity: str) -> Path:
        return self._make(self._place(identity), ["build", "--sandbox", "--fix-perms"], str(image))

    def _pull(self, platform: Platform) -> Path:
        source, arch = address(platform), "386" if platform.arch == "i386" else platform.arch
        place = self._place(source, arch or os.uname().machine).with_suffix(".sif")
        if self.offline and not place.exists():
            raise MachineryError("image-failure", f"{platform.name} has no image yet. Run `ci-mpi fetch`.")
        return self._make(place, ["pull", "--disable-cache", *(["--arch", arch] if arch else [])], source)

    def _place(self, *names: str) -> Path:
        return self.cache / "apptainer" / digest(*names)[:16]

    def _make(self, place: Path, verb: Sequence[str], source: str) -> Path:
        with disk.lock(self.cache / "locks" / f"apptainer-{place.name}", self.stop):
            if not place.exists():
                disk.remove_stale_partials(place.parent)
                # /tmp is often too small for an unpacked image.
                with disk.staged(place) as partial, disk.scratch_beside(place) as scratch:
                    scratch.mkdir()
                    env = {"APPTAINER_TMPDIR": os.environ.get("APPTAINER_TMPDIR") or str(scratch)}
                    status, said = call([*verb, str(partial), source], self.stop, env)
                    if status:
                        problem = f"cannot get the image {source}: {said[-1500:]}"
                        raise MachineryError("image-failure", without_credentials(problem))
        return _used(place)


def _used(place: Path) -> Path:
    os.utime(place)  # prune goes by last use
    return place
