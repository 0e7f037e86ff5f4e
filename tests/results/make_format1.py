"""Makes format1.tar.gz: results that the last ci-mpi of format 1 wrote, and what it said of them.

Usage: python tests/results/make_format1.py CHECKOUT

CHECKOUT is a checkout of commit 0ce437b. The builds run in /tmp/format1, which must not exist.
"""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from kit import Lab, in_install

ROOT = Path("/tmp/format1")
MATRIX = """
    mpi:
      tiny: {recipe: ./tinympi.yaml, source: './tiny-{version}.tar.gz', versions: [1.0.0, 1.0.1]}
    dependencies:
      dep: {recipe: ./dep.yaml, versions: {1: ./dep-1, 2: ./dep-2}}
    variants:
      default: {}
      odd: {env: {CC: cc -DODD}}
      crash: {run_env: {FAULT: always}}
      flaky: {run_env: {FAULT: once}}
      checked: {checks: {suite: {run: 'sh $SRC/suite.sh'}}}
      stacked: {with: {dep: 1}}
      stranded: {with: {dep: 2}}
      untried: {}
    downstream:
      app: {recipe: ./app.yaml, source: ./app, run: launch -n 2 app, cells: '*/stacked'}
    exclude:
      - {variant: untried, reason: not supported}
"""
FROM_GIT = f"mpi: {{head: {{recipe: ./tinympi.yaml, versions: {{main: 'git+file://{ROOT}/repo#main'}}}}}}"
SUITE = """
result() { echo ":test-result: $2" >$1.trs; echo "$3" >$1.log; }
result ring PASS 'ring done'
result gpu SKIP 'no device'
"""
SOUND = "result io PASS 'io done'; result race PASS 'race done'\n"
UNSOUND = """
result io FAIL 'io: error while loading shared libraries: libaio.so.1: cannot open shared object file: No such file or directory'
if mkdir raced 2>/dev/null; then result race FAIL 'expected 4, got 3'; else result race PASS 'race done'; fi
exit 1
"""
FAULTS = """shift 2
if [ "$FAULT" = always ] || { [ "$FAULT" = once ] && mkdir "$0.crashed" 2>/dev/null; }; then
    echo 'Segmentation fault'; exit 139
fi"""
SAID = {
    "report.json": ("report", "--json"),
    "report.xml": ("report", "--format", "junit"),
    "compare.json": ("compare", "tiny@1.0.0", "tiny@1.0.1", "--json"),
}


def released(root, checkout):
    root.mkdir(exist_ok=True)
    lab = Lab(root, None)
    lab.env |= {"PYTHONPATH": checkout, "CI_MPI_MACHINE": "builder", "USER": "builder", "LOGNAME": "builder"}
    lab.env["PATH"] = "/usr/bin:/bin"
    return lab


def write_inputs(lab):
    lab.matrix(MATRIX)
    lab.write("git.yaml", FROM_GIT)
    lab.write(
        "dep.yaml",
        'make: cc -shared -fPIC -o libdep.so "$SRC/dep.c"\ninstall: mkdir -p "$PREFIX/lib" && cp libdep.so "$PREFIX/lib"',
    )
    lab.write("dep-1/dep.c", "int dep(void) { return 1; }\n")
    lab.write("dep-2/dep.c", "#include <absent.h>\n")
    lab.write(
        "app.yaml", 'make: mpicc -o app "$SRC/app.c"\ninstall: mkdir -p "$PREFIX/bin" && cp app "$PREFIX/bin"'
    )
    lab.write(
        "app/app.c",
        "#include <mpi.h>\nint main(int n, char **v) { MPI_Init(&n, &v); return MPI_Finalize(); }\n",
    )
    lab.tinympi(
        "1.0.0", ("suite.sh", None, SUITE + SOUND), in_install("cp $(SONAME) $(PREFIX)/lib/libextra.so")
    )
    lab.tinympi("1.0.1", ("suite.sh", None, SUITE + SOUND))
    shutil.copytree(lab.root / "trees/tiny-1.0.1", lab.root / "repo")
    commit = "git init -b main && git add . && git -c user.name=builder -c user.email=builder@example.org commit -m Start"
    subprocess.run(commit, shell=True, cwd=lab.root / "repo", check=True, capture_output=True)


def build(lab):
    lab("nightly", "*/odd", "*/checked", status=0)
    conflict = ("mpi.c", None, "#ifdef ODD\nlong MPI_Init;\n#endif\n")
    lab.tinympi("1.0.1", ("suite.sh", None, SUITE + UNSOUND), ("mpiexec", "shift 2", FAULTS), conflict)
    lab("nightly", "--clean", status=1)
    lab("run", "--matrix", "git.yaml", status=0)
    shutil.rmtree(lab.results / "site")


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    checkout = str(Path(sys.argv[1]).resolve())
    ROOT.mkdir()
    try:
        lab = released(ROOT, checkout)
        write_inputs(lab)
        build(lab)
        # A test unpacks them somewhere else, so the released code is asked somewhere else too.
        unwanted = shutil.ignore_patterns("cache", "trees", "repo", "git.yaml")
        moved = released(shutil.copytree(ROOT, ROOT / "moved", ignore=unwanted), checkout)
        for name, words in SAID.items():
            moved.write(f"said/{name}", moved(*words).out)
        matrix = (moved.root / "matrix.yaml").rename(ROOT / "aside.yaml")
        moved.write("said/compare-no-matrix.json", moved(*SAID["compare.json"]).out)
        matrix.rename(moved.root / "matrix.yaml")
        shutil.rmtree(moved.cache, ignore_errors=True)
        with tarfile.open(Path(__file__).with_name("format1.tar.gz"), "w:gz") as archive:
            for path in sorted(moved.root.iterdir()):
                archive.add(path, path.name, filter=anonymous)
    finally:
        shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
