"""Score `classify --against` on pairs of real make runs whose faults come from tools with few or no rules.

    python benchmarks/classify_pairs.py

Each run compiles a file, prints complaints that it survives, and runs one step well or badly. The right
line is the first that holds the case's words. A second passing run elsewhere must raise no alarm.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

from ci_mpi.diagnosis.classify import diagnose

# A passing command, a failing one, and words of the line that states the cause.
CASES = [
    ("sort -c up", "sort -c down", "disorder"),
    ("cmp up up", "cmp up down", "differ"),
    ("diff -q up up", "diff -q up down", "differ"),
    ("join up up", "join --check-order up down", "not sorted"),
    ("comm up up", "comm --check-order up down", "sorted order"),
    ("echo a b | tsort", "echo a b b a | tsort", "loop"),
    ("expr 4 / 2", "expr 4 / 0", "division by zero"),
    ("seq 1 1 2", "seq 1 0 2", "Zero increment"),
    ("cut -f1 up", "cut -f0 up", "numbered from 1"),
    ("tr a-c x <up", "tr c-a x <up", "reverse collating"),
    ("date -d 2020-01-01", "date -d 2020-13-45", "invalid date"),
    ("sed s/a/b/ up", "sed s/a/b up", "unterminated"),
    ("grep '[a]' up", "grep '[a' up", "grep:"),
    ("awk 'BEGIN { print 1 }'", "awk 'BEGIN { print f(1) }'", "defined"),
    ("ln -s up new", "ln -s up down", "File exists"),
    ("mkdir new", "mkdir up/new", "Not a directory"),
    ("cp up new", "cp up up", "same file"),
    ("cp -r dir new", "cp dir new", "omitting directory"),
    ("mv dir new", "mv dir dir/new", "subdirectory of itself"),
    ("install -m 644 up new", "install -m 999 up new", "invalid mode"),
    ("chmod u+x up", "chmod q+x up", "invalid mode"),
    ("tar cf new.tar up", "tar cf new.tar", "Cowardly"),
    ("gzip -c up | gzip -t", "gzip -t <up", "not in gzip format"),
    ("base64 up | base64 -d", "echo '!!' | base64 -d", "invalid input"),
    ("iconv -f utf8 -t ascii up", "printf '\\303\\251' | iconv -f utf8 -t ascii", "illegal input"),
    ("xargs echo <up", 'echo "a\'" | xargs echo', "unmatched single quote"),
    ("find . -name up", "find . -name up down", "paths must precede"),
    ("echo 'incr(1)' | m4", "echo 'define(a,' | m4", "end of file"),
    ("perl -e 1", "perl -e 'die q(table 7 is out of step)'", "out of step"),
    ("perl -e 'use strict; my $$x'", "perl -e 'use strict; $$x'", "Global symbol"),
    ("perl -e 'require 5'", "perl -e 'require 9'", "required--this is only"),
    ("python3 -c pass", "python3 -c 'import sys; sys.exit(\"two bindings share a name\")'", "share a name"),
    ("python3 -c 'next(iter([1]))'", "python3 -c 'next(iter([]))'", "StopIteration"),
    ("echo 1 | python3 -m json.tool", "python3 -m json.tool up", "Expecting value"),
    ("objcopy -O binary a.o new", "objcopy -O nonesuch a.o new", "invalid bfd target"),
    ("objcopy --redefine-sym a=b a.o", "objcopy --redefine-sym a a.o", "bad format"),
    ("ar rc new.a a.o; ar t new.a", "ar rc new.a a.o; ar mb absent.o new.a other.o", "no entry"),
    ("readelf -h a.o >new", "readelf -h a.c >new", "readelf:"),
    ("sh -uc 'echo $$PWD'", "sh -uc 'echo $$RING_SIZE'", "RING_SIZE"),
    ("sh -c 'shift 0'", "sh -c 'shift 3'", "shift"),
]
_NOISE = "\t@ls $(CURDIR)/stamp.$$$$ || :\n\t@echo 'docs: error: no theme, so the manual is plain'\n"


def made(directory: Path, command: str, *, noise_after: bool) -> Path:
    (directory / "dir").mkdir(parents=True)
    for name, text in {
        "up": "a\nb\n",
        "down": "b\na\n",
        "a.c": "int a(void) { int idle; return 0; }\n",
    }.items():
        (directory / name).write_text(text)
    step = (
        f"\t@s=0; {command} || s=1; ls $(CURDIR)/optional; exit $$s\n" if noise_after else f"\t@{command}\n"
    )
    (directory / "Makefile").write_text(f"all:\n\tcc -Wall -c a.c\n{_NOISE}{step}")
    with (log := directory / "log").open("wb") as file:
        subprocess.run(["make"], cwd=directory, stdout=file, stderr=file, stdin=subprocess.DEVNULL)
    return log


def main() -> None:
    alone = beside = alarms_alone = alarms = unknown = 0
    with tempfile.TemporaryDirectory() as scratch:
        for number, (passing, failing, words) in enumerate(CASES):
            runs = enumerate((passing, passing, failing))
            good, again, bad = (
                made(Path(scratch, str(n)), one, noise_after=number % 2 == 1) for n, one in runs
            )
            lines = bad.read_text().split("\n")
            right = next(at for at, line in enumerate(lines, 1) if words in line)
            plain, found = diagnose(bad), diagnose(bad, against=good)
            alone += bool(plain and plain.line == right)
            beside += bool(found and found.line == right)
            unknown += bool(found and found.cause == "unknown")
            alarms_alone += diagnose(again) is not None
            alarms += diagnose(again, against=good) is not None
            if not (found and found.line == right):
                print(f"  {failing}: wanted {lines[right - 1]!r}, got {found and found.text!r}")
            for log in (good, again, bad):
                shutil.rmtree(log.parent)
    print(f"{len(CASES)} pairs, of which {unknown} stay unknown")
    print(f"alone:     line {alone}, false alarms {alarms_alone}")
    print(f"--against: line {beside}, false alarms {alarms}")


if __name__ == "__main__":
    main()
