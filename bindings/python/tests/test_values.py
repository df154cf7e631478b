"""What Python's values become, and what comes back."""

import json
import pickle
import re
import subprocess
from dataclasses import asdict
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import recsys

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)


def test_the_extension_calls_the_whole_abi():
    header = (Path(__file__).parents[3] / "include/recsys_c.h").read_text()
    called = subprocess.check_output(["nm", "--dynamic", "--just-symbols", recsys._native.__file__], text=True)
    assert set(re.findall(r"RECSYS_CALL\s+(recsys_\w+)\(", header)) <= set(called.split())
    for status in recsys.Status:
        assert re.search(rf"#define RECSYS_{status.name} {status.value}\b", header)
    for step in recsys.AlsStep:
        assert f"#define RECSYS_ALS_{step.name} {step.value}U" in header


@pytest.mark.parametrize(
    ("field", "given", "stored"),
    [
        ("user", 0, "0"),
        ("user", -(2**70), "-1180591620717411303424"),
        ("user", np.uint64(2**64 - 1), "18446744073709551615"),
        ("user", np.str_("çağla"), "çağla"),
        ("item", np.int8(7), "7"),
        ("session", UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        ("time", 0, 0),
        ("time", -1, -1),
        ("time", np.int64(5), 5),
        ("time", NOON, 1709294400),
        ("time", NOON.astimezone(timezone(timedelta(hours=9))), 1709294400),
        ("time", datetime.fromtimestamp(1709294400), 1709294400),
        ("time", date(2024, 3, 1), 1709251200),
        ("time", pd.Timestamp("2024-03-01 12:00:00.25"), 1709294400.25),
        ("time", np.datetime64("2024-03-01T12:00", "ns"), 1709294400),
        ("time", np.datetime64("2024-03"), 1709251200),
        ("value", 0, 0),
        ("value", Decimal("2.5"), 2.5),
        ("value", timedelta(minutes=2), 120),
        ("value", np.timedelta64(1500_000_000, "ns"), 1.5),
        ("rating", np.float32(4.1), 4.1),
        ("context", '{"device": "phone"}', {"device": "phone"}),
        ("context", MappingProxyType({"width": np.int32(390)}), {"width": 390}),
    ],
)
def test_a_field_of_an_event(engine, field, given, stored):
    engine.add_events([{"user": "ada", "item": "tent", field: given}])
    assert next(engine.scan())[field] == stored


def test_none_is_not_given(engine):
    engine.add_events([MappingProxyType({"user": "ada", "item": "tent", "rating": None, "untimed": True})])
    assert list(engine.scan()) == [{"user": "ada", "item": "tent", "type": "view"}]


def test_attributes_in_each_form(engine):
    engine.put_items({1: {"new": np.True_, "price": Decimal(3), "tags": np.array(["a", "b"]), "since": NOON}})
    engine.put_items([(2, {"tags": {"z", "y"}})])
    expected = [
        {"id": "1", "attributes": {"new": True, "price": 3, "tags": ["a", "b"], "since": "2024-03-01T12:00:00"}},
        {"id": "2", "attributes": {"tags": ["y", "z"]}},
    ]
    assert list(engine.scan("items")) == expected
    engine.put_users(engine.scan("items", id=2))
    assert list(engine.scan("users")) == expected[1:]
    assert [found.item for found in engine.recommend(rules={"filter": {"since": {"$gte": NOON.date()}}})] == ["1"]


@pytest.mark.parametrize(
    "moment",
    [
        NOON.date(),
        NOON.astimezone(timezone(timedelta(hours=9))),
        datetime(2024, 3, 1, 12, 0, 0, 250_000),
        pd.Timestamp("2024-03-01 12:00", tz="Japan"),
        np.datetime64("2024-03-01T12:00", "ns"),
        np.datetime64("2024-03-01"),
    ],
)
def test_a_date_is_the_same_attribute_as_from_a_table(engine, moment):
    column = np.array([moment]) if isinstance(moment, np.datetime64) else [moment]
    engine.import_arrow(pa.table({"id": [1], "since": column}), what="items")
    engine.put_items({2: {"since": moment}, 3: {}})
    assert {found.item for found in engine.recommend(rules={"filter": {"since": moment}})} == {"1", "2"}


@pytest.mark.parametrize(
    "column", [np.array([19.99, 4.1], np.float32), np.array(["2024-03-01T12:00", "2025-01-01"], "datetime64[ns]")]
)
def test_a_filter_finds_the_values_of_the_column_that_was_imported(engine, column):
    engine.import_arrow(pa.table({"id": [1, 2], "x": column}), what="items")
    for condition in (
        column[0],
        {"$lte": column[0], "$gte": column[0]},
        {"$in": column[:1]},
        {"$in": pd.Series(column[:1])},
    ):
        assert [found.item for found in engine.recommend(rules={"filter": {"x": condition}})] == ["1"]


def test_a_generator_may_reuse_its_dict(engine):
    def events():
        event = {"user": "ada"}
        for item in range(3000):
            event["item"] = f"item {item}"
            yield event

    engine.add_events(events())
    assert [event["item"] for event in engine.scan()] == [f"item {item}" for item in range(3000)]


def test_lists_of_ids_are_any_iterable(trained):
    expected = trained.recommend("1", candidates=["2", "3", "5"])
    assert len(expected) == 3
    for candidates in np.array([2, 3, 5]), pd.Series([2, 3, 5]), pl.Series([2, 3, 5]), {2, 3, 5}, iter((2, 3, 5)):
        assert trained.recommend(np.int64(1), candidates=candidates, count=np.int16(3)) == expected
    assert trained.recommend(1, candidates=[]) == trained.recommend(1, count=0, rules={"diversity": 0.5}) == []


def test_an_answer_is_plain_data(trained):
    answer = trained.recommend(1, exclude=["nothing"], rules={"explain": True})
    trained.close()
    copy = pickle.loads(pickle.dumps(answer))
    assert copy == answer
    assert (copy.slot, copy.model_version, copy.unknown_ids) == ("default", 1, 1)
    assert answer[0].source == "als"
    assert answer[0].explanation["because"]
    assert list(pd.DataFrame(answer).columns) == ["item", "score", "source", "explanation"]


def test_a_batch_is_a_sequence_of_single_answers(trained):
    batch = trained.recommend_batch([1, "2", {"user": 3, "count": 1}, MappingProxyType({"history": [4]})], count=3)
    expected = [
        trained.recommend(1, count=3),
        trained.recommend(2, count=3),
        trained.recommend(3, count=1),
        trained.recommend(history=[4], count=3),
    ]
    trained.close()
    assert list(batch) == expected
    assert (len(batch), batch[-1], batch[1::2]) == (4, expected[-1], expected[1::2])
    with pytest.raises(IndexError):
        batch[4]


def test_a_batch_as_a_table(trained):
    batch = trained.recommend_batch([1, {"candidates": []}, {"user": 2, "rules": {"explain": True}}, 3])
    expected = [
        {"request": request, "rank": rank, **asdict(item)}
        for request, answer in enumerate(batch)
        for rank, item in enumerate(answer, 1)
    ]
    flat = batch.table()
    arrow = pa.table(flat)
    arrow.validate(full=True)
    for rows in (
        arrow.to_pylist(),
        pl.DataFrame(flat).to_dicts(),
        pa.table(pd.DataFrame.from_arrow(flat)).to_pylist(),
        pa.table(duckdb.sql("select * from flat")).to_pylist(),
    ):
        assert [row | {"explanation": json.loads(row["explanation"] or "null")} for row in rows] == expected
    assert len(expected) == 30
    assert pa.table(trained.recommend_batch([]).table()) == arrow.schema.empty_table()


def test_evaluation_from_a_datetime(trained, ratings):
    moment = datetime.fromtimestamp(1e9 + 800_000, UTC)
    by_date = trained.evaluate(from_=moment, models=["item-knn"])
    by_number = trained.evaluate(from_=moment.timestamp(), models=["item-knn"])
    assert by_date["counts"] == by_number["counts"] != trained.evaluate(models=["item-knn"])["counts"]


def test_a_path_need_not_be_utf8(tmp_path):
    path = tmp_path / "caf\udce9.db"
    recsys.open(path).close()
    assert path.exists()
