"""Conversions of the less usual types. The compiled half reads str, int, float and dict itself."""

import json
import operator
from collections.abc import Mapping, Set
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, SupportsIndex
from uuid import UUID


def _wrong_type(expected: str, value: object) -> TypeError:
    return TypeError(f"expected {expected}, not {type(value).__name__}")


def _numpy_kind(value: object) -> str | None:
    """Tells NumPy's types apart without importing it: "b" is a bool, "f" a float, "M" a time, and "m" a duration."""
    return getattr(getattr(value, "dtype", None), "kind", None)


def to_id(value: object) -> str:
    """Floats are refused: 17850.0 would be another id than 17850, and a large one has already lost its digits."""
    if isinstance(value, str):
        return value
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, SupportsIndex) and not isinstance(value, bool) and _numpy_kind(value) != "b":
        return str(operator.index(value))
    raise _wrong_type("a str or an int", value)


def to_number(value: Any) -> float:
    """A duration counts in seconds. A float32 is read as it prints, as in a table, so 4.1 stays 4.1."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    if _numpy_kind(value) == "m":
        return float(value / type(value)(1, "s"))
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        return float(str(value) if getattr(value, "dtype", None) == "float32" else value)
    raise _wrong_type("a number", value)


def to_time(value: Any) -> float:
    if isinstance(value, datetime):
        return value.timestamp()
    if isinstance(value, date):
        return datetime.combine(value, time(), UTC).timestamp()
    if _numpy_kind(value) == "M":
        return to_number(value - type(value)(0, "s"))
    if isinstance(value, Real | Decimal) and _numpy_kind(value) != "m":
        return to_number(value)
    raise _wrong_type("Unix seconds or a datetime", value)


def to_dict(value: object) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise _wrong_type("a dict", value)
    return dict(value)


def _plain(value: Any) -> object:
    """What stands in JSON for a value that it lacks. Dates become the text that the import of a table makes of them."""
    kind = _numpy_kind(value)
    if kind is not None and value.ndim > 0:
        return list(value.__array__())
    if kind == "M":
        if (moment := value.item()) is None:  # As a null, it would erase the attribute.
            raise ValueError("NaT is not a time")
        return value.astype("datetime64[us]").item() if isinstance(moment, int) else moment
    if isinstance(value, datetime) and value.utcoffset() is not None:  # It raises for pandas' NaT.
        return value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta | Decimal) or kind in ("m", "f"):
        return to_number(value)
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise _wrong_type("a value that JSON can hold", value)


to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain).encode
