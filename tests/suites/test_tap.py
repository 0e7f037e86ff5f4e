import random

import pytest

from ci_mpi.suites import parsing, tap

LETTERS = "ab 1#\\-/:é."


def read(text):
    return [(case.name, case.outcome) for case in parsing.cases(None, "", [], text)]


def stream(chance, prefix):
    """A stream in a random dialect, and what it says."""
    points, said = [], []
    numbered = chance.random() < 0.7
    for number in range(1, chance.randint(1, 8) + 1):
        name = f"{prefix}{number}_{''.join(chance.choices(LETTERS, k=chance.randint(0, 8)))}".strip()
        word, directive, outcome = chance.choice(
            [
                ("ok", "", "passed"),
                ("not ok", "", "failed"),
                ("ok", " # SKIP no GPU", "skipped"),
                ("ok", " #skipped", "skipped"),
                ("not ok", " # TODO later", "passed"),
            ]
        )
        escaped = name.replace("\\", "\\\\").replace("#", "\\#")
        text = f"{word}{f' {number}' * numbered}{chance.choice([' ', ' - '])}{escaped}{directive}\n"
        milliseconds = chance.choice([0, chance.randrange(10**6)])
        if milliseconds:
            text += (
                f"  ---\n  duration_ms: {milliseconds}\n  output: |\n    not ok 1 - text\n    ...\n  ...\n"
            )
        points.append(text + chance.choice(["", "# not ok\n", "okay\n", "\n"]))
        said.append((name, outcome, milliseconds / 1000))
    plan = f"1..{len(points)}\n"
    body = chance.choice([plan + "".join(points), "".join(points) + plan])
    return f"TAP version {chance.choice([13, 14])}\n{body}", said


@pytest.mark.parametrize("seed", range(5))
def test_what_was_written_is_read(seed):
    chance = random.Random(seed)
    for _ in range(40):
        streams = [stream(chance, prefix) for prefix in "xyz"[: chance.randint(1, 3)]]
        text = "".join(text for text, _ in streams).replace("\n", chance.choice(["\n", "\r\n"]))
        assert tap.is_tap(text)
        found = [(case.name, case.outcome, case.seconds) for case in tap.cases(text)]
        assert found == [point for _, said in streams for point in said]


def test_a_stream_that_is_cut_short_never_passes():
    chance = random.Random(1)
    for _ in range(200):
        text, said = stream(chance, "x")
        lines = text.splitlines(keepends=True)
        found = tap.cases("".join(lines[: chance.randrange(len(lines))]))
        is_whole = [case.name for case in found] == [name for name, _, _ in said]
        assert not found or is_whole or (found[-1].name, found[-1].outcome) == ("", "failed")


def test_any_text_can_be_read():
    chance = random.Random(2)
    words = [
        "ok",
        "not ok",
        "1..",
        "9" * 30,
        "1",
        " ",
        "\n",
        "  ---",
        "  ...",
        "  duration_ms:",
        "  log:",
        "../",
        "#",
    ]
    for _ in range(500):
        for case in tap.cases("".join(chance.choices(words, k=30))):
            assert case.seconds >= 0 and ".." not in (case.log or "").split("/")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ok\nok 2 files copied\n", []),
        ("1..2\nok 2 b\nnot ok 1 a\n", [("a", "failed"), ("b", "passed")]),
        ("1..2\nok\n", [("1", "passed"), ("", "failed")]),
        ("1..1\nok 1 a\nBail out! no disk\n", [("a", "passed"), ("", "failed")]),
        ("1..1\nok 1 a\n1..1\nok 1 a\n", [("a", "passed"), ("a (2)", "passed")]),
        ("ok 1 a\n1..1\nok 1 b\n1..1\n", [("a", "passed"), ("b", "passed")]),
    ],
)
def test_output_is_tap_only_with_a_plan_and_must_keep_it(text, expected):
    assert read(text) == expected


def test_subtests_are_counted():
    [case] = tap.cases("1..1\n    1..3\n    ok 1\n    not ok 2\n    ok 3\nnot ok 1 - all\n")
    assert (case.outcome, case.passed_subtests, case.failed_subtests) == ("failed", 2, 1)
