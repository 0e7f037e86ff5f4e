"""The rule files, users' own, and the table of classes in the docs."""

import os
import re
from pathlib import Path

import msgspec
import pytest

from ci_mpi.diagnosis import patterns, rulebook
from ci_mpi.diagnosis.classify import remedies, rules_digest
from ci_mpi.errors import UsageError

DOCS = Path(__file__).parents[2] / "docs/causes.md"


def test_built_in_rules_compile_and_name_real_classes():
    book = rulebook.load()
    for rule in book.rules:
        assert {rule.cause, *rule.explains} <= book.classes.keys()
        for pattern in rulebook.rule_patterns(rule):
            patterns.check(pattern)
            names = re.findall(r"\(\?P<(\w+)>", pattern)
            assert len(names) == len(set(names)), (
                f"only the first of two like-named groups is read: {pattern}"
            )
    for library in book.libraries:
        patterns.check(library.symbols)
    for hint in book.hints:
        assert set(hint.classes) <= book.classes.keys()
        patterns.check(f"{hint.subject}|{hint.text}|{hint.near}|{hint.place}|{hint.phase}")


def test_the_docs_list_every_class():
    rows = [
        f"| `{name}` | {kind.meaning} | {'machine' if kind.machinery else ''} |\n"
        for name, kind in rulebook.load().classes.items()
    ]
    table = "| class | meaning | blame |\n| --- | --- | --- |\n" + "".join(rows)
    current = re.sub(r"\| class \| meaning.*\n(?:\|.*\n)*", lambda _: table, DOCS.read_text())
    if os.environ.get("UPDATE_DOCS"):
        DOCS.write_text(current)
    assert table in DOCS.read_text(), "run this test with UPDATE_DOCS=1"


def test_the_docs_example_works(classify, tmp_path):
    rules = tmp_path / "site.yaml"
    rules.write_text(re.search(r"```yaml\n(.*?)```", DOCS.read_text(), re.DOTALL)[1])
    failure = classify("a.c:1:1: error: no seat free for \u2018ifx\u2019\n", rules=[rules])
    assert (failure.cause, failure.subject, failure.machinery) == ("no-licence", "ifx", True)
    assert "ifx" in failure.hint


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("rules:\n  - match: a\n  - {match: 'a(', class: timeout}", ":3: bad regular expression"),
        ("rules:\n  - {match: a, class: nope}", ":2: unknown class 'nope'"),
        ("rules:\n  - {mach: a}", ":2: .*mach"),
        ("rules:\n  - {match: 'a*'}", ":2: .*every line"),
        ("rules:\n  - {match: <<nope>>}", ":2: unknown term"),
        ("rule: []", ":1: unknown key 'rule'.*rules"),
        ("classes:\n  a: {meaning: b}", ":2: .*needs the key 'hint'"),
        ("classes:\n  a:\n    meaning: b\n    hint: c\n    remedies: [{subject: '('}]", ":5: bad regular"),
        ("rules: [\n", ":2: "),
        ("rules: &a [*a]", ":1: .*takes 'key: value' entries"),
    ],
)
def test_bad_rules_are_refused_with_their_line(classify, tmp_path, text, complaint):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(UsageError, match=f"bad.yaml{complaint}"):
        classify("", rules=[tmp_path / "bad.yaml"])


def test_every_section_of_a_users_file_is_used(classify, tmp_path):
    rules = [tmp_path / "site.yaml", tmp_path / "empty.yaml"]
    rules[0].write_text("""
        terms: {number: '[0-9]+', seat: 'seat <<number>>'}
        classes:
          taken: {meaning: Taken, hint: Wait., remedies: [{env: {SEAT: $subject, TRIES: 0}, configure: [--wait]}]}
        libraries: [{name: seats, symbols: seat_<<number>>}]
        rules: [{class: taken, role: fatal, match: ['(?P<subject><<seat>>) is taken']}]
    """)
    rules[1].write_text("# none yet\n")
    failure = classify("seat 12 is taken\n", rules=rules)
    assert msgspec.to_builtins(failure)["class"] == "taken"
    [remedy] = remedies(failure, rules=rules)
    assert msgspec.to_builtins([remedy.env, remedy.configure]) == [
        {"SEAT": "seat 12", "TRIES": "0"},
        ("--wait",),
    ]
    assert rulebook.load(rules).library_of("seat_7").name == "seats"


def test_the_digest_follows_the_bytes_of_the_rules_and_not_their_place(tmp_path):
    here, there = tmp_path / "here.yaml", tmp_path / "there.yaml"
    for path in (here, there):
        path.write_text("rules: [{match: the licence ran out}]")
    before = rules_digest([here])
    assert before == rules_digest([there]) == rulebook.load([here]).digest != rules_digest([])
    here.write_text("rules: [{match: the licence has run out}]")
    assert rules_digest([here]) != before
