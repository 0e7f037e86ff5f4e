"""The commands and their options. It imports nothing heavy, so that --help is instant."""

import argparse
from pathlib import Path
lazy import shlex

from ci_mpi import __version__

FORMATS = {".html": "html", ".md": "markdown", ".txt": "text", ".xml": "junit", ".json": "json"}
_STATUSES = (
    "exit status: 0 passed or go, 1 failed or no-go, 2 bad matrix or arguments, 3 incomplete, 130 interrupted"
)
_ONE_CELL = "a cell's id, or a glob that matches one cell"
Parser = argparse.ArgumentParser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _project(parser: Parser, *, json: bool = True) -> None:
    parser.add_argument("--matrix", type=Path, metavar="FILE", help="the matrix; default: matrix.yaml")
    parser.add_argument(
        "--results", type=Path, metavar="DIR", help="the results; default: ci-mpi-results beside the matrix"
    )
    if json:
        parser.add_argument("--json", action="store_true", help="print one JSON document on standard output")


def _choice(parser: Parser, what: str = "cell ids, globs or MPI@VERSION; default: every cell") -> None:
    parser.add_argument("cells", nargs="*", metavar="CELL", help=what)
    parser.add_argument(
        "--shard", default="1/1", metavar="I/N", help="split the cells into N parts, and take part I"
    )
    parser.add_argument(
        "--force", action="store_true", help="also build combinations that upstream doesn't support"
    )


def _machine(parser: Parser) -> None:
    parser.add_argument(
        "-j",
        "--jobs",
        type=_positive,
        metavar="N",
        help="cores to use; default: all that this process may use",
    )
    parser.add_argument("--offline", action="store_true", help="use only what `fetch` has cached")


def _building(parser: Parser) -> None:
    _machine(parser)
    parser.add_argument(
        "--rebuild",
        action="store_true",
        help="build every cell again, and stop counting its earlier failures",
    )
    parser.add_argument(
        "--slurm", metavar="OPTIONS", help="build in a Slurm job array; sbatch's options may follow"
    )
    _outputs(parser)


def _outputs(parser: Parser) -> None:
    what = f"also write a report, in the format of its suffix ({', '.join(FORMATS)}); may be repeated"
    parser.add_argument("-o", "--output", type=Path, action="append", default=[], metavar="FILE", help=what)


