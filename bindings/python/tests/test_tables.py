"""Tables of each library, with the column types that it gives, against add_events."""

from datetime import UTC, datetime
from types import SimpleNamespace

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import recsys

ROWS = [
    {
        "user": 2**40 + row % 3,
        "item": f"an item whose id is long, ü{row}" if row % 2 else f"i{row}",
        "type": ["view", "purchase", "rate"][row % 3],
        "rating": 3.5 if row % 3 == 2 else None,
        "value": row if row % 3 == 1 else None,
        "time": datetime(2024, 3, 1, 12, row, 0, 250_000, UTC),
    }
    for row in range(9)
]
ARROW = pa.Table.from_pylist(ROWS)
ITEMS = [
    {"id": 1, "title": "Tent", "price": 99.5, "in_stock": True, "tags": ["camp", "sleep"]},
    {"id": 2, "title": "Stove", "price": None, "in_stock": False, "tags": ["camp"]},
]


def from_parquet(read):
    def table(folder):
        pyarrow.parquet.write_table(ARROW, folder / "events.parquet", row_group_size=4)
        return read(str(folder / "events.parquet"))

    return table


TABLES = {
    "pandas": lambda _: pd.DataFrame(ROWS),
    "pandas, nullable": lambda _: pd.DataFrame(ROWS).convert_dtypes(),
    "pandas, categories and objects": lambda _: pd.DataFrame(ROWS).astype(
        {"user": "category", "type": "category", "item": object, "rating": "float32", "time": "datetime64[ns, Japan]"}
    ),
    "pandas, filtered": lambda _: pd.DataFrame(ROWS, index=[9, 7, 8, 1, 2, 30, 4, 5, 6]),
    "pandas, indexed": lambda _: pd.DataFrame(ROWS).set_index(["user", "time"]),
    "polars": lambda _: pl.DataFrame(ROWS),
    "polars, categories": lambda _: pl.DataFrame(ROWS).cast(
        {"user": pl.UInt64, "item": pl.Categorical, "type": pl.Enum(["rate", "view", "purchase"]), "value": pl.UInt8}
    ),
    "polars, sliced": lambda _: pl.DataFrame(ROWS * 3).slice(9, 9),
    "pyarrow": lambda _: ARROW,
    "pyarrow, in pieces": lambda _: pa.concat_tables([ARROW[:2], ARROW[2:2], ARROW[2:]]),
    "pyarrow, a generator": lambda _: pa.RecordBatchReader.from_batches(ARROW.schema, iter(ARROW.to_batches(2))),
    "duckdb": lambda _: duckdb.from_arrow(ARROW),
    "duckdb, decimals and enums": lambda _: duckdb.from_arrow(ARROW).select(
        "user::hugeint as user, item, type::enum('view', 'purchase', 'rate') as type, rating::decimal(2, 1) as rating,"
        "value::smallint as value, time"
    ),
    "parquet by pyarrow": from_parquet(pyarrow.parquet.read_table),
    "parquet by polars": from_parquet(pl.read_parquet),
    "parquet by duckdb": from_parquet(duckdb.read_parquet),
}


@pytest.mark.parametrize("name", TABLES)
def test_events(engine, tmp_path, name):
    oracle = recsys.open()
    oracle.add_events(ROWS)
    assert engine.import_arrow(TABLES[name](tmp_path))["added"] == len(ROWS)
    assert list(engine.scan()) == list(oracle.scan())


@pytest.mark.parametrize(
    "make", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist, lambda rows: duckdb.from_arrow(pl.DataFrame(rows))]
)
def test_items(engine, make):
    oracle = recsys.open()
    oracle.put_items((row["id"], {key: row[key] for key in row.keys() - {"id"}}) for row in ITEMS)
    engine.import_arrow(make(ITEMS), what="items")
    assert list(engine.scan("items")) == list(oracle.scan("items"))


def test_options_reach_the_library(engine):
    table = pl.DataFrame({"who": [1], "what": ["tent"]})
    for _ in range(2):
        engine.import_arrow(table, columns={"user": "who", "item": "what"}, type="like", key="once")
    assert list(engine.scan()) == [{"user": "1", "item": "tent", "type": "like"}]


def strings(offsets, data):
    """Built around PyArrow's checks."""
    return pa.Array.from_buffers(pa.string(), 2, [None, pa.array(offsets, pa.int32()).buffers()[1], pa.py_buffer(data)])


def broken_reader():
    yield from ARROW.to_batches()
    raise OSError("the network is down")


def consumed():
    stream = ARROW.__arrow_c_stream__()
    table = SimpleNamespace(__arrow_c_stream__=lambda requested_schema=None: stream)
    pa.table(table)
    return table


@pytest.mark.parametrize(
    ("make", "kind", "words"),
    [
        (lambda: pa.table({"user": ["a", "b\0c"], "item": [1, 2]}), ValueError, "NUL"),
        (lambda: pa.table({"user": strings([0, 1, 2], b"a\xff"), "item": [1, 2]}), ValueError, "UTF-8"),
        (lambda: pa.table({"user": strings([0, 9, 2], b"ab"), "item": [1, 2]}), ValueError, "user"),
        (lambda: pa.table({"user": [[1], [2]], "item": [1, 2]}), ValueError, "user"),
        (lambda: pa.table({"user": [1, 2], "item": [1, None]}), ValueError, "item"),
        (lambda: pa.chunked_array([[1, 2]]), ValueError, "."),
        (lambda: pa.RecordBatchReader.from_batches(ARROW.schema, broken_reader()), recsys.Error, "network is down"),
        (consumed, ValueError, "released"),
        (lambda: SimpleNamespace(__arrow_c_stream__=lambda: None), TypeError, "no Arrow stream"),
        (lambda: SimpleNamespace(__arrow_c_stream__=ARROW.schema.__arrow_c_schema__), TypeError, "no Arrow stream"),
    ],
)
def test_a_malformed_table_adds_nothing(engine, make, kind, words):
    table = make()
    with pytest.raises(kind, match=words):
        engine.import_arrow(table)
    assert engine.describe()["events"] == 0
