# fault CLASS NAME TEXT: report a fault and go on. The name tells it from the audit's other faults.
fault() { printf 'ci-mpi fault: %s\t%s\t%s\n' "$1" "$2" "$3"; faulty=1; }
finish() { exit "${faulty:-0}"; }
skip() { echo "ci-mpi skips this: $1"; exit 0; }
need() { command -v "$1" >/dev/null || { fault missing-tool "$1" "$1: not found"; finish; }; }
