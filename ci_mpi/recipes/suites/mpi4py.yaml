# mpi4py's tests. Each module is one test, which stops at its first failure so that no rank waits for another.
extends: mpi4py
version: 4.0.3
options:
  - env: {CFLAGS: "${CFLAGS:--O0}"}
tests: |
  if [ "$SET" = quick ]; then counts=2; else counts="1 2 3 4"; fi
  for file in "$SRC"/test/test_*.py; do
    module=$(basename "$file" .py)
    for ranks in $counts; do
      printf '%s %s\tlaunch -n %s python3 "$SRC/test/main.py" --no-builddir -f %s\n' "$module" "$ranks" "$ranks" "$module"
    done
  done
slow: [test_spawn *, test_dynproc *, test_ulfm *, test_util_*, test_doc *, test_package *, test_mpiapi *]
