"""The manual says what the product does."""

import argparse
import re
import shlex
import subprocess
import sys

import msgspec
import pytest
from kit import CONFLICT, PROJECTS

from ci_mpi.cli.parser import parse, parsers
from ci_mpi.matrix import spec
from ci_mpi.matrix.document import NOT_KEYS, Section
from ci_mpi.matrix.expand import Matrix
from ci_mpi.recipes import recipe
from ci_mpi.recipes.validation import vetted
from ci_mpi.results.record import Record

ROOT = PROJECTS.parent.parent
PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
# The manual's names, on the tiny MPI. Its CUDA cells fail, for the commands that need a failure.
STAND_IN = """
    platforms: {debian-13: {runtime: host, gpu: false}}
    x-tiny: &tiny {recipe: ./tinympi.yaml, source: ./tiny-1.tar.gz}
    mpi:
      mpich: {<<: *tiny, versions: [4.0.2, 4.2.1]}
      openmpi: {<<: *tiny, versions: [5.0.7, 5.0.8rc2]}
    cuda: [none, {"12.4": ./cuda}, {"13.0": ./cuda}]
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.M | re.S)


def commands(page):
    parts = [
        part for block in blocks(page, "sh") for line in block.splitlines() for part in line.split(" && ")
    ]
    return [shlex.split(part.removeprefix(".venv/bin/"), comments=True) for part in parts]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(words[:1] == ["ci-mpi"] for words in commands(page))]
)
def test_the_commands_of_a_page_run(lab, page):
    lab.tinympi("1"), lab.tinympi("5.0.8rc3", CONFLICT, name="openmpi")
    lab.write("cuda/include/cuda.h", ""), lab.write("make.log", "")
    lab.matrix(STAND_IN)
    for name in ("quickstart", "nightly"):
        lab.write(f"examples/{name}.yaml", STAND_IN.replace("./", "../"))
    if page == "reports.md":
        lab("run", "openmpi@5.0.7")
    for program, *words in filter(None, commands(page)):
        if program == "ci-mpi" and (
            "--slurm" in words or words[0] in ("init", "bisect") or page == "causes.md"
        ):
            assert parse(words).command == words[0]  # their own tests run these
        elif program == "ci-mpi":
            done = lab(*words)
            assert done.status in (0, 1, 3), f"{words}: {done.err}"
        elif program == "nox":
            assert "bad arguments" not in (done := lab.nox(*words)).err and done.status in (0, 1), done.err
        elif program in ("mkdir", "cp"):
            subprocess.run([program, *words], cwd=lab.root, check=True)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere_and_matrices_load(tmp_path, page):
    base = ROOT if page == "README.md" else ROOT / "docs"
    for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", PAGES[page]):
        target = base / (link or page)
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
    for block in blocks(page, "yaml"):
        if re.search(r"^mpi:", block, re.M):
            (tmp_path / "matrix.yaml").write_text(block)
            vetted(Matrix(tmp_path / "matrix.yaml").cells)


@pytest.mark.parametrize(
    ("module", "pages"),
    [
        (spec, "matrix.md stacks.md release.md nightly.md suites.md"),
        (recipe, "recipes.md conformance.md packaging.md"),
        (None, "results.md"),
    ],
)
def test_every_key_is_in_the_manual(module, pages):
    kinds = (
        [k for k in vars(module).values() if isinstance(k, type) and issubclass(k, Section)]
        if module
        else [Record]
    )
    text = "".join(PAGES[page] for page in pages.split())
    keys = {field.encode_name for kind in kinds for field in msgspec.structs.fields(kind)} - set(NOT_KEYS)
    assert [key for key in sorted(keys) if not re.search(rf"`{key}[`:]|\b{key}: ", text)] == []


def reference():
    top, each = parsers()
    statuses = top.epilog.removeprefix("exit status: ")
    text = f"# Commands\n\nThe exit status is {statuses}.\n"
    text += "With `--json`, all but the [JSON document](reports.md#json) goes to standard error.\n"
    for name, parser in each.items():
        text += f"\n## {name}\n\n{parser.description}\n"
        rows = []
        for action in parser._actions:
            if not isinstance(action, argparse._HelpAction):
                value = action.metavar or "\\|".join(action.choices or ())
                value = value if isinstance(value, str) else " ".join(value)
                rows.append(
                    f"| `{' '.join(filter(None, [', '.join(action.option_strings), value]))}` | {action.help or ''} |\n"
                )
        text += "\n| argument | meaning |\n| --- | --- |\n" + "".join(rows) if rows else ""
    return text


def test_the_reference_of_commands_is_current():
    assert PAGES["commands.md"] == reference(), (
        "run: PYTHONPATH=tests python tests/cli/test_manual.py > docs/commands.md"
    )


if __name__ == "__main__":
    sys.stdout.write(reference())
