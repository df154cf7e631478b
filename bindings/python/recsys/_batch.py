"""The answers to many requests."""

from collections.abc import Iterator, Sequence
from typing import overload

from . import _native
from ._types import Answer


class Batch(Sequence[Answer]):
    """An answer for each request, in their order. Each becomes Python objects only when it is read."""

    def __init__(self, result: "_native.Result", count: int) -> None:
        self._result = result
        self._indexes = range(count)

    def __len__(self) -> int:
        return len(self._indexes)

    def __iter__(self) -> Iterator[Answer]:
        return (_native.result_answer(self._result, index) for index in self._indexes)

    @overload
    def __getitem__(self, index: int) -> Answer: ...
    @overload
    def __getitem__(self, index: slice) -> list[Answer]: ...
    def __getitem__(self, index: int | slice) -> Answer | list[Answer]:
        if isinstance(index, slice):
            return [self[each] for each in self._indexes[index]]
        return _native.result_answer(self._result, self._indexes[index])

    def __repr__(self) -> str:
        return f"<recsys.Batch of {len(self)} answers>"

    def table(self) -> "BatchTable":
        """All the items as one table, with no Python object for any: `polars.DataFrame(batch.table())`."""
        return BatchTable(self._result)


class BatchTable:
    """An Arrow table, for `pyarrow.table`, `polars.DataFrame`, `pandas.DataFrame.from_arrow` or a query of DuckDB.

    Its columns are `request` (the index in the batch), `rank` (from 1 in each answer), `item`, `score`, `source`, and
    `explanation` (JSON text, or null).
    """

    def __init__(self, result: "_native.Result") -> None:
        self._result = result

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.result_table(self._result)
