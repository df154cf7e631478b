"""The engine: the ABI's calls under their own names."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, NoReturn, Self, TypeAlias, Unpack

from . import _native
from ._batch import Batch
from ._convert import to_id, to_time
from ._errors import Error, InvalidTypeError, Status, located
from ._import import Import
from ._types import (
    Answer,
    Array,
    ArrowTable,
    Changes,
    EvaluateOptions,
    Event,
    ExportOptions,
    Id,
    ImportOptions,
    Json,
    OpenOptions,
    Path,
    ProgressCallback,
    Query,
    Report,
    Request,
    ScanOptions,
    SlotOptions,
    StoreOptions,
    TableOptions,
    TrainOptions,
)

Attributes: TypeAlias = Mapping[Any, Json] | Iterable[tuple[Id, Json] | Mapping[str, Any]]
"""`{id: attributes}`, or such pairs, or rows `{"id": id, "attributes": attributes}` as `scan` gives them."""

_ROWS_AT_ONCE = 1024


def open(path: Path | None = None, **options: Unpack[OpenOptions]) -> "Engine":
    """Opens the file at `path`, creating it if need be. Without a path, the engine lives in memory alone."""
    return Engine(path, **options)


class Engine:
    """Events, attributes and models in one file. Any number of threads may use it, and every call releases the GIL.

    Options go to the library as they are given, and reports are its JSON: include/recsys_c.h describes both.
    """

    __slots__ = ("__weakref__", "_handle", "_path")

    def __init__(self, path: Path | None = None, **options: Unpack[OpenOptions]) -> None:
        # Never put the handle in a local variable: a traceback would keep the engine open after close().
        self._handle: _native.Engine | None = _native.open(path, options)
        self._path = path

    def close(self) -> None:
        """Refuses further calls. Those that are under way finish, and the last of them closes the file."""
        self._handle = None

    @property
    def closed(self) -> bool:
        return self._handle is None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        place = "in memory" if self._path is None else f"on {str(self._path)!r}"
        return f"<{'closed ' if self.closed else ''}recsys.Engine {place}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "an engine belongs to the process that opened it, and cannot be pickled or copied: "
            "pass its path and open that, or pass the bytes of export_model_bytes()"
        )

    def configure(self, **changes: Unpack[Changes]) -> None:
        """Changes options of `open` and the settings that are stored in the file, all or none."""
        _native.configure(self._handle, changes)

    def refresh(self) -> None:
        """Takes in what other engines have written to the file. Only an engine with `threads=1` needs it."""
        _native.refresh(self._handle)

    def describe(self) -> Report:
        """Counts, settings, options, the slots' models, and every model that can be trained, with its options."""
        return _native.describe(self._handle)

    def add_events(self, events: Iterable[Event]) -> int:
        """Stores all the events or none, and returns how many were skipped, as replays are.

        The next query reflects them. An event with no time happens now.
        """
        return _native.add_events(self._handle, events)

    def import_begin(self, **options: Unpack[ImportOptions]) -> Import:
        """Begins a load of any size. If one with the same `key` was ever committed, this one adds nothing."""
        return Import(_native.import_begin(self._handle, options))

    def import_arrow(
        self, table: ArrowTable, *, progress: ProgressCallback | None = None, **options: Unpack[TableOptions]
    ) -> Report:
        """Loads a table of pandas, Polars, PyArrow or DuckDB, all or nothing, and reports how it read the columns.

        Columns are found by their usual names, or as in `columns={"user": "CustomerID"}`. It stops as `train` does.
        """
        if not hasattr(table, "__arrow_c_stream__"):
            message = f"table: expected an object with __arrow_c_stream__, not {type(table).__name__}"
            raise InvalidTypeError(message, Status.INVALID_ARGUMENT, "table")
        try:
            return _native.import_arrow(self._handle, table.__arrow_c_stream__(), options, progress)
        except Error as error:
            # Where a Python generator feeds the stream, Ctrl-C may land there, and Arrow carries only its text.
            if str(error).endswith("\nKeyboardInterrupt\n"):
                raise KeyboardInterrupt from None
            raise

    def put_items(self, rows: Attributes) -> None:
        """Merges `{id: attributes}` into the catalogue, all or none. None removes an attribute."""
        _native.put_items(self._handle, _rows(rows))

    def put_users(self, rows: Attributes) -> None:
        """As `put_items`, for users."""
        _native.put_users(self._handle, _rows(rows))

    def remove_items(self, items: Iterable[Id]) -> Report:
        """Takes items out of the catalogue until they are put again."""
        return _native.remove_items(self._handle, items)

    def merge_users(self, users: Iterable[Id], into: Id) -> Report:
        """Makes `users` other ids of the user `into`, for good."""
        return _native.merge_users(self._handle, users, into)

    def forget_users(self, users: Iterable[Id]) -> Report:
        """Erases users from the file and from every model. Unless the report says "done", call again."""
        return _native.forget_users(self._handle, users)

    def scan(
        self,
        what: Literal["events", "items", "users", "likes", "popularity"] = "events",
        **options: Unpack[ScanOptions],
    ) -> Iterator[dict[str, Any]]:
        """Reads the data back as it is now: all of it, the events of one `user`, or the item or user of one `id`."""
        ids = {key: _converted(to_id, value, key) for key, value in options.items()}
        return _drain(_native.scan(self._handle, {"what": what, **ids}))

    def backup(self, path: Path) -> None:
        """Copies the file as it is now to `path`, which must not exist."""
        _native.backup(self._handle, path)

    def train(
        self, model: str = "auto", *, progress: ProgressCallback | None = None, **options: Unpack[TrainOptions]
    ) -> Report:
        """Trains a model, stores it and serves it: `train("als", options={"factors": 32})`.

        Ctrl-C stops it, and so does any exception that `progress` raises. The slot's old model then goes on serving.
        """
        return _native.train(self._handle, {"model": model, **options}, progress)

    def evaluate(
        self,
        test: "Engine | None" = None,
        *,
        progress: ProgressCallback | None = None,
        **options: Unpack[EvaluateOptions],
    ) -> Report:
        """Compares `models` on held-out events, or on those of the engine `test`. It stops as `train` does."""
        chosen: dict[str, Any] = {**options}
        if "from_" in chosen:
            chosen["from"] = _converted(to_time, chosen.pop("from_"), "from")
        if test is None:
            return _native.evaluate(self._handle, chosen, progress)
        if not isinstance(test, Engine):
            raise InvalidTypeError(
                f"test: expected an Engine, not {type(test).__name__}", Status.INVALID_ARGUMENT, "test"
            )
        return _native.evaluate_on(self._handle, test._handle, chosen, progress)

    def rollback(self, slot: str = "default") -> Report:
        """Serves the model that the slot held before, and discards the present one."""
        return _native.rollback(self._handle, slot)

    def drop_model(self, slot: str = "default") -> None:
        """Leaves the slot as if it was never trained."""
        _native.drop_model(self._handle, slot)

    def export_model(self, path: Path, **options: Unpack[ExportOptions]) -> None:
        """Writes a slot's model as one safetensors file, with what an empty engine needs to serve it."""
        _native.export_model(self._handle, options, path)

    def export_model_bytes(self, **options: Unpack[ExportOptions]) -> bytes:
        """As `export_model`, into memory."""
        return _native.export_model_bytes(self._handle, options)

    def import_model(self, path: Path, **options: Unpack[SlotOptions]) -> Report:
        """Stores an exported model and serves it, with the items and settings that came with it."""
        return _native.import_model(self._handle, options, path)

    def import_model_bytes(self, data: bytes | bytearray | memoryview, **options: Unpack[SlotOptions]) -> Report:
        """As `import_model`, from memory."""
        return _native.import_model_bytes(self._handle, options, data)

    def put_popularity(self, rows: Attributes, events: int) -> None:
        """Sets the items' popularity to the sums of `scan("popularity")` over many engines, out of so many `events`."""
        _native.put_popularity(self._handle, _rows(rows), events)

    def als_store(self, plan: Json, items: Iterable[Id], vectors: Array, **options: Unpack[StoreOptions]) -> Report:
        """Stores and serves the model that `als_plan` and `als_solve` led to: float32 `vectors`, one for each item."""
        return _native.als_store(self._handle, options, plan, items, vectors)

    def recommend(self, user: Id | None = None, **query: Unpack[Query]) -> Answer:
        """The best `count` items, by default 10, trained or not, for known and unknown users alike.

        Who asks is a `user`, a `session`, or a bare `history` of items. `similar_to` asks for the neighbours of items.
        `candidates` and `exclude` narrow the choice, `offset` pages, and `rules` filter, boost and explain:

            engine.recommend("ada", count=5, rules={"filter": {"price": {"$lt": 20}}, "explain": True})
        """
        return _native.recommend(self._handle, user, query)

    def recommend_batch(self, requests: Iterable[Request | Id], **shared: Unpack[Query]) -> Batch:
        """Answers from one state of the data, on the engine's threads.

        Each request is a dict, or just a user's id. It takes the fields that it lacks from `shared`.
        """
        return Batch(*_native.recommend_batch(self._handle, requests, shared))

    def predict(self, user: Id | None = None, **query: Unpack[Query]) -> Answer:
        """An item for each of the `candidates`, in their order, whose score is the predicted rating."""
        return _native.predict(self._handle, user, query)

    def predict_batch(self, requests: Iterable[Request | Id], **shared: Unpack[Query]) -> Batch:
        """As `recommend_batch`, for `predict`."""
        return Batch(*_native.predict_batch(self._handle, requests, shared))

    def check_rules(self, rules: Json) -> Report:
        """Refuses rules that a query would refuse, and warns of those that do not fit the catalogue."""
        return _native.check_rules(self._handle, rules)


def _converted(convert: Callable[[object], object], value: object, key: str) -> object:
    try:
        return convert(value)
    except (TypeError, ValueError) as cause:
        raise located(cause, Status.INVALID_ARGUMENT, key, -1) from None


def _rows(rows: Attributes) -> Iterable[object]:
    return rows.items() if isinstance(rows, Mapping) else rows


def _drain(cursor: "_native.Cursor") -> Iterator[dict[str, Any]]:
    while rows := _native.cursor_next(cursor, _ROWS_AT_ONCE):
        yield from rows
