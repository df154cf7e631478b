"""The matrix of likes in blocks, and what blocks send each other. Nothing here knows of Spark.

Each side is cut into as many blocks as there are partitions. A block's likes point into the vectors that the other
side's blocks send it, laid end to end in the order of the senders.
"""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .. import AlsStep, Engine, Report, als_solve

Indexes: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.float32]

_SCANNED = pa.schema({"items": pa.list_(pa.string()), "confidences": pa.list_(pa.float32())})
_VISITORS_AT_ONCE = 4096


@dataclass(frozen=True)
class Likes:
    """Entries of a sparse matrix, in any order."""

    rows: Indexes
    columns: Indexes
    confidences: Floats


@dataclass(frozen=True)
class Share:
    """The likes of one partition. Rows are its visitors, and columns are places in `items`."""

    visitors: int
    items: pa.Array
    likes: Likes

    @classmethod
    def of(cls, engine: Engine) -> Self:
        scanned = engine.scan("likes")
        runs = iter(lambda: list(itertools.islice(scanned, _VISITORS_AT_ONCE)), [])
        table = pa.Table.from_batches((pa.RecordBatch.from_pylist(run, _SCANNED) for run in runs), _SCANNED)
        liked = pc.list_flatten(table["items"])
        items = pc.unique(liked)
        rows = np.repeat(np.arange(len(table), dtype=np.uint32), pc.list_value_length(table["items"]).to_numpy())
        confidences = pc.list_flatten(table["confidences"]).to_numpy()
        return cls(len(table), items, Likes(rows, pc.index_in(liked, items).to_numpy(), confidences))


@dataclass(frozen=True)
class Block:
    """Some rows of one side, with their likes as the solver takes them."""

    starts: Indexes
    columns: Indexes
    confidences: Floats
    routes: dict[int, Indexes]
    """For each block of the other side, the rows whose vectors it needs."""

    @classmethod
    def of(cls, rows: int, likes: Likes, routes: dict[int, Indexes]) -> Self:
        order = np.lexsort((likes.columns, likes.rows))
        starts = np.searchsorted(likes.rows[order], np.arange(rows + 1)).astype(np.uint32)
        return cls(starts, likes.columns[order].astype(np.uint32), likes.confidences[order], routes)


@dataclass(frozen=True)
class Vectors:
    """Those of one block, with all that it takes to pass them on."""

    values: Floats
    gram: Floats
    routes: dict[int, Indexes]

    def messages(self) -> Iterator[tuple[int, Floats]]:
        return ((receiver, self.values[rows]) for receiver, rows in self.routes.items())


def cut_share(share: Share, items: pa.Array, bounds: Indexes) -> tuple[Block, dict[int, Likes]]:
    """A block of visitors, and its likes for each block of items, turned round. Block b has `items` from bounds[b]."""
    numbers = pc.index_in(share.items, items).to_numpy()[share.likes.columns]
    order = np.argsort(numbers, kind="stable")
    numbers, visitors, confidences = numbers[order], share.likes.rows[order], share.likes.confidences[order]
    routes, turned = {}, {}
    for block, (begin, end) in enumerate(itertools.pairwise(np.searchsorted(numbers, bounds))):
        if begin < end:
            routes[block], columns = np.unique(visitors[begin:end], return_inverse=True)
            rows = (numbers[begin:end] - bounds[block]).astype(np.uint32)
            turned[block] = Likes(rows, columns.astype(np.uint32), confidences[begin:end])
    columns = np.unique(numbers, return_inverse=True)[1]
    return Block.of(share.visitors, Likes(visitors, columns, confidences), routes), turned


def join_items(rows: int, turned: Mapping[int, Likes]) -> Block:
    """A block of items, from what `cut_share` gave it for each block of visitors."""
    parts = [turned[sender] for sender in sorted(turned)]
    offsets = np.cumsum([0, *(int(part.columns.max()) + 1 for part in parts[:-1])])
    likes = Likes(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.columns + offset for part, offset in zip(parts, offsets, strict=True)]),
        np.concatenate([part.confidences for part in parts]),
    )
    return Block.of(rows, likes, {sender: np.unique(part.rows) for sender, part in turned.items()})


def first_vectors(plan: Report, number: int, block: Block, *, drawn: bool) -> Vectors:
    factors = plan["options"]["factors"]
    values, gram = np.zeros((len(block.starts) - 1, factors), np.float32), np.zeros((factors, factors), np.float32)
    if drawn:
        als_solve(plan, AlsStep.START, number=number, vectors=values, gram=gram)
    return Vectors(values, gram, block.routes)


def solve(
    plan: Report, step: AlsStep, block: Block, last: Vectors, sent: Mapping[int, Floats], gram: Floats
) -> Vectors:
    """One epoch for a block, given the vectors that it was `sent`, and the Gram matrix of their whole side."""
    values, gram = last.values.copy(), gram.copy()
    als_solve(
        plan,
        step,
        starts=block.starts,
        columns=block.columns,
        confidences=block.confidences,
        fixed=np.concatenate([sent[sender] for sender in sorted(sent)]),
        vectors=values,
        gram=gram,
    )
    return Vectors(values, gram, block.routes)
