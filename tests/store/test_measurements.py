import pickle
import sqlite3
from contextlib import closing
from pathlib import Path

import diskcache
import pytest

from sebench import folders
from sebench.store.measurements import MeasurementStore, MemoryStore
from tests.hub_server import Notes


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_planted_pickle_is_never_loaded(tmp_path):
    sprung = tmp_path / "sprung"
    with diskcache.Cache(folders.measurements()) as cache:
        cache["key"] = Trap(sprung)
        cache[Trap(sprung)] = "a pickled key"
    store = MeasurementStore()
    assert store.get("key") is None
    store.put({"key": "text"})
    assert (store.get("key"), store.clear(), sprung.exists()) == ("text", 2, False)
    pickle.loads(pickle.dumps(Trap(sprung)))
    assert sprung.exists()


def test_a_changed_value_reads_as_absent():
    MeasurementStore().put({"key": '{"cosine":0.41}'})
    with closing(sqlite3.connect(folders.measurements() / "cache.db")) as connection, connection:
        connection.execute("UPDATE Cache SET value = replace(value, '0.41', '0.91')")
    assert MeasurementStore().get("key") is None


@pytest.mark.parametrize("spared_share", [0, 0.5])
def test_a_corrupt_store_is_named_and_started_afresh(spared_share):
    keys = [f"key {number}" for number in range(400)]
    (earlier := MeasurementStore()).put(dict.fromkeys(keys, "x" * 500))
    earlier._opened().close()
    path = folders.measurements() / "cache.db"
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * spared_share)].ljust(len(content), b"\xa5"))
    store = MeasurementStore(notes := Notes())
    assert None in [store.get(key) for key in keys]
    store.put({"new": "value"})
    assert store.get("new") == "value"
    assert [str(path) in note for note in notes.notes] == [True]


def test_memory_keeps_what_was_used_last():
    store = MemoryStore(capacity=2)
    store.put({"source": "1", "old": "2"})
    store.get("source")
    store.put({"new": "3"})
    assert [store.get(key) for key in ("source", "old", "new")] == ["1", None, "3"]
