"""An embedded recommender: one library, one file, no server.

A whole use:

    with recsys.open("shop.db") as engine:
        engine.add_events([{"user": "ada", "item": "kettle", "type": "purchase"}])
        engine.train()
        for found in engine.recommend("ada", count=5):
            print(found.item, found.score)
"""

from . import _native
from ._als import AlsStep, als_plan, als_solve
from ._batch import Batch, BatchTable
from ._engine import Engine, open
from ._errors import Error, InvalidTypeError, InvalidValueError, NotFoundError, OutOfMemoryError, Status, StorageError
from ._import import Import
from ._types import Answer, Event, Id, Item, Progress, Query, Report, Request

__version__ = _native.version()
__all__ = [
    "AlsStep",
    "Answer",
    "Batch",
    "BatchTable",
    "Engine",
    "Error",
    "Event",
    "Id",
    "Import",
    "InvalidTypeError",
    "InvalidValueError",
    "Item",
    "NotFoundError",
    "OutOfMemoryError",
    "Progress",
    "Query",
    "Report",
    "Request",
    "Status",
    "StorageError",
    "als_plan",
    "als_solve",
    "open",
]
