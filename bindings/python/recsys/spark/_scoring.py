"""Answers for every user, from an engine for each partition."""

import operator
import os
import pathlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from .. import Engine, InvalidValueError, Query, Status
from .._types import Path, Time
from ._events import Events, Loader, id_column
from ._popularity import Popularity

_SCHEMA = pa.schema(
    {
        "user": pa.string(),
        "rank": pa.int32(),
        "item": pa.string(),
        "score": pa.float64(),
        "source": pa.string(),
        "explanation": pa.string(),
    }
)
_ROWS_AT_ONCE = 100_000


def recommend(
    model: bytes | Path,
    events: DataFrame,
    *,
    users: DataFrame | None = None,
    count: int = 10,
    rules: Mapping[str, Any] | None = None,
    time: Time | None = None,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    type: str | None = None,
    partitions: int | None = None,
) -> DataFrame:
    """The best `count` items for each user of `events`, or for each of `users`, a DataFrame of one column.

    `model` is an export, or its path on the driver. The result has the columns user, rank (from 1), item, score and
    source, and explanation if the rules ask for it. It is what one engine answers that imported the model and then
    the events in order of time. The source "neighbours" reads other users' events, so it is left out of the rules.
    `columns` and `type` are those of `Engine.import_arrow`.
    """
    export = pathlib.Path(model).read_bytes() if isinstance(model, str | os.PathLike) else bytes(model)
    with Engine(threads=1) as engine:
        engine.import_model_bytes(export)
        all_rules = _rules_for(engine, rules or {})
        query: Query = {"count": count, "rules": all_rules, "time": time, "seed": seed}
        engine.recommend(**query)  # It refuses a wrong query before any job runs.
        checked = Events(events, engine, columns, type, partitions)
        shipped_events = engine.describe()["counted_events"]
        checked.loader.load(engine)  # The model's trend ages with the events.
        shipped = Popularity.of(engine, shipped_events)

    if users is not None:
        askers, user_type = _askers(users), users.schema[0].dataType
    elif checked.user_type is not None:
        askers, user_type = None, checked.user_type
    else:
        raise InvalidValueError("no column holds the user, so there is no one to answer", Status.INVALID_DATA, "user")

    total = shipped + checked.summarize(Popularity.of).treeReduce(operator.add)
    known = set(shipped.items)
    new_items = [item for item in checked.items_as_met() if item not in known] if len(total.table) > len(known) else []
    scorer = events.sparkSession.sparkContext.broadcast(
        _Scorer(export, checked.loader, total.rows(), total.events, new_items, query, users is None)
    )
    answers = checked.by_visitor(askers).mapInArrow(lambda rows: scorer.value.answer(rows), from_arrow_schema(_SCHEMA))
    answers = answers.withColumn("user", F.col("user").cast(user_type))
    return answers if all_rules.get("explain") else answers.drop("explanation")


@dataclass(frozen=True)
class _Scorer:
    export: bytes
    loader: Loader
    popularity: dict[str, str]
    events: int
    new_items: list[str]
    """Those that the model lacks, as one engine would meet them: ties go to the item that was known first."""
    query: Query
    answers_all: bool

    def answer(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        users: list[str] = []

        def events() -> Iterator[pa.RecordBatch]:
            for batch in batches:
                is_asker = pc.is_null(batch["arrival"])
                users.extend(batch["user"].filter(is_asker).to_pylist())
                yield batch.filter(pc.invert(is_asker))

        with Engine(threads=1) as engine:
            engine.import_model_bytes(self.export)
            engine.put_popularity({item: self.popularity[item] for item in self.new_items}, 0)
            self.loader.load(engine, events())
            engine.put_popularity(self.popularity, self.events)
            if self.answers_all:
                users = [row["id"] for row in engine.scan("users")]
            step = max(1, _ROWS_AT_ONCE // operator.index(self.query["count"] or 1))
            for start in range(0, len(users), step):
                some = users[start : start + step]
                table = pa.table(engine.recommend_batch(some, **self.query).table())
                table = table.append_column("user", pa.array(some).take(table["request"]))
                yield from table.select(_SCHEMA.names).cast(_SCHEMA).to_batches()


def _rules_for(engine: Engine, given: Mapping[str, Any]) -> dict[str, Any]:
    """The model's default rules and the given ones, less the source that a partition cannot answer for."""
    engine.check_rules(given)
    if "neighbours" in (given.get("sources") or ()):
        message = 'the source "neighbours" reads other users\' events, which lie in other partitions'
        raise InvalidValueError(message, Status.INVALID_ARGUMENT, "sources")
    rules = {**engine.describe()["settings"]["default_rules"], **given}
    sources = rules.get("sources") or ["model", "content", "trending"]
    return rules | {"sources": [source for source in sources if source != "neighbours"]}


def _askers(users: DataFrame) -> DataFrame:
    if len(users.columns) != 1:
        message = f"users must have one column, and has {len(users.columns)}"
        raise InvalidValueError(message, Status.INVALID_ARGUMENT, "users")
    askers = users.select(id_column(users, users.columns[0]).alias("user"))
    if not askers.where(F.isnull("user")).isEmpty():
        raise InvalidValueError("users holds a null or an empty id", Status.INVALID_DATA, "users")
    return askers.distinct()
