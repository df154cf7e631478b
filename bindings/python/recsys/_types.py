"""What goes into the engine and what comes out. include/recsys_c.h gives the meaning of every field and option."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal, Protocol, Required, SupportsFloat, SupportsIndex, TypeAlias, TypedDict
from uuid import UUID

Id: TypeAlias = str | SupportsIndex | UUID
"""Ids are strings. An integer or a UUID stands for its `str()`, and comes back as that."""

Time: TypeAlias = SupportsFloat | date
"""Unix seconds, a `datetime` (as its `timestamp()`), a `date` (its midnight in UTC), or a NumPy `datetime64`."""

Json: TypeAlias = Mapping[str, Any] | str
"""A JSON object, or its text."""

Array: TypeAlias = Any
"""A C-contiguous buffer, such as a NumPy array or an `array.array`. Python 3.11 has no type for those."""

Report: TypeAlias = dict[str, Any]
Path: TypeAlias = str | os.PathLike[str]


class Event(TypedDict, total=False):
    """Something that a user did. It needs a user or a session, and an item unless it is a search."""

    user: Id | None
    session: Id | None
    item: Id | None
    type: str | None
    time: Time | None
    untimed: bool | None
    value: SupportsFloat | timedelta | None
    rating: SupportsFloat | None
    text: str | None
    context: Json | None
    source: Id | None
    sequence: SupportsIndex | None


class Query(TypedDict, total=False):
    """A request but for its user."""

    session: Id | None
    history: Iterable[Id] | None
    similar_to: Iterable[Id] | None
    candidates: Iterable[Id] | None
    exclude: Iterable[Id] | None
    count: SupportsIndex | None
    offset: SupportsIndex | None
    time: Time | None
    seed: SupportsIndex | None
    context: Json | None
    rules: Json | None


class Request(Query, total=False):
    """One question of a batch."""

    user: Id | None


@dataclass(frozen=True, slots=True)
class Item:
    """One place of an answer. Scores compare only within one source. The rule "explain" brings an explanation."""

    item: str
    score: float
    source: str
    explanation: dict[str, Any] | None = None


class Answer(list[Item]):
    """The items, best first, and the slot and model that chose them. `unknown_ids` counts the ids that were ignored."""

    __slots__ = ("model_version", "slot", "unknown_ids")
    slot: str
    model_version: int
    unknown_ids: int


@dataclass(frozen=True, slots=True)
class Progress:
    """What a long call is doing, the fraction of that stage which is done, and the seconds since the call began."""

    stage: str
    fraction: float
    seconds: float


ProgressCallback: TypeAlias = Callable[[Progress], object]


class ArrowTable(Protocol):
    """Anything that Arrow's PyCapsule interface can read: a table of pandas, Polars, PyArrow, DuckDB and others."""

    def __arrow_c_stream__(self) -> object: ...


class _Options(TypedDict, total=False):
    threads: int
    memory_limit: int
    durability: Literal["full", "process"]
    busy_timeout: float
    retrain: bool | Mapping[str, float]


class OpenOptions(_Options, total=False):
    read_only: bool
    create: bool


class Changes(_Options, total=False):
    event_types: Mapping[str, float | Mapping[str, Any]]
    rating_scale: Sequence[float]
    catalogue: Literal["all", "put"]
    default_rules: Mapping[str, Any]
    retain_days: float


class ImportOptions(TypedDict, total=False):
    key: str


class TableOptions(ImportOptions, total=False):
    what: Literal["events", "items", "users"]
    columns: Mapping[str, str | None]
    type: str
    exact_ids: bool


class ScanOptions(TypedDict, total=False):
    user: Id
    id: Id


class SlotOptions(TypedDict, total=False):
    slot: str


class StoreOptions(SlotOptions, total=False):
    seconds: float


class ExportOptions(SlotOptions, total=False):
    personal: bool


class TrainOptions(SlotOptions, total=False):
    options: Mapping[str, Any]
    seed: int
    budget: float
    exportable: bool


class AlsOptions(TypedDict, total=False):
    visitors: Required[int]
    items: Required[int]
    likes: Required[int]
    confidence: Required[float]
    options: Mapping[str, Any]
    seed: int


class EvaluateOptions(TypedDict, total=False):
    models: Sequence[str | Mapping[str, Any]]
    budget: float
    seed: int
    split: Literal["time", "last", "random", "new_users"]
    share: float
    from_: Time
    task: Literal["list", "next", "rating"]
    at: int | Sequence[int]
    negatives: int | Literal["shown"]
    rules: Mapping[str, Any]
    known_only: bool
    max_visitors: int
    samples: int
    learning_curve: bool
