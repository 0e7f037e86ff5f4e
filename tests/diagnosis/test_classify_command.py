import argparse
import gc
import gzip
import json

import pytest

from ci_mpi.cli.classify import main
from ci_mpi.errors import UsageError


@pytest.fixture(autouse=True)
def thawed():
    """The command freezes the heap, after which Hypothesis takes its own generator for garbage."""
    yield
    gc.unfreeze()


def run(*logs, as_json=False, against=None):
    return main(
        argparse.Namespace(
            logs=list(map(str, logs)),
            rules=[],
            matrix=None,
            mpi=None,
            build_dir=None,
            json=as_json,
            against=against,
        )
    )


def test_json_from_a_file_and_standard_input(tmp_path, capsys, monkeypatch):
    (tmp_path / "good").write_text("  CC a.o\n")
    (tmp_path / "bad").write_bytes(gzip.compress(b"ld: cannot find -lpmi\n"))
    with (tmp_path / "bad").open() as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        assert run(tmp_path / "good", "-", as_json=True) == 0
    good, bad = json.loads(capsys.readouterr().out)["logs"]
    assert good == {"path": str(tmp_path / "good"), "failure": None}
    assert {"class": "library-not-found", "line": 1, "subject": "pmi"}.items() <= bad["failure"].items()


def test_log_text_stays_text(tmp_path, capsys):
    (tmp_path / "log").write_text("::error::a\n##[group]\x1b[31m[/bold]\x1bc\nmake: *** [all] Error 1\n")
    run(tmp_path / "log")
    out = capsys.readouterr().out
    assert "[/bold]" in out
    assert "\x1b" not in out and "##[" not in out
    assert not any(line.lstrip().startswith("::") for line in out.splitlines())


def test_unreadable_logs(tmp_path):
    (tmp_path / "cut").write_bytes(gzip.compress(b"text" * 99)[:-12])
    for path in (tmp_path / "absent", tmp_path, tmp_path / "cut"):
        with pytest.raises(UsageError, match="cannot read"):
            run(path)
