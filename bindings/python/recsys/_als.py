"""The parts from which a host trains als across machines. include/recsys_c.h gives the procedure."""

from enum import IntEnum
from typing import Unpack

from . import _native
from ._types import AlsOptions, Array, Json, Report


class AlsStep(IntEnum):
    """START on each block of items, and then in each epoch VISITORS and ITEMS, on each block of those."""

    START = 1
    VISITORS = 2
    ITEMS = 3


def als_plan(**options: Unpack[AlsOptions]) -> Report:
    """Settles a training from totals over all the likes. The plan's "options" hold "factors" and "epochs"."""
    return _native.als_plan(options)


def als_solve(
    plan: Json,
    step: AlsStep,
    *,
    vectors: Array,
    gram: Array,
    number: int = 0,
    starts: Array | None = None,
    columns: Array | None = None,
    confidences: Array | None = None,
    fixed: Array | None = None,
) -> None:
    """Takes one step on one block, without the GIL, and updates `vectors` and `gram` in place.

    No array is copied or converted: `starts` and `columns` are uint32 or int32, and the others float32.
    """
    _native.als_solve(plan, step, number, starts, columns, confidences, fixed, vectors, gram)
