"""A publisher's site on loopback, laid out like Open MPI's."""

import hashlib
import json
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.asked.append(self.path)


class Publisher:
    def __init__(self, lab, server):
        self.lab, self.root, self.asked = lab, lab.root / "www", server.asked
        self.url = f"http://127.0.0.1:{server.server_port}"
        self.count = 0

    def follow(self, branches="main", more="", platforms="{host: {}}"):
        """A matrix whose recipe has this site as its snapshots address."""
        recipe = f"extends: ./tinympi.yaml\nsnapshots: {self.url}/nightly/{{branch}}/\n"
        self.lab.write("nightly.yaml", recipe)
        mpi = f"tiny: {{recipe: ./nightly.yaml, nightly: [{branches}]}}"
        self.lab.matrix(f"platforms: {platforms}\nmpi: {{{mpi}}}\n{more}\n")

    def snapshot(self, *edits, branch="main"):
        self.count += 1
        name = f"{branch}-202701{self.count:02}0241-c3b685{self.count:x}"
        self.lab.tinympi(name, ("VERSION", None, name), *edits)
        tarball = self.root / "nightly" / branch / f"tiny-{name}.tar.bz2"
        tarball.parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(tarball, "w:bz2") as archive:
            archive.add(self.lab.root / "trees" / f"tiny-{name}", f"tiny-{name}")
        files = {tarball.name: {"sha256": hashlib.sha256(tarball.read_bytes()).hexdigest()}}
        tarball.with_name(f"build-tiny-{name}.json").write_text(json.dumps({"files": files}))
        self.point(name, branch)
        return name

    def point(self, text, branch="main"):
        self.lab.write(f"www/nightly/{branch}/latest_snapshot.txt", text)

    def release(self, version, *edits):
        """In a folder of its own, as MPICH has it."""
        tarball = self.lab.tinympi(version, *edits)
        folder = self.root / "downloads" / version
        folder.mkdir(parents=True, exist_ok=True)
        tarball.rename(folder / tarball.name)


@pytest.fixture
def publisher(lab):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=lab.root / "www")) as server:
        server.asked = []
        threading.Thread(target=partial(server.serve_forever, 0.02), daemon=True).start()
        yield Publisher(lab, server)
        server.shutdown()
