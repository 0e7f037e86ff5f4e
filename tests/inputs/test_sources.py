import hashlib
import http.server
import json
import threading

import pytest
from kit import CONFLICT

from ci_mpi.errors import MachineryError
from ci_mpi.inputs import download
from ci_mpi.inputs.cache import Cache
from ci_mpi.inputs.sources import Fetcher
from ci_mpi.matrix.cell import Source


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        site, name = self.server, self.path[1:].partition("?")[0]
        fault = site.faults.pop(0) if site.faults else None
        body = site.files.get(name)
        tag = body and f'"{hashlib.sha256(body).hexdigest()}"'
        status = 404 if body is None else 304 if self.headers["If-None-Match"] == tag else 200
        site.answers.append(status := fault if isinstance(fault, int) else status)
        self.send_response(status)
        if status == 200:
            self.send_header("ETag", tag)
            if fault == "encoded":
                self.send_header("Content-Encoding", "gzip")
            if fault != "cut, no length":
                self.send_header("Content-Length", len(body))
        self.end_headers()
        if fault == "stall":
            site.released.wait(30)
        elif status == 200:
            self.wfile.write(body[:300] if fault in ("cut", "cut, no length") else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(lab):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {"tiny.tar.gz": lab.tinympi("1").read_bytes()}
        server.faults, server.answers, server.released = [], [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/tiny.tar.gz"
        server.sha256 = hashlib.sha256(server.files["tiny.tar.gz"]).hexdigest()
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def fetch(lab, monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0))
    downloader = download.Downloader(threading.Event())
    return lambda *sources, offline=False: Fetcher(Cache(lab.cache), downloader, offline).fetch(sources)


@pytest.mark.parametrize("faults", [[], [429, 503], ["cut"], ["encoded"] * 3])
def test_a_passing_fault_still_gives_the_right_bytes(site, fetch, faults):
    site.faults = faults
    assert fetch(Source(site.url)).sha256 == site.sha256


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        (404, "404"),
        (429, "429"),
        (503, "503"),
        ("cut", "cannot download"),
        ("cut, no length", "not a whole"),
        ("stall", "silent"),
    ],
)
def test_a_lasting_fault_is_the_machinerys_and_caches_nothing(site, fetch, lab, monkeypatch, fault, says):
    monkeypatch.setattr(download, "STALL_SECONDS", 0.5 if fault == "stall" else 30)
    site.faults = [fault] * 3
    with pytest.raises(MachineryError, match=says):
        fetch(Source(site.url))
    assert not list((lab.cache / "sources").iterdir())


def test_a_wrong_checksum_is_refused_and_the_next_source_is_tried(site, fetch, lab):
    wrong = Source(site.url, "0" * 64)
    with pytest.raises(MachineryError, match="wrong checksum"):
        fetch(wrong)
    assert fetch(wrong, Source(str(lab.tinympi("2")))).location.endswith("tiny-2.tar.gz")


def test_the_publishers_checksum_is_checked(site, fetch):
    source = Source(site.url, checksums=site.url.replace("tiny.tar.gz", "build.json"))
    site.files["build.json"] = json.dumps({"files": {"tiny.tar.gz": {"sha256": "0" * 64}}}).encode()
    with pytest.raises(MachineryError, match="wrong checksum"):
        fetch(source)
    del site.files["build.json"]
    assert (fetch(source).sha256, fetch(source).note.partition(":")[0]) == (site.sha256, "unverified")


def test_a_file_uploaded_again_under_its_name_is_noticed(site, fetch, lab):
    assert fetch(Source(site.url)) == fetch(Source(site.url))
    site.files["tiny.tar.gz"] = lab.tinympi("1", CONFLICT).read_bytes()
    assert fetch(Source(site.url)).sha256 != site.sha256
    assert site.answers == [200, 304, 200]


def test_offline_and_pinned_sources_ask_nobody(site, fetch):
    with pytest.raises(MachineryError, match="ci-mpi fetch"):
        fetch(Source(site.url), offline=True)
    fetch(Source(site.url))
    assert fetch(Source(site.url), offline=True).sha256 == fetch(Source(site.url, site.sha256)).sha256
    assert site.answers == [200]


def test_credentials_reach_no_output_and_no_result(site, lab):
    url = site.url.replace("//", "//me:hunter22@") + "?token=sesame33"
    lab.matrix(f"""
        mpi:
          tiny:
            recipe: ./tinympi.yaml
            env: {{SITE_TOKEN: opensesame44}}
            configure: ["--mirror={url}"]
            checks: {{tell: env; exit 1}}
            versions: {{1: "{url}", 2: "{url.replace("tiny", "gone")}"}}
    """)
    outputs = [lab("run", status=1), lab.nox("-t", "tiny", "-v"), lab("plan", "*-1/*"), lab("repro", "*-1/*")]
    outputs += [lab("report", "--format", "html")]
    texts = [done.out + done.err for done in outputs]
    texts += [path.read_text(errors="replace") for path in lab.results.rglob("*") if path.is_file()]
    assert any("SITE_TOKEN=***" in text for text in texts)
    assert not [text for text in texts if "hunter22" in text or "sesame" in text]


def test_a_directory_is_known_by_its_content_without_our_own_files(lab):
    lab.tinympi("1")
    tree = lab.root / "trees/tiny-1"
    (tree / "matrix.yaml").write_text("mpi: {tiny: {recipe: ./recipe.yaml, versions: {dev: .}}}")
    run = ("run", "--json", "--matrix", tree / "matrix.yaml")
    assert [lab(*run, status=0).cell["reused"] for _ in range(2)] == [False, True]
    (tree / "mpi.c").write_text("syntax error")
    assert lab(*run, status=1).cell["phase"] == "make"
