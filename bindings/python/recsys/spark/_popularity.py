"""The items' popularity, added up over partitions."""

import json
from dataclasses import dataclass
from typing import Self

import pyarrow as pa

from .. import Engine

_SCHEMA = pa.schema({"item": pa.string(), "liked": pa.int64(), "shown": pa.int64(), "trend": pa.float64()})
_AMOUNTS = _SCHEMA.names[1:]


@dataclass(frozen=True)
class Popularity:
    table: pa.Table
    events: int

    @classmethod
    def of(cls, engine: Engine, events: int) -> Self:
        rows = [{"item": row["id"], **row["attributes"]} for row in engine.scan("popularity")]
        return cls(pa.Table.from_pylist(rows, _SCHEMA), events)

    def __add__(self, other: "Popularity") -> "Popularity":
        both = pa.concat_tables([self.table, other.table])
        sums = both.group_by("item", use_threads=False).aggregate([(name, "sum") for name in _AMOUNTS])
        table = sums.rename_columns({f"{name}_sum": name for name in _AMOUNTS}).select(_SCHEMA.names)
        return Popularity(table, self.events + other.events)

    @property
    def items(self) -> list[str]:
        return list(self.table["item"].to_pylist())

    def rows(self) -> dict[str, str]:
        """For `put_popularity`."""
        return {row.pop("item"): json.dumps(row) for row in self.table.to_pylist()}