def parsers() -> tuple[Parser, dict[str, Parser]]:
    top = Parser(prog="ci-mpi", description="Build-and-release tester for MPI stacks.", epilog=_STATUSES)
    top.add_argument("--version", action="version", version=f"ci-mpi {__version__}")
    group = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str) -> Parser:
        parser = group.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        parser.allow_abbrev = False
        parser.set_defaults(command=name)
        return parser

    _project(command("init", "write a starter matrix and noxfile"), json=False)
    _project(command("doctor", "say what this machine lacks, and how to get it"))

    plan = command("plan", "list the cells, or show one cell's commands")
    _choice(plan)
    _project(plan)
    plan.add_argument("--list", action="store_true", help="show no commands, even for one cell")
    plan.add_argument("--nightly", action="store_true", help="also list the cells that `nightly` follows")
    plan.add_argument("--github", action="store_true", help="print a job matrix for GitHub Actions")
    plan.add_argument(
        "--max-jobs",
        type=_positive,
        default=256,
        metavar="N",
        help="the most jobs for --github; default: 256",
    )

    fetch = command("fetch", "get sources, toolkits and images, so that --offline works")
    _choice(fetch)
    _project(fetch)

    run = command("run", "build and test cells")
    _choice(run)
    _project(run)
    run.add_argument(
        "--clean", action="store_true", help="build in upstream's order, reusing no objects or tree"
    )
    _building(run)
    run.set_defaults(incremental=True)

    release = command("release", "build a candidate and its baseline, and say go, no-go or incomplete")
    release.add_argument("candidate", metavar="CANDIDATE", help="MPI@VERSION, MPI@URL or MPI@FILE")
    _choice(release, "globs that narrow the candidate's cells")
    baseline = "the baseline's version; may be repeated; default: the last release and the previous candidate"
    release.add_argument("--against", action="append", default=[], metavar="BASE", help=baseline)
    _project(release)
    _building(release)
    release.set_defaults(clean=True, reuse_failures=True)

    nightly = command("nightly", "build what is new upstream, and report what changed")
    _choice(nightly, "globs that narrow the cells")
    _project(nightly)
    nightly.add_argument(
        "--site", type=Path, metavar="DIR", help="where to write the site; default: site in the results"
    )
    nightly.add_argument(
        "--no-build", action="store_true", help="build nothing, and report on the merged results of shards"
    )
    nightly.add_argument("--clean", action="store_true", help="build in upstream's order, reusing no objects")
    nightly.add_argument("--bisect", action="store_true", help="name the commit of each new regression")
    _building(nightly)
    nightly.set_defaults(reuse_failures=True)

    bisect = command("bisect", "find the commit that brought a regression")
    bisect.add_argument("cell", metavar="CELL", help=_ONE_CELL)
    for end in ("good", "bad"):
        bisect.add_argument(f"--{end}", required=True, metavar="REF", help="a commit, branch, tag or version")
    bisect.add_argument(
        "--repo", metavar="URL", help="the git repository; default: the cell's git source, or the recipe's"
    )
    bisect.add_argument(
        "--regression",
        metavar="NAME",
        help="the test, cause or lost feature to look for; default: the most serious",
    )
    _project(bisect)
    _machine(bisect)

    compare = command("compare", "compare stored results, without building")
    side = "MPI@VERSION, cuda=VERSION, compiler=NAME, platform=NAME or variant=NAME"
    compare.add_argument("base", nargs="?", metavar="BASE", help=f"{side}; default: the two newest versions")
    compare.add_argument("candidate", nargs="?", metavar="CANDIDATE", help="written in the same form as BASE")
    compare.add_argument(
        "cells", nargs="*", metavar="CELL", help="globs or MPI@VERSION that narrow the cells"
    )
    _project(compare)
    _outputs(compare)

    report = command("report", "report each cell's latest result, or a comparison")
    report.add_argument("cells", nargs="*", metavar="CELL", help="globs that narrow the cells")
    report.add_argument("--format", choices=list(FORMATS.values()), help="default: by the suffix of --output")
    report.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="where to write it; default: standard output"
    )
    report.add_argument(
        "--compare", nargs=2, metavar=("BASE", "CANDIDATE"), help="report a comparison, as `compare` does"
    )
    _project(report)

    classify = command("classify", "name the root cause in any build log")
    classify.add_argument(
        "logs", nargs="*", metavar="LOG", help="a file, compressed or not; default: standard input"
    )
    classify.add_argument(
        "--rules", type=Path, action="append", default=[], metavar="FILE", help="a file of your own rules"
    )
    classify.add_argument(
        "--against", type=Path, metavar="GOOD", help="a log of the same build when it passed"
    )
    classify.add_argument("--mpi", metavar="NAME", help="give hints for this MPI")
    classify.add_argument("--build-dir", type=Path, metavar="DIR", help="where to look for config.log")
    _project(classify)

    repro = command("repro", "print a shell script that repeats a cell's build without ci-mpi")
    repro.add_argument("cell", metavar="CELL", help=_ONE_CELL)
    bundle = "pack it with the logs and every config.log; default: a .tar.gz named after the cell"
    repro.add_argument("--bundle", nargs="?", const="", metavar="FILE", help=bundle)
    repro.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="where to write it; default: standard output"
    )
    _project(repro, json=False)

    shell = command("shell", "open a shell in a failed build's tree, on its platform")
    shell.add_argument("cell", metavar="CELL", help=_ONE_CELL)
    _project(shell, json=False)

    remedy = command("remedy", "try a failure's known workarounds in scratch builds")
    remedy.add_argument("cell", metavar="CELL", help=_ONE_CELL)
    _project(remedy)
    _machine(remedy)

    prune = command("prune", "remove old results and cached files that nothing needs")
    prune.add_argument(
        "--days", type=int, metavar="N", help="keep this many days; default: the matrix's, or 30"
    )
    prune.add_argument("--dry-run", action="store_true", help="only list what would go")
    _project(prune)

    command("schema", "print the JSON Schema of matrix.yaml, for editors")
    command("completion", "print a shell completion script").add_argument(
        "shell", choices=["bash", "zsh", "tcsh"]
    )
    return top, dict(group.choices)


def parse(words: list[str]) -> argparse.Namespace:
    top, commands = parsers()
    if not words or words[0] not in commands:
        return top.parse_args(words)
    parser = commands[words[0]]
    # Options may stand between cells, which argparse allows only without sub-commands.
    return parser.parse_intermixed_args(_join_sbatch_options(words[1:], parser))


def _join_sbatch_options(words: list[str], parser: Parser) -> list[str]:
    """`--slurm` takes the options after it that aren't ours, or all that follows `--`."""
    if "--slurm" not in words:
        return words
    start = words.index("--slurm")
    end, own = start + 1, parser._option_string_actions
    rest = words.index("--") if "--" in words[start:] else len(words)
    taken: list[str] = []
    while end < rest and words[end].partition("=")[0] not in own:
        # A bare word is the value of the option before it, as in `-p debug`, or else a cell.
        is_value = (
            bool(taken) and taken[-1].startswith("-") and "=" not in taken[-1] and "*" not in words[end]
        )
        if not (words[end].startswith("-") or is_value):
            break
        taken += shlex.split(words[end]) if words[end].startswith("-") and not taken else [words[end]]
        end += 1
    return [*words[:start], f"--slurm={shlex.join(taken + words[rest + 1 :])}", *words[end:rest]]
