"""`ci-mpi bisect`"""

import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator

from ci_mpi.cli.arguments import project_of, runner_of
from ci_mpi.cli.output import print_json
from ci_mpi.comparison.outcome import Request
from ci_mpi.reports import escaping, wording
from ci_mpi.workflows.bisect.bisection import Answer, Trial, bisect

_SHOWN = 20


def main(args: Namespace) -> int:
    project = project_of(args)
    request = Request(args.cell, args.good, args.bad, args.repo, args.regression)
    with runner_of(args, project) as runner:
        answer = bisect(project, request, runner.options, runner.observer)
    text = escaping.defused(escaping.block("\n".join(_lines(answer))))
    print(text, file=sys.stderr if args.json else sys.stdout)
    if args.json:
        print_json(_document(answer))
    return 0 if answer.first_bad else 3


def _lines(answer: Answer) -> Iterator[str]:
    yield f"{answer.regression.change.kind}: {answer.regression.summary}"
    if answer.first_bad:
        yield "The first bad commit is:"
    else:
        yield f"The first bad commit is one of these {len(answer.suspects)}. All but the last were skipped:"
    skips = {trial.commit: f"; skipped: {trial.why}" for trial in answer.steps if trial.why}
    shown = list(answer.suspects.items())[-_SHOWN:]
    yield from wording.more(answer.suspects, _SHOWN)
    yield from (f"  {commit} {said}{skips.get(commit, '')}" for commit, said in shown)
    how = "Clean builds confirm it" if answer.is_confirmed else "A commit just before it could not be tested"
    yield f"It took {wording.count(len(answer.steps), 'step')}. {how}. The logs are in {answer.results}"
    if (record := answer.witness) and record.status == "failed":
        yield f"To look at it: {shlex.join(['ci-mpi', 'shell', record.id, '--results', str(answer.results)])}"
    if answer.others:
        yield "The ends differ in other ways too. To follow one, add:"
        yield from (f"  --regression {shlex.quote(other.name)}" for other in answer.others[:_SHOWN])
        yield from wording.more(answer.others, _SHOWN)


def _trial(trial: Trial) -> dict[str, object]:
    record = trial.record
    return {
        "commit": trial.commit,
        "mark": trial.mark,
        "why": trial.why or None,
        "id": record and record.id,
        "clean": bool(record and record.clean),
        "phases": [phase.name for phase in record.phases] if record else [],
    }


def _document(answer: Answer) -> dict[str, object]:
    regression = answer.regression
    return {
        "first_bad": answer.first_bad,
        "steps": len(answer.steps),
        "suspects": list(answer.suspects),
        "confirmed": answer.is_confirmed,
        "cell": answer.cell,
        "repository": answer.repository,
        "good": answer.good,
        "bad": answer.bad,
        "regression": {
            "kind": regression.change.kind,
            "name": regression.name,
            "summary": regression.summary,
        },
        "other_regressions": [other.name for other in answer.others],
        "trials": [_trial(trial) for trial in answer.steps],
        "confirmations": [_trial(trial) for trial in answer.confirmations],
        "results": answer.results,
    }
