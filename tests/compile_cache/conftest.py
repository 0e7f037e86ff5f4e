import os
import shutil
import subprocess
from pathlib import Path

import pytest
from compile_cache.tiny import ENVIRONMENT, LONG_AGO, PROJECT, Project
from kit import need


@pytest.fixture(scope="session")
def configured(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Configured once, at `work` beside it. Tests vary the result, which is much quicker."""
    need("autoreconf", "libtoolize", "make", "gcc")
    work = tmp_path_factory.mktemp("objects") / "work"
    for name, text in PROJECT.items():
        (work / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (work / "src" / name).write_text(text)
    (work / "build").mkdir()
    script = f"autoreconf -i && cd ../build && {work}/src/configure CC=gcc --prefix={work}/prefix"
    subprocess.run(["sh", "-c", script], cwd=work / "src", env=ENVIRONMENT, check=True, capture_output=True)
    shutil.rmtree(work / "src/autom4te.cache")
    for path in work.rglob("*"):
        os.utime(path, (LONG_AGO, LONG_AGO))
    return work.rename(work.with_name("configured"))


@pytest.fixture
def project(configured: Path, tmp_path: Path) -> Project:
    return Project(configured.with_name("work"), configured, tmp_path / "cache")
