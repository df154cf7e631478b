"""Misuse raises an ordinary exception, and loses nothing."""

import copy
import pickle
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import recsys

GOOD = {"user": "ada", "item": "tent"}

CALLS = {
    "add_events": lambda engine: engine.add_events([GOOD]),
    "import_begin": lambda engine: engine.import_begin(),
    "import_arrow": lambda engine: engine.import_arrow(pd.DataFrame([GOOD])),
    "put_items": lambda engine: engine.put_items({1: {}}),
    "forget_users": lambda engine: engine.forget_users([1]),
    "scan": lambda engine: engine.scan(),
    "describe": lambda engine: engine.describe(),
    "train": lambda engine: engine.train(),
    "evaluate": lambda engine: engine.evaluate(),
    "evaluate on it": lambda engine: recsys.open().evaluate(engine),
    "export_model_bytes": lambda engine: engine.export_model_bytes(),
    "recommend": lambda engine: engine.recommend(1),
    "predict_batch": lambda engine: engine.predict_batch([1]),
}


@pytest.mark.parametrize("call", CALLS)
def test_use_after_close(trained, call):
    trained.close()
    trained.close()
    assert trained.closed
    with pytest.raises(ValueError, match="the engine is closed"):
        CALLS[call](trained)


@pytest.mark.parametrize(
    ("key", "value", "kind"),
    [
        ("user", "ada\0lovelace", ValueError),
        ("item", "\ud800", ValueError),
        ("item", "", ValueError),
        ("item", "x" * 1025, ValueError),
        ("text", "a\0b", ValueError),
        ("user", 17850.0, TypeError),
        ("user", np.float64(1), TypeError),
        ("user", True, TypeError),
        ("user", np.True_, TypeError),
        ("user", b"ada", TypeError),
        ("user", pd.NA, TypeError),
        ("type", 1, TypeError),
        ("type", "refund", ValueError),
        ("time", "2024-03-01", TypeError),
        ("time", 10**400, ValueError),
        ("time", float("nan"), ValueError),
        ("time", pd.NaT, ValueError),
        ("time", np.datetime64("NaT", "s"), ValueError),
        ("time", np.timedelta64(3, "s"), TypeError),
        ("rating", "5", TypeError),
        ("rating", True, TypeError),
        ("value", datetime(2024, 3, 1), TypeError),
        ("sequence", -1, ValueError),
        ("sequence", 2**64, ValueError),
        ("sequence", 1.0, TypeError),
        ("untimed", "no", TypeError),
        ("context", {"device": object()}, TypeError),
        ("context", {"width": float("inf")}, ValueError),
        ("context", {"device": "\ud800"}, ValueError),
        ("context", {"since": pd.NaT}, ValueError),
        ("context", {"since": np.datetime64("NaT", "s")}, ValueError),
        ("usr", "ada", TypeError),
    ],
)
def test_a_bad_field_names_its_key_and_row(engine, key, value, kind):
    with pytest.raises(kind) as caught:
        engine.add_events([GOOD, GOOD | {key: value}])
    assert isinstance(caught.value, recsys.Error)
    assert (caught.value.key, caught.value.row) == (key, 1)
    assert caught.value.status in (recsys.Status.INVALID_DATA, recsys.Status.TOO_LARGE)
    assert engine.describe()["events"] == 0


