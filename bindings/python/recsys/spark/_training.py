"""als on Spark. No process holds all the events or all the visitors' vectors, and the driver only the items'."""

import math
import operator
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame

from .. import AlsStep, Engine, InvalidValueError, Report, Status, als_plan
from .._types import Changes
from ._blocks import Block, Floats, Indexes, Likes, Share, Vectors, cut_share, first_vectors, join_items, solve
from ._events import Events
from ._popularity import Popularity

Value = TypeVar("Value")


def train_als(
    events: DataFrame,
    *,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    settings: Changes | None = None,
    items: DataFrame | None = None,
    columns: Mapping[str, str] | None = None,
    type: str | None = None,
    partitions: int | None = None,
) -> bytes:
    """Trains als, and returns the bytes of a model file, as `Engine.export_model_bytes` does.

    `options` and `seed` are those of `Engine.train`, `settings` those of `Engine.configure`, and `columns` and `type`
    those of `Engine.import_arrow`. `items` is a table of attributes, which go into the file for rules to filter on.
    The same events, options, seed and partitions give the same vectors.
    """
    start = time.monotonic()
    options = options or {}
    als_plan(options=options, seed=seed, visitors=1, items=1, likes=1, confidence=1)  # Refuses them before any job.
    with Engine(threads=1) as engine, ExitStack() as cached:
        engine.configure(**settings or {})
        if items is not None:
            engine.import_arrow(items.toArrow(), what="items", exact_ids=True)
        checked = Events(events, engine, columns, type, partitions)
        engine.configure(**checked.loader.settings)

        read = _cache(checked.summarize(lambda part, count: (Share.of(part), Popularity.of(part, count))), cached)
        totals = read.map(lambda both: _Totals.of(*both)).treeReduce(operator.add)
        if totals.likes == 0:
            message = 'no item is liked. Every event is merely shown, rejected, or rated low on "rating_scale"'
            raise InvalidValueError(f"als has nothing to learn from: {message}", Status.UNSUITABLE_DATA)
        plan = als_plan(
            options=options,
            seed=seed,
            visitors=totals.visitors,
            items=len(totals.items),
            likes=totals.likes,
            confidence=math.fsum(totals.confidences),
        )

        ids, bounds = _deal(totals.items, checked.partitions)
        by_visitor, by_item = _blocks(read.keys(), ids, bounds, cached)
        visitors, liked = _Side(plan, AlsStep.VISITORS, by_visitor), _Side(plan, AlsStep.ITEMS, by_item)
        for side in visitors, liked:
            cached.callback(side.release)
        read.unpersist()
        for _ in range(plan["options"]["epochs"]):
            visitors.improve(liked)
            liked.improve(visitors)

        engine.put_popularity(sorted(totals.popularity.rows().items()), totals.popularity.events)
        engine.als_store(plan, ids.to_pylist(), liked.collect(), seconds=time.monotonic() - start)
        return engine.export_model_bytes()


@dataclass(frozen=True)
class _Totals:
    visitors: int
    likes: int
    confidences: list[float]
    """A sum for each partition. Adding them last, and exactly, leaves no trace of the order of tasks."""
    items: pa.Array
    popularity: Popularity

    @classmethod
    def of(cls, share: Share, popularity: Popularity) -> "_Totals":
        confidences = share.likes.confidences
        return cls(share.visitors, len(confidences), [float(confidences.sum(dtype=float))], share.items, popularity)

    def __add__(self, other: "_Totals") -> "_Totals":
        return _Totals(
            self.visitors + other.visitors,
            self.likes + other.likes,
            self.confidences + other.confidences,
            pc.unique(pa.concat_arrays([self.items, other.items])),
            self.popularity + other.popularity,
        )


