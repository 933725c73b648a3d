import pickle
import sqlite3
from contextlib import closing
from pathlib import Path

import diskcache
import pytest

from sebench import folders
from sebench.progress import Progress
from sebench.store.database import Database
from sebench.store.measurements import MeasurementStore, MemoryStore


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


class Notes(Progress):
    def __init__(self):
        self.said = []

    def note(self, message):
        self.said.append(message)


def test_a_planted_pickle_is_never_loaded(tmp_path):
    sprung = tmp_path / "sprung"
    with diskcache.Cache(tmp_path / "store") as cache:
        cache["key"] = Trap(sprung)
        cache[Trap(sprung)] = "a pickled key"
    database = Database(tmp_path / "store")
    assert (database.get("key"), list(database.items())) == (None, [])
    database.set("key", "text")
    assert (database.get("key"), sprung.exists()) == ("text", False)
    pickle.loads(pickle.dumps(Trap(sprung)))
    assert sprung.exists()


def test_a_changed_value_reads_as_absent(tmp_path):
    Database(tmp_path).set("key", '{"cosine":0.41}')
    with closing(sqlite3.connect(tmp_path / "cache.db")) as connection, connection:
        connection.execute("UPDATE Cache SET value = replace(value, '0.41', '0.91')")
    assert Database(tmp_path).get("key") is None


def test_add_keeps_the_first_value(tmp_path):
    database = Database(tmp_path)
    assert [database.add("key", value) for value in ("first", "second")] == ["first", "first"]


@pytest.mark.parametrize("spared_share", [0, 0.5])
def test_a_corrupt_store_is_named_and_started_afresh(spared_share):
    keys = [f"key {number}" for number in range(400)]
    database = Database(folders.measurements())
    database.set_many(dict.fromkeys(keys, "x" * 500))
    database.close()
    path = folders.measurements() / "cache.db"
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * spared_share)].ljust(len(content), b"\xa5"))
    store = MeasurementStore(notes := Notes())
    assert None in [store.get(key) for key in keys]
    store.put({"new": "value"})
    assert store.get("new") == "value"
    assert [str(path) in note for note in notes.said] == [True]


def test_memory_keeps_what_was_used_last():
    store = MemoryStore(capacity=2)
    store.put({"source": "1", "old": "2"})
    store.get("source")
    store.put({"new": "3"})
    assert [store.get(key) for key in ("source", "old", "new")] == ["1", None, "3"]
