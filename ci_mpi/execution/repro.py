"""A shell script that repeats a cell's build with no ci-mpi."""

import shlex
from pathlib import Path

from ci_mpi import sh
from ci_mpi.execution.job import Job
from ci_mpi.recipes.environment import nodes
from ci_mpi.recipes.steps import Launch, ListLibraries, Make, Step, Test
from ci_mpi.results.record import Origin, Record

_GET = r"""
# get NAME ADDRESS SHA256: turn a file, directory or URL into the plain tar file $DIR/NAME.tar.
get() {
  file=$2
  case $2 in
    http://* | https://*) file=$DIR/$1.download; curl -fsSL -o "$file" "$2" || wget -O "$file" "$2" ;;
  esac
  [ -e "$file" ] || { echo "No $2 here. Set $1 to the source's path or URL." >&2; exit 2; }
  top=$file
  if [ ! -d "$file" ]; then
    sum=$({ sha256sum || shasum -a 256; } <"$file" 2>/dev/null) || sum=$3
    [ "${sum%% *}" = "$3" ] || echo "Note: $2 doesn't have the sha256 that was tested, $3." >&2
    top=$DIR/$1.unpacked
    mkdir "$top"
    (cd "$top" && { tar xof - || unzip -q "$file"; }) <"$file" 2>/dev/null || tar xof "$file" -C "$top"
    only=$top/$(ls -A "$top")
    [ ! -d "$only" ] || top=$only
  fi
  (cd "$top" && tar cf - .) >"$DIR/$1.tar"
}
"""


def script(job: Job, record: Record) -> str:
    outcome = f"{record.status} in {record.phase}" if record.failure else record.status
    text = (
        f"#!/bin/sh\n# Builds {record.id}, which {outcome}, in a new directory. Needs no ci-mpi.\n"
        "# Variables name its inputs, and may be set to other copies. Fill in any secret shown as ***.\n"
    )
    if (count := nodes(job.cell)) > 1:
        how = f"Run this under 'salloc --nodes={count}', with a TMPDIR that the nodes share."
        text += f'[ "${{SLURM_JOB_NUM_NODES-}}" = {count} ] || {{ echo "{how}" >&2; exit 2; }}\n'
    text += 'set -e\nDIR=$(mktemp -d "${TMPDIR:-/tmp}/repro.XXXXXX")\n'
    text += 'mkdir "$DIR/work"\necho "Building in $DIR"\n'
    if job.inputs.origins:
        text += _GET
    for name, (mount_name, mount) in job.inputs.mounts.items():
        if origin := job.inputs.origins.get(name):
            text += _source(name, origin, mount.local)
        elif mount_name.endswith(".patch"):
            patch = mount.local.read_bytes().decode(errors="surrogateescape")
            text += f'{name}="$DIR/{name}"\n' + sh.here_document(f'"${name}"', patch)
        elif mount.writable:
            text += f'{name}="$DIR/installed"\nmkdir "${name}"\n'
        else:
            text += sh.assignments({name: str(mount.local)}) + f"{name}=${{REPRO_{name}:-${name}}}\n"
            text += f'[ -e "${name}" ] || {{ echo "No ${name} here. Set REPRO_{name}." >&2; exit 2; }}\n'
    body = sh.assignments(job.inputs.places)
    if "PREFIX" not in job.inputs.mounts and "PREFIX" not in job.inputs.places:
        body += 'PREFIX="$WORK/prefix"\n'
    body += "JOBS=$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)\n"
    ran = {phase.name for phase in record.phases}
    body += "".join(_step(step, record) for step in job.plan.steps if step.phase in ran)
    body += 'echo "== every phase passed"\n'
    return text + sh.here_document('"$DIR/work/build.sh"', body) + job.runtime.standalone(job.inputs.mounts)


def _source(name: str, origin: Origin, cached: Path) -> str:
    line = f"# {str(origin).splitlines()[0]}\n"
    if origin.location.startswith(("/", "http")) and "***" not in origin.location:
        line += f"default={shlex.quote(origin.location)}\n"
    else:
        line += "default=no-source\n"
    # The cached copy has the tested bytes even when the original has changed, but only on this machine.
    here = shlex.quote(str(cached))
    return (
        f'{line}if [ -z "${{{name}-}}" ] && [ -f {here} ]; then {name}={here}; else\n'
        f'  get {name} "${{{name}:-$default}}" {origin.sha256}; {name}="$DIR/{name}.tar"\nfi\n'
    )


def _step(step: Step, record: Record) -> str:
    if isinstance(step, Test) and step.two_nodes:
        return "echo '== two-nodes needs two containers, and is left out'\n"
    extra = 'export MAKEFLAGS="-j$JOBS ${MAKEFLAGS-}"\n' if isinstance(step, Make) else ""
    if isinstance(step, Launch) and record.outcome.flaky:
        extra += f"LAUNCHES={record.outcome.attempts}\n"
    text = f"echo '== {step.phase}'\n(\n{step.prelude}{extra}{step.command}\n)"
    failure = record.failure if step.phase == record.phase else None
    if type(step) not in (ListLibraries, Test) or not (failure and failure.subject):
        return f"{text}\n[ $? = 0 ] || exit 1\n"
    # This failure shows in the output and not always in the exit status.
    subject = shlex.quote(failure.subject.lstrip("-"))
    signs = "undefined symbol|not found|FAIL|XPASS|ERROR|[Ii]nvalid|[Uu]nrecognized|[Ii]llegal"
    return (
        f'{text} >"$WORK/output" 2>&1\nstatus=$?\ncat "$WORK/output"\n[ $status = 0 ] || exit 1\n'
        f"! grep -F -e {subject} \"$WORK/output\" | grep -E '{signs}' || exit 1\n"
    )
