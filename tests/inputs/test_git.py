import subprocess
import tarfile
import threading

import pytest

from ci_mpi.errors import MachineryError
from ci_mpi.inputs import discovery
from ci_mpi.inputs.cache import Cache
from ci_mpi.inputs.download import Downloader
from ci_mpi.inputs.sources import Fetcher
from ci_mpi.matrix.cell import Source


class Repository:
    def __init__(self, root):
        self.tree, self.cache = root / "upstream", Cache(root / "cache")
        self.url = f"file://{self.tree}"
        self.tree.mkdir()
        self.git("init -qb work")
        self.first = self.commit("first")
        self.git("tag -a v1 -m one")
        self.git("tag plain")
        self.git("tag -a nested -m two v1")
        self.second = self.commit("second")

    def git(self, words):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words.split()]
        return subprocess.run(
            command, cwd=self.tree, check=True, capture_output=True, text=True
        ).stdout.strip()

    def commit(self, text):
        (self.tree / "file").write_text(text)
        self.git("add -A")
        self.git("commit -qm m")
        return self.git("rev-parse HEAD")

    def fetch(self, ref, sha256=None, offline=False):
        fetcher = Fetcher(self.cache, Downloader(threading.Event()), offline)
        return fetcher.fetch([Source(f"git+{self.url}#{ref}", sha256)])


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


def content(fetched):
    with tarfile.open(fetched.archive) as archive:
        return archive.extractfile(next(m for m in archive if m.name.endswith("file"))).read().decode()


def test_every_name_of_a_commit_gives_that_commit_in_full(repository):
    first = repository.first
    for ref in ("v1", "refs/tags/v1", "plain", "nested", first, first[:7], first[:12].upper()):
        fetched = repository.fetch(ref)
        assert (fetched.commit, content(fetched)) == (first, "first")
        assert (fetched.location, fetched.note) == (f"git+{repository.url}#{ref}", "")
        assert repository.fetch(ref) == repository.fetch(ref, offline=True) == fetched
        assert discovery.commit(repository.url, ref) == (first, Source(f"git+{repository.url}#{first}"))
    assert repository.fetch(repository.git("rev-parse v1")).commit == first


def test_a_branch_is_followed(repository):
    assert repository.fetch("work").commit == repository.second
    third = repository.commit("third")
    fetched = repository.fetch("work")
    assert (fetched.commit, content(fetched)) == (third, "third")


def test_a_branch_wins_over_the_commit_that_its_name_abbreviates(repository):
    repository.git(f"branch {repository.first[:8]}")
    assert repository.fetch(repository.first[:8]).commit == repository.second


def test_a_source_that_is_found_by_its_checksum_keeps_its_commit(repository):
    sha256 = repository.fetch("v1").sha256
    assert repository.fetch(repository.first, sha256, offline=True).commit == repository.first


@pytest.mark.parametrize("ref", ["gone", "0123456789ab"])
def test_a_name_that_the_repository_lacks_is_told(repository, ref):
    with pytest.raises(MachineryError, match=f"has no branch.* {ref}"):
        repository.fetch(ref)
