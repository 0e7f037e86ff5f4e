import random
from contextlib import closing
from pathlib import Path

from ci_mpi.compile_cache.content import Content
from ci_mpi.compile_cache.pack_store import PackEntry, PackStore

LIMIT = 1 << 20


def entry(data: bytes) -> PackEntry:
    return PackEntry(b"", [], b"", 0o644, data, None, None)


def store(root: Path, data: bytes, family: str = "a", limit: int = LIMIT) -> None:
    with closing(PackStore(root, family, limit)) as packs:
        packs.add(b"key", entry(data), [Content(b"header")])
        packs.publish()


def stored(root: Path, family: str = "a") -> list[bytes | None]:
    with closing(PackStore(root, family, LIMIT)) as packs:
        return [found.pic for found in packs.entries(b"key")]


def test_limit_covers_every_family_and_what_killed_builds_left(tmp_path: Path) -> None:
    (tmp_path / "killed.part").write_bytes(bytes(4000))
    for family in "abcd":
        store(tmp_path, bytes(4000), family, limit=10_000)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 10_000
    assert sum(len(stored(tmp_path, family)) for family in "abcd") == 2


def test_a_family_keeps_only_so_many_builds(tmp_path: Path) -> None:
    for number in range(20):
        store(tmp_path, b"%d" % number)
    assert len(list(tmp_path.iterdir())) == 16


def test_builds_at_the_same_time_both_store(tmp_path: Path) -> None:
    with closing(PackStore(tmp_path, "a", LIMIT)) as slow:
        slow.add(b"key", entry(b"slow"), [])
        store(tmp_path, b"quick")
        assert stored(tmp_path) == [b"quick"]
        slow.publish()
    assert set(stored(tmp_path)) == {b"quick", b"slow"}


def test_a_pack_deleted_while_in_use_is_still_read(tmp_path: Path) -> None:
    store(tmp_path, b"object")
    with closing(PackStore(tmp_path, "a", LIMIT)) as packs:
        next(tmp_path.glob("*.pack")).unlink()
        assert list(packs.entries(b"key")) == [entry(b"object")]


def test_damage_never_gives_other_bytes(tmp_path: Path) -> None:
    store(tmp_path, b"object")
    (pack,) = tmp_path.iterdir()
    whole, chance = pack.read_bytes(), random.Random(1)
    for at in range(len(whole)):
        pack.write_bytes(whole[:at])
        assert stored(tmp_path) == []
        pack.write_bytes(whole[:at] + bytes([whole[at] ^ chance.randrange(1, 256)]) + whole[at + 1 :])
        assert stored(tmp_path) in ([], [b"object"])
