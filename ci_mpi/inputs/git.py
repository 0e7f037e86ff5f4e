"""Sources of the form git+URL#REF."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from ci_mpi.errors import MachineryError
from ci_mpi.secrecy import without_credentials

_COMMIT = re.compile(r"[0-9a-fA-F]{4,40}")
# Inside a git hook, these would make our commands act on the user's own repository.
_OF_A_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def split(location: str) -> tuple[str, str]:
    url, _, ref = location.removeprefix("git+").partition("#")
    return url, ref or "HEAD"


def pinned(location: str) -> str | None:
    """The commit, if the source names one in full."""
    _, ref = split(location)
    return ref.lower() if len(ref) == 40 and _COMMIT.fullmatch(ref) else None


def head(location: str, last: str | None = None) -> str:
    """The full commit that the reference names today. `last` is what it named the last time."""
    if commit := pinned(location):
        return commit
    url, ref = split(location)
    lines = run(location, "ls-remote", "--", url, ref, f"{ref}^{{}}").splitlines()
    listed = dict(line.split()[::-1] for line in lines)
    for name in (ref, f"refs/heads/{ref}", f"refs/tags/{ref}"):
        if name in listed:  # an annotated tag is an object of its own, and ^{} is its commit
            return listed.get(f"{name}^{{}}", listed[name])
    if not _COMMIT.fullmatch(ref):
        raise MachineryError("download-failure", without_credentials(f"{url} has no branch or tag {ref}"))
    return last if last and last.startswith(ref.lower()) else _unabbreviated(location)


def _unabbreviated(location: str) -> str:
    """A server takes only full names, so this needs the history, though none of its files."""
    url, ref = split(location)
    with tempfile.TemporaryDirectory() as history:
        run(location, "clone", "-q", "--bare", "--filter=tree:0", "--", url, history)
        commits = run(location, f"--git-dir={history}", "rev-list", "--all").split()
    found = [commit for commit in commits if commit.startswith(ref.lower())]
    if len(found) != 1:
        problem = f"{len(found)} commits that start with" if found else "no branch, tag or commit"
        raise MachineryError("download-failure", without_credentials(f"{url} has {problem} {ref}"))
    return found[0]


def check_out(location: str, commit: str, directory: Path) -> str:
    """Returns the commit that was checked out, which differs if `commit` is a tag's own object."""
    url, _ = split(location)
    directory.mkdir()
    for arguments in (
        ("init", "-q"),
        ("remote", "add", "--", "origin", url),
        ("fetch", "-q", "--depth=1", "origin", commit),
        ("checkout", "-q", "FETCH_HEAD"),
        ("submodule", "update", "-q", "--init", "--recursive", "--depth=1"),
    ):
        run(location, "-C", str(directory), *arguments)
    return run(location, "-C", str(directory), "rev-parse", "HEAD").strip()


def run(location: str, *arguments: str) -> str:
    env = {name: value for name, value in os.environ.items() if name not in _OF_A_REPOSITORY}
    env["GIT_TERMINAL_PROMPT"] = "0"
    try:
        done = subprocess.run(
            ["git", *arguments],
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=1800,
        )
        problem = done.stderr.strip() or "git failed" if done.returncode else None
    except (FileNotFoundError, subprocess.TimeoutExpired) as error:
        problem = "git is not installed" if isinstance(error, FileNotFoundError) else "git stalled"
    if problem:
        raise MachineryError("download-failure", without_credentials(f"cannot get {location}: {problem}"))
    return done.stdout