@pytest.mark.parametrize(
    ("call", "kind", "key"),
    [
        (lambda engine: engine.add_events(GOOD), TypeError, "events"),
        (lambda engine: engine.add_events(None), TypeError, "events"),
        (lambda engine: engine.add_events([("ada", "tent")]), TypeError, None),
        (lambda engine: engine.add_events([{1: 2}]), TypeError, None),
        (lambda engine: engine.put_items({"a\0b": {}}), ValueError, "id"),
        (lambda engine: engine.put_items([{"id": "a", "price": 1}]), TypeError, "price"),
        (lambda engine: engine.forget_users("12"), TypeError, "users"),
        (lambda engine: engine.forget_users(["1\0x"]), ValueError, "users"),
        (lambda engine: engine.remove_items(b"\1"), TypeError, "items"),
        (lambda engine: engine.remove_items(bytearray(b"\1")), TypeError, "items"),
        (lambda engine: engine.merge_users([1], "2\0"), ValueError, "into"),
        (lambda engine: engine.scan(user="1\0x"), ValueError, "user"),
        (lambda engine: engine.scan(user=None), TypeError, "user"),
        (lambda engine: engine.drop_model("default\0x"), ValueError, "slot"),
        (lambda engine: engine.backup("a\0b"), ValueError, "path"),
        (lambda engine: engine.import_model_bytes("text"), TypeError, "data"),
        (lambda engine: engine.import_arrow([GOOD]), TypeError, "table"),
        (lambda engine: engine.evaluate("test.db"), TypeError, "test"),
        (lambda engine: engine.evaluate(from_="monday"), TypeError, "from"),
        (lambda engine: engine.train("als", sead=1), ValueError, "sead"),
        (lambda engine: engine.recommend("1\0x"), ValueError, "user"),
        (lambda engine: engine.recommend([1, 2]), TypeError, "user"),
        (lambda engine: engine.recommend(history="12"), TypeError, "history"),
        (lambda engine: engine.recommend(candidates=[1, None]), TypeError, "candidates"),
        (lambda engine: engine.recommend(count=-1), ValueError, "count"),
        (lambda engine: engine.recommend(offset=-1), ValueError, "offset"),
        (lambda engine: engine.recommend(n=5), TypeError, "n"),
        (lambda engine: engine.recommend(rules='{}\0{"seen": 1}'), ValueError, "rules"),
        (lambda engine: engine.recommend_batch([1, None]), TypeError, "user"),
        (lambda engine: engine.recommend_batch("12"), TypeError, "requests"),
    ],
)
def test_a_bad_argument_names_its_key(trained, call, kind, key):
    before = trained.describe()
    with pytest.raises(kind) as caught:
        call(trained)
    assert caught.value.key == key
    assert trained.describe() == before


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_table_is_not_taken_for_a_list(trained, make):
    table = make({"user": [1, 2]})
    for call in (
        trained.forget_users,
        trained.remove_items,
        trained.recommend_batch,
        trained.add_events,
        trained.put_users,
        trained.import_begin().append,
        lambda ids: trained.recommend(exclude=ids),
    ):
        with pytest.raises(recsys.InvalidTypeError, match="is a table"):
            call(table)
    assert trained.forget_users(table["user"])["users"] == 2


def test_errors_are_built_in_ones_too_and_can_be_pickled(tmp_path, trained):
    (tmp_path / "notes").write_text("This is no database. " * 20)
    trained.configure(memory_limit=1)
    for call, kind, status in [
        (lambda: recsys.open(tmp_path / "missing", create=False), LookupError, recsys.Status.NOT_FOUND),
        (lambda: recsys.open(tmp_path / "notes"), OSError, recsys.Status.FOREIGN_FILE),
        (lambda: trained.train("ease"), MemoryError, recsys.Status.OUT_OF_MEMORY),
        (lambda: trained.add_events([GOOD, {}]), ValueError, recsys.Status.INVALID_DATA),
    ]:
        with pytest.raises(kind) as caught:
            call()
        sent = pickle.loads(pickle.dumps(caught.value))
        assert sent.status is status
        assert (type(sent), str(sent), vars(sent)) == (caught.type, str(caught.value), vars(caught.value))


def test_an_iterator_s_own_exception_passes_through(engine):
    def events():
        yield GOOD
        raise ValueError("mine")

    with pytest.raises(ValueError, match=r"^mine$") as caught:
        engine.add_events(events())
    assert caught.type is ValueError
    assert engine.describe()["events"] == 0


@pytest.mark.parametrize("duplicate", [pickle.dumps, copy.copy, copy.deepcopy])
def test_an_engine_cannot_be_pickled(engine, duplicate):
    with pytest.raises(TypeError, match="pass its path"):
        duplicate(engine)


def test_an_import_ends_once(engine):
    with pytest.raises(KeyError), engine.import_begin() as load:
        load.append([GOOD])
        raise KeyError
    load.abort()
    for call in load.commit, lambda: load.append([GOOD]):
        with pytest.raises(ValueError, match="the import has ended"):
            call()
    engine.import_begin().append([GOOD])
    assert engine.describe()["events"] == 0


def test_a_generator_that_ends_its_own_import(engine):
    load = engine.import_begin()
    with pytest.raises(ValueError, match="the import has ended"):
        load.append(load.abort() or GOOD for _ in range(2))


def test_cursors_and_imports_outlive_their_engine(tmp_path):
    with recsys.open(tmp_path / "db") as engine:
        engine.add_events([GOOD])
        events, load = engine.scan(), engine.import_begin()
    load.append([GOOD])
    assert load.commit()["added"] == 1
    assert len(list(events)) == 1
    assert recsys.open(tmp_path / "db").describe()["events"] == 2


def test_a_kept_exception_does_not_keep_the_file_open(tmp_path):
    with pytest.raises(TypeError) as caught, recsys.open(tmp_path / "db") as engine:
        engine.add_events([GOOD])
        assert (tmp_path / "db-wal").exists()
        engine.recommend(1.5)
    assert caught.traceback
    assert not (tmp_path / "db-wal").exists()
