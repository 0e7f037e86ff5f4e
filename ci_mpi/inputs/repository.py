"""A git history to walk through. The user's own repository is only ever read."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ci_mpi import disk
from ci_mpi.errors import MachineryError, UsageError
from ci_mpi.inputs import git
from ci_mpi.secrecy import without_credentials

# A snapshot's version ends with its commit, as in v5.0.x-202501090241-8a1c3f2.
_SNAPSHOT = re.compile(r".*-g?([0-9a-f]{7,40})(\+.*)?")


def commit_in(version: str) -> str | None:
    found = _SNAPSHOT.fullmatch(version)
    return found[1] if found else None


def is_repository(path: str) -> bool:
    try:
        return bool(git.run(path, "-C", path, "rev-parse", "--verify", "HEAD"))
    except MachineryError:
        return False


class Repository:
    def __init__(self, address: str, mirror: Path, offline: bool) -> None:
        """A remote one is cloned to `mirror`. A local one may be named by a directory inside it."""
        self.address, self._is_local = address, address.startswith("/")
        self._home, self._origin = address if self._is_local else str(mirror), address
        self._may_fetch = not (self._is_local or offline)
        if self._is_local:
            if not is_repository(address):
                raise UsageError(f"{address} is not a git repository that has commits")
            with suppress(MachineryError):  # submodules may be named relative to it
                self._origin = self._git("remote", "get-url", "origin")
        elif not mirror.exists():
            if offline:
                raise MachineryError("download-failure", f"{self} is not cached. Run without --offline.")
            with disk.staged(mirror) as partial:
                git.run(address, "clone", "-q", "--bare", "--", address, str(partial))
        elif not offline:
            self._git(
                "fetch", "-q", "--prune", "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"
            )
        self._inner = self._git("rev-parse", "--show-prefix")
        self._objects = Path(self._home, self._git("rev-parse", "--git-path", "objects")).resolve()

    def __str__(self) -> str:
        return without_credentials(self.address)

    def _git(self, *arguments: str) -> str:
        return git.run(self.address, "-C", self._home, *arguments).strip()

    def commit(self, *names: str) -> str:
        """The commit of the first of these names that it has. They may be anything that git understands."""
        for name in names:
            if self._may_fetch and git.pinned(f"#{name}"):  # it may be on no branch, as a pull request is
                with suppress(MachineryError):
                    self._git("fetch", "-q", "origin", name)
            with suppress(MachineryError):
                return self._git("rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}")
        raise UsageError(f"{self} has no branch, tag or commit {' or '.join(dict.fromkeys(names))}")

    def between(self, good: str, bad: str) -> dict[str, tuple[str, ...]]:
        """The commits that `bad` has and `good` lacks, oldest first, each with its parents."""
        lines = self._git("rev-list", "--topo-order", "--reverse", "--parents", bad, f"^{good}").splitlines()
        return {commit: tuple(parents) for commit, *parents in map(str.split, lines)}

    def changes(self, good: str, bad: str) -> Iterator[tuple[str, str, bool]]:
        """Each commit between them with each file that it changes, and whether it adds or deletes that."""
        options = ("--format=%H", "--name-status", "--no-renames", "--no-show-signature", "--relative")
        commit = ""
        for line in filter(None, self._git("log", *options, bad, f"^{good}", "--").split("\n")):
            status, _, name = line.partition("\t")
            if name:
                yield commit, name, status != "M"
            else:
                commit = line

    def merge_bases(self, good: str, bad: str) -> list[str]:
        try:
            return self._git("merge-base", "--all", good, bad).split()
        except MachineryError:
            problem = f"{good[:10]} and {bad[:10]} share no history in {self}"
            raise UsageError(f"{problem}. If it is a shallow clone, run `git fetch --unshallow`.") from None

    def describe(self, commit: str) -> str:
        return self._git("log", "-1", "--no-show-signature", "--format=%s (%an, %as)", commit, "--")

    def check_out(self, commit: str, directory: Path) -> Path:
        """Make a directory of ours hold this commit and its submodules. Returns the source's place in it."""
        try:
            self._switch(commit, directory)
        except MachineryError:  # as after a kill, which leaves git's own locks behind
            disk.remove(directory)
            self._switch(commit, directory)
        # With one time for all files, make regenerates none that the commit holds.
        stamp = min(int(directory.joinpath(".git/objects/info/alternates").stat().st_mtime), time.time()) - 60
        for _, entry in disk.entries(directory, skip=lambda entry: entry.name == ".git"):
            if entry.stat(follow_symlinks=False).st_mtime != stamp:
                os.utime(entry, (stamp, stamp), follow_symlinks=False)
        return directory / self._inner

    def _switch(self, commit: str, directory: Path) -> None:
        if not directory.exists():
            with disk.staged(directory) as partial:
                git.run(self.address, "init", "-q", str(partial))
                git.run(self.address, "-C", str(partial), "remote", "add", "--", "origin", self._origin)
                (partial / ".git/objects/info/alternates").write_bytes(os.fsencode(self._objects))
        # Naming .git keeps git from looking further up, where the user's own repository may be.
        here = ["-C", str(directory), "--git-dir=.git", "-c", f"core.hooksPath={os.devnull}"]
        here += ["-c", "protocol.file.allow=always"] * self._is_local
        git.run(self.address, *here, "checkout", "-qf", "--detach", commit)
        if (directory / ".gitmodules").exists():
            git.run(self.address, *here, "submodule", "sync", "-q", "--recursive")
            git.run(self.address, *here, "submodule", "update", "-q", "--init", "--recursive", "--force")
            git.run(self.address, *here, "submodule", "foreach", "-q", "--recursive", "git clean -qffdx")
        git.run(self.address, *here, "clean", "-qffdx")