class _Side:
    """The visitors or the items. Partition b of each RDD holds what belongs to block b, under the key b."""

    def __init__(self, plan: Report, step: AlsStep, blocks: "RDD[tuple[int, Block]]") -> None:
        self._plan, self._step, self._blocks = plan, step, blocks
        drawn = step == AlsStep.ITEMS
        self._settle(_each(blocks, lambda number, found: first_vectors(plan, number, found[0], drawn=drawn)))

    def improve(self, fixed: "_Side") -> None:
        plan, step, gram, last = self._plan, self._step, fixed._gram, self._vectors
        sent = _exchange(fixed._vectors, Vectors.messages, last.getNumPartitions())

        def run(_: int, found: list[Any]) -> Vectors:
            block, vectors, *messages = found
            return solve(plan, step, block, vectors, dict(messages), gram)

        # RDDs with one partitioner unite partition by partition, in this order, and without a shuffle.
        self._settle(_each(self._blocks.union(last).union(sent), run))
        last.unpersist()

    def collect(self) -> Floats:
        values = self._vectors.mapValues(lambda vectors: vectors.values)
        return np.concatenate([block for _, block in values.toLocalIterator()])

    def release(self) -> None:
        self._vectors.unpersist()

    def _settle(self, vectors: "RDD[tuple[int, Vectors]]") -> None:
        """Computes the vectors and cuts their lineage, which would otherwise grow with every epoch."""
        self._vectors = vectors.persist(StorageLevel.MEMORY_AND_DISK)
        if vectors.context.getCheckpointDir() is None:
            vectors.localCheckpoint()
        else:
            vectors.checkpoint()
        grams = vectors.map(lambda pair: pair[1].gram).collect()
        self._gram: Floats = np.asarray(np.sum(grams, axis=0, dtype=np.float64), np.float32)


def _cache(rdd: "RDD[Value]", cached: ExitStack) -> "RDD[Value]":
    cached.callback(rdd.unpersist)
    return rdd.persist(StorageLevel.MEMORY_AND_DISK)


def _deal(items: pa.Array, blocks: int) -> tuple[pa.Array, Indexes]:
    """Deals the ids out like cards, since popular ones often lie together. Returns them, and the blocks' bounds."""
    hands = np.arange(len(items)) % blocks
    order = np.argsort(hands, kind="stable")
    return items.sort().take(order), np.searchsorted(hands[order], np.arange(blocks + 1))


def _blocks(
    shares: "RDD[Share]", ids: pa.Array, bounds: Indexes, cached: ExitStack
) -> tuple["RDD[tuple[int, Block]]", "RDD[tuple[int, Block]]"]:
    """The likes by visitor and by item."""
    items = shares.context.broadcast(ids)
    cached.callback(items.unpersist)

    def cut(number: int, found: Iterable[Share]) -> Iterator[tuple[int, tuple[Block, dict[int, Likes]]]]:
        return ((number, cut_share(share, items.value, bounds)) for share in found if share.visitors > 0)

    def join(number: int, turned: list[tuple[int, Likes]]) -> Block:
        return join_items(bounds[number + 1] - bounds[number], dict(turned))

    count = len(bounds) - 1
    both = shares.mapPartitionsWithIndex(cut)
    by_visitor = _each(both.mapValues(lambda pair: pair[0]).partitionBy(count, int), lambda _, found: found[0])
    by_item = _each(_exchange(both, lambda pair: pair[1].items(), count), join)
    return _cache(by_visitor, cached), _cache(by_item, cached)


def _exchange(
    blocks: "RDD[tuple[int, Any]]", letters: Callable[[Any], Iterable[tuple[int, Any]]], count: int
) -> "RDD[tuple[int, Any]]":
    """Each block's `letters` are (receiver, content), and arrive as (sender, content)."""
    posted = blocks.flatMap(lambda pair: ((to, (pair[0], content)) for to, content in letters(pair[1])))
    return posted.partitionBy(count, int)


def _each(rdd: "RDD[tuple[int, Any]]", make: Callable[[int, list[Any]], Value]) -> "RDD[tuple[int, Value]]":
    """Makes one value of all that each block has."""

    def run(number: int, pairs: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Value]]:
        if found := [value for _, value in pairs]:
            yield number, make(number, found)

    return rdd.mapPartitionsWithIndex(run, preservesPartitioning=True)
