"""Reading the journal, in which the ranks' lines come in any order."""

from hypothesis import given
from hypothesis import strategies as st

from ci_mpi.suites.conformance import read

FINDINGS = {"wrong": "wrong-result", "crash": "runtime-crash", "hang": "timeout"}
EVENTS = st.lists(st.sampled_from(list(FINDINGS)), max_size=3)


@given(st.dictionaries(st.from_regex(r"[a-z]{1,6}", fullmatch=True), st.tuples(EVENTS, st.booleans())))
def test_a_case_passes_only_if_it_ended_with_no_finding(cases):
    lines = []
    for name, (findings, ended) in cases.items():
        events = [f"begin {name} ", *(f"{event} {name} text {n}" for n, event in enumerate(findings))]
        events += [f"end {name} 0.25"] if ended else []
        lines += ["a launcher's chatter", *(f"ci-mpi conformance: {event}" for event in events)]
    journal = read("\n".join(lines))
    assert list(journal.cases) == list(cases)
    for name, (findings, ended) in cases.items():
        entry = journal.cases[name]
        assert entry.outcome == ("passed" if ended and not findings else "failed")
        if findings:
            assert (entry.cause, entry.text) == (FINDINGS[findings[0]], "text 0")
            assert lines[entry.line - 1].endswith(f"{name} text 0")


def test_the_version_is_the_librarys():
    for text, version in {
        "Open MPI v5.0.8rc2, package:": "5.0.8rc2",
        "MPICH Version:\t4.2.1 MPICH": "4.2.1",
    }.items():
        assert read(f"ci-mpi conformance: library MPI_Init {text}").version == version
