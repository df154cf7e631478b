"""A DataFrame of events, cut into partitions that each hold whole visitors and fit one engine."""

import itertools
import math
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa
from pyspark import RDD
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T

from .. import Engine, Event, InvalidTypeError, InvalidValueError, Status

Summary = TypeVar("Summary")

_ORDER = ("time", "arrival")
_PER_SECOND = {"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}


@dataclass(frozen=True)
class Loader:
    """What every partition's engine must be told, since its own events would suggest something else."""

    settings: dict[str, Any]
    span: tuple[float, ...]
    """The earliest time and the newest, or neither."""
    type: str | None

    def load(self, engine: Engine, batches: Iterable[pa.RecordBatch] = ()) -> int:
        """Streams a partition into `engine`, and returns the number of its events. The untimed ones lead.

        Two events without items set the engine's clock as the other partitions would: untimed events count as of the
        earliest time, and those from the future as of the newest.
        """
        engine.configure(**self.settings)
        ticks: list[Event] = [{"session": "recsys.spark", "type": "search", "text": "-", "time": t} for t in self.span]
        options: dict[str, Any] = {"exact_ids": True} | ({"type": self.type} if self.type else {})
        parts = (part for batch in batches for part in _cut(batch, batch["time"].null_count) if len(part) > 0)
        added = 0
        engine.add_events(ticks[:1])
        for is_timed, run in itertools.groupby(parts, lambda part: part["time"].null_count == 0):
            if is_timed:
                engine.add_events(ticks[1:])
                ticks = []
            added += engine.import_arrow(_stream(run), **options)["added"]
        engine.add_events(ticks[1:])
        return added


class Events:
    """Checked events, whose columns have the names of their fields, and "arrival" for their place in the DataFrame.

    `engine` has the settings that give them their meaning.
    """

    def __init__(
        self,
        frame: DataFrame,
        engine: Engine,
        columns: Mapping[str, str] | None,
        type: str | None,
        partitions: int | None,
    ) -> None:
        if partitions is not None and partitions < 1:
            raise InvalidValueError("partitions must be at least 1", Status.INVALID_ARGUMENT, "partitions")
        found = _find_columns(frame, columns, type)
        self.user_type = frame.schema[found["user"]].dataType if "user" in found else None
        self.frame = _select(frame, found)
        survey = _survey(self.frame, type)
        settings = _settings_for(engine, survey["ratings"])
        self.frame, span = _with_timestamps(self.frame, survey["times"])
        if "user" in found and survey["anonymous"][0].as_py() > 0:
            self.frame = _with_owners(self.frame)
        self.loader = Loader(settings, span, type)
        self.partitions = partitions or _partitions_for(survey["events"][0].as_py())

    def by_visitor(self, askers: DataFrame | None = None) -> DataFrame:
        """Whole visitors in each partition, in a repeatable order. `askers` join them, as rows with no "arrival"."""
        rows = self.frame if askers is None else self.frame.unionByName(askers, allowMissingColumns=True)
        visitor = F.coalesce("user", "session")
        return rows.repartition(self.partitions, visitor).sortWithinPartitions(F.isnotnull("time"), visitor, *_ORDER)

    def summarize(self, read: Callable[[Engine, int], Summary]) -> "RDD[Summary]":
        """What `read` makes of each partition that has events, given an engine that holds them, and their number."""
        loader = self.loader

        def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            with Engine(threads=1) as engine:
                if count := loader.load(engine, batches):
                    yield pa.record_batch({"summary": [pickle.dumps(read(engine, count))]})

        return self.by_visitor().mapInArrow(run, "summary binary").rdd.map(lambda row: pickle.loads(row[0]))

    def items_as_met(self) -> list[str]:
        """The items, in the order of their first events."""
        first = F.min(F.struct(*_ORDER)).alias("first")
        items = self.frame.where(F.isnotnull("item")).groupBy("item").agg(first).orderBy("first").select("item")
        return list(items.toArrow()["item"].to_pylist())


def id_column(frame: DataFrame, name: str) -> Column:
    """Ids as strings. An empty one is null, as it is to `import_arrow`."""
    kind = frame.schema[name].dataType
    is_whole = isinstance(kind, T.IntegralType) or (isinstance(kind, T.DecimalType) and kind.scale == 0)
    if not is_whole and not isinstance(kind, T.StringType | T.NullType):
        raise _wrong_type(name, kind, "strings or integers")
    return F.nullif(_column(name).cast("string"), F.lit(""))


def _cut(batch: pa.RecordBatch, place: int) -> tuple[pa.RecordBatch, pa.RecordBatch]:
    return batch[:place], batch[place:]


def _stream(batches: Iterator[pa.RecordBatch]) -> pa.RecordBatchReader:
    first = next(batches)
    return pa.RecordBatchReader.from_batches(first.schema, itertools.chain([first], batches))


def _column(name: str) -> Column:
    """Takes the name as it is, where Spark would read a dot as a path."""
    return F.col("`" + name.replace("`", "``") + "`")


def _wrong_type(name: str, kind: T.DataType, wanted: str) -> InvalidTypeError:
    return InvalidTypeError(
        f'column "{name}" holds {kind.simpleString()}; cast it to {wanted}', Status.INVALID_DATA, name
    )


def _find_columns(frame: DataFrame, columns: Mapping[str, str] | None, type: str | None) -> dict[str, str]:
    """The column of each field, as the library finds them in a table without rows."""
    empty = pa.table([pa.array([], pa.string())] * len(frame.columns), names=frame.columns)
    options: dict[str, Any] = {"type": type} if type else {}
    with Engine(threads=1) as engine:
        return dict(engine.import_arrow(empty, columns=columns or {}, **options)["columns"])


def _select(frame: DataFrame, found: Mapping[str, str]) -> DataFrame:
    """The fields that this module reads are always there, if only as nulls."""
    fields = {field: F.lit(None).cast("string") for field in ("user", "session", "item", "type")}
    fields |= {"rating": F.lit(None).cast("double"), "time": F.lit(None).cast("timestamp")}
    for field, name in found.items():
        kind, column = frame.schema[name].dataType, _column(name)
        if field in ("user", "session", "item"):
            column = id_column(frame, name)
        elif field == "time" and isinstance(kind, T.StringType):
            raise _wrong_type(name, kind, "timestamps")
        elif isinstance(kind, T.FloatType | T.DoubleType):
            column = F.when(~F.isnan(column), column)
        fields[field] = column
    return frame.select(*(column.alias(field) for field, column in fields.items())).withColumn(
        "arrival", F.monotonically_increasing_id()
    )


def _survey(frame: DataFrame, type: str | None) -> pa.Table:
    """One row of counts and ranges. It refuses missing ids here, rather than from deep within a job."""
    is_search = F.coalesce(F.col("type").cast("string"), F.lit(type or "")) == "search"
    survey = frame.agg(
        F.count("*").alias("events"),
        F.count_if(F.isnull("user")).alias("anonymous"),
        F.count_if(F.isnull("user") & F.isnull("session")).alias("user"),
        F.count_if(F.isnull("item") & ~is_search).alias("item"),
        F.array(F.min("rating"), F.max("rating")).alias("ratings"),
        F.array(F.min("time"), F.max("time")).alias("times"),
    ).toArrow()
    events = survey["events"][0].as_py()
    if events == 0:
        raise InvalidValueError("the DataFrame has no events", Status.UNSUITABLE_DATA, "events")
    for field, lack in ("user", "neither a user nor a session"), ("item", "no item, and are no searches"):
        if count := survey[field][0].as_py():
            raise InvalidValueError(f"{count} of the {events} events have {lack}", Status.INVALID_DATA, field)
    return survey


def _import_samples(engine: Engine, field: str, values: pa.Array) -> dict[str, Any]:
    ids = ["sample"] * len(values)
    return engine.import_arrow(pa.table({"user": ids, "item": ids, field: values}))


def _settings_for(engine: Engine, ratings: pa.ChunkedArray) -> dict[str, Any]:
    """Those of `engine`, with the scale that it would settle on if it imported all the ratings."""
    described = engine.describe()
    settings: dict[str, Any] = described["settings"]
    scale = settings.pop("rating_scale")
    with Engine(threads=1) as trial:
        if not described["rating_scale_is_open"]:
            trial.configure(rating_scale=scale)
        _import_samples(trial, "rating", ratings[0].values)
        described = trial.describe()
    if not described["rating_scale_is_open"]:
        settings["rating_scale"] = described["settings"]["rating_scale"]
    return settings


def _read_times(times: pa.ChunkedArray) -> tuple[str | None, list[float], float | None]:
    """What the library makes of a list of times: their unit if they are numbers, their seconds, and the newest."""
    with Engine(threads=1) as trial:
        unit = _import_samples(trial, "time", times[0].values).get("time_unit")
        return unit, [event["time"] for event in trial.scan() if "time" in event], trial.describe()["newest_time"]


def _with_timestamps(frame: DataFrame, times: pa.ChunkedArray) -> tuple[DataFrame, tuple[float, ...]]:
    """Leaves no partition to guess the unit of its times, and finds the span of those that are not in the future."""
    unit, seconds, newest = _read_times(times)
    if unit is not None:
        frame = frame.withColumn("time", F.timestamp_seconds(F.col("time") / _PER_SECOND[unit]))
    if newest is None:
        return frame, ()
    if newest < seconds[-1]:
        past = frame.where(F.col("time") <= F.current_timestamp())
        newest = _read_times(past.agg(F.array(F.max("time"))).toArrow()[0])[2] or newest
    return frame, (seconds[0], newest)


def _with_owners(frame: DataFrame) -> DataFrame:
    """Gives anonymous events to their session's latest user, or else to its first, since they must travel together."""
    session = Window.partitionBy("session").orderBy(*_ORDER)
    latest = F.last("user", ignorenulls=True).over(session.rowsBetween(Window.unboundedPreceding, 0))
    first = F.first("user", ignorenulls=True).over(
        session.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    )
    # Events without a session stay out of the window, where they would all meet in one task.
    owned = frame.where(F.isnotnull("session")).withColumn("user", F.coalesce(latest, first))
    return owned.unionByName(frame.where(F.isnull("session")))


def _partitions_for(events: int) -> int:
    """It does not depend on the cluster, so neither does a model. Each pair of partitions exchanges vectors."""
    return max(math.ceil(events / 16e6), min(math.ceil(events / 250e3), 64))
