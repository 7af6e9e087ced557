"""No state of the cache folder changes an answer."""

import marshal
import os
import random
from pathlib import Path

import pytest

from autoreg.model.answers import Answer
from autoreg.model.findings import Status
from autoreg.model.places import Location
from autoreg.model.rules import Condition, Either, Fixed, OfAttribute
from autoreg.source import cache, codec, tree
from tests.check.support import ALL, INNER, check
from tests.helpers import replace_in

DAMAGE = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "noise": lambda data: random.Random(0).randbytes(len(data)),
    "another answer": lambda data: data.replace(b"int64", b"int16"),
    "another value": lambda data: data.partition(b"\n")[0] + b"\n" + marshal.dumps({}),
}


def entries(cache_home):
    return sorted((cache_home / "autoreg").iterdir())


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=list(DAMAGE))
def test_a_corrupt_entry_is_replaced(root, redone, cache_home, damage):
    redone(root)
    (entry,) = entries(cache_home)
    entry.write_bytes(damage(entry.read_bytes()))
    assert redone(root) == ALL
    assert redone(root) == set()


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_an_entry_that_is_no_file(root, redone, cache_home, make):
    redone(root)
    (entry,) = entries(cache_home)
    entry.unlink()
    make(entry)
    assert redone(root) == ALL
    assert entries(cache_home) == [entry]


def test_a_folder_that_cannot_be_made(root, redone, cache_home):
    (cache_home / "autoreg").write_text("in the way")
    assert redone(root) == redone(root) == ALL


def test_a_read_only_cache_is_still_read(root, redone, monkeypatch):
    def refuse(*_, **__):  # file modes don't stop root
        raise PermissionError

    redone(root)
    replace_in(root / INNER, "int64_t", "int16_t")
    for method in ("touch", "mkdir", "replace"):
        monkeypatch.setattr(Path, method, refuse)
    assert redone(root) == redone(root) == {"find"}


def test_other_code_starts_afresh(root, redone, monkeypatch):
    redone(root)
    monkeypatch.setattr(cache, "code_version", lambda: "next")
    assert redone(root) == ALL


def test_no_cache_writes_nothing(root, cache_home):
    assert check(root, "--no-cache")[0] == 1
    assert not list(cache_home.iterdir())


def test_two_writes_within_one_tick_of_the_clock(root, redone, monkeypatch):
    stamp, later = tree._stamp, 2 * 10**19
    monkeypatch.setattr(tree, "_stamp", lambda status: stamp(status) and f"1:1:{later}:{later}")
    redone(root)
    replace_in(root / INNER, "int64_t", "int16_t")
    assert redone(root) == {"find"}


def test_the_least_recently_used_entries_go(cache_home, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 2500)
    for key in ("used", "idle"):
        cache.store(key, b"x" * 1000)
    for entry in entries(cache_home):
        os.utime(entry, (1, 1))
    cache.load("used")
    cache.store("new", b"x" * 1000)
    assert [key for key in ("used", "idle", "new") if cache.load(key)] == ["used", "new"]


def test_values_come_back_with_their_types():
    rule = Either(
        Condition("a", ("a",), Location("é\udcff.cc", 1)), Fixed("bool"), OfAttribute("a")
    )
    value = ({"bool": Answer("dynamic", rule=rule)}, Status.OK, "ok", 1, True, None, ())
    assert repr(codec.decode(codec.encode(value))) == repr(value)


def test_a_value_has_the_same_bytes_after_a_round_trip():
    data = codec.encode((Location("a.cc", 1), Answer("int64"), "int64"))
    assert codec.encode(codec.decode(data)) == data


def test_only_the_model_is_built():
    with pytest.raises(TypeError):
        codec.encode(Path("x"))
    with pytest.raises(TypeError, match="no class of the model"):
        codec.decode(marshal.dumps(([("places.dataclass", (-1,)), "x"], 1, 0)))
