"""Reading publishers' listings."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from ci_mpi.inputs.discovery import listed, newest
from ci_mpi.matrix import values

URL = "https://example.org/downloads/"
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def versions_in(text, name):
    return [one.version for one in listed(text, URL, name)]


def test_open_mpis_index_whose_series_are_no_releases():
    series = [
        {
            "series": "6.0",
            "branch": "v6.0.x",
            "latest_release": None,
            "prereleases": ["6.0.0rc2", "6.0.0rc1"],
        },
        {"series": "5.0", "releases": ["5.0.10", "5.0.9"], "web_page_url": f"{URL}v5.0/"},
    ]
    index = json.dumps({"schema_version": 1, "current_series": "5.0", "series": series})
    assert versions_in(index, "openmpi") == ["5.0.9", "5.0.10", "6.0.0rc1", "6.0.0rc2"]


def test_an_index_of_folders():
    links = ["?C=N;O=D", "/", "4.1/", "4.2.0/", "4.3.0b1/", "nightly/", "/hydra/9.9/", "../8.8/"]
    page = "".join(f'<a href="{link}">{link}</a>' for link in links)
    assert versions_in(page, "mpich") == ["4.1", "4.2.0", "4.3.0b1"]


def test_a_page_that_links_several_products():
    names = [
        "mvapich-4.0",
        "mvapich-4.1rc",
        "mvapich2-2.3.7-1",
        "mvapich-plus-5.0",
        "osu-micro-benchmarks-7.5",
    ]
    page = "".join(f"<A HREF='/mv2/{name}.tar.gz?a=1&amp;b=2'>" for name in names)
    page += '<a href="file:///srv/mvapich-9.0.tar.gz"><a href="http://[/mvapich-9.1.tar.gz">'
    assert versions_in(page, "mvapich") == ["4.0", "4.1rc"]
    [old] = listed(page, URL, "mvapich2")
    assert old.tarball == "https://example.org/mv2/mvapich2-2.3.7-1.tar.gz?a=1&b=2"


@seeded
@given(st.lists(st.tuples(*[st.integers(0, 30)] * 3, st.integers(1, 99)), unique=True), st.booleans())
def test_the_order_is_that_of_the_numbers(numbers, as_json):
    def spelled(major, minor, patch, candidate):
        return f"{major}.{minor}.{patch}" + (f"rc{candidate}" if candidate < 99 else "")

    names = [f"x-{spelled(*number)}.tar.bz2" for number in numbers]
    text = json.dumps({"files": names}) if as_json else " ".join(f"<a href={name}>" for name in names)
    assert versions_in(text, "x") == [spelled(*number) for number in sorted(numbers)]


PIECES = [
    '<a href="',
    '">',
    "x-",
    "1.2",
    ".tar.gz",
    "/",
    "..",
    "%2f",
    "rc",
    "[",
    '"',
    "//",
    "file:",
    "\u0663",
]


@seeded
@given(st.lists(st.sampled_from([*PIECES, '<a href="x-1.', '.tar.gz">']) | st.text(max_size=3), max_size=25))
def test_whatever_a_server_says_gives_only_safe_names_and_web_addresses(pieces):
    for text in ("".join(pieces), json.dumps(["".join(pieces), *pieces])):
        for one in listed(text, URL, "x"):
            assert values.version(one.version) == one.version
            assert all(link.startswith("http") for link in (one.tarball, one.folder) if link)


def test_a_document_that_is_nested_without_end():
    assert versions_in("[" * 200_000, "x") == []


def test_a_new_series_candidate_does_not_hide_that_of_the_current_series():
    class Listing:
        def text(self, url):
            return "".join(
                f'<a href="{v}/">' for v in ("4.1.9rc1", "5.0.10", "5.0.11rc1", "6.0.0rc1", "6.0.0rc2")
            )

    release, candidates = newest(Listing(), URL, "openmpi")
    assert [one.version for one in (release, *candidates)] == ["5.0.10", "5.0.11rc1", "6.0.0rc2"]
