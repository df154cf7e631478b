"""Calls, and failed ones too, leave nothing behind in Python's heap or in C's."""

import contextlib
import ctypes
import gc
import sys

import pyarrow as pa
import pytest

import recsys

ROUNDS = 500
TABLE = pa.table({"id": [1]})


class Mallinfo(ctypes.Structure):
    _fields_ = tuple((f"field{place}", ctypes.c_size_t) for place in range(10))


def held():
    """Python's objects, and the bytes that glibc has handed out."""
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Mallinfo
    return sys.getallocatedblocks(), mallinfo().field7


CALLS = {
    "recommend": lambda engine: engine.recommend(1, exclude=[2, "x"], rules={"explain": True}),
    "batch": lambda engine: engine.recommend_batch([1, {"user": 2}])[0],
    "table": lambda engine: pa.table(engine.recommend_batch([1]).table()),
    "unread table": lambda engine: engine.recommend_batch([1]).table().__arrow_c_stream__(),
    "report": lambda engine: engine.check_rules({}),
    "cursor": lambda engine: next(engine.scan(user=1)),
    "import": lambda engine: engine.import_begin(),
    "export": lambda engine: engine.export_model_bytes(),
    "refused by the library": lambda engine: engine.add_events([{"user": 1, "item": 1, "rating": 9}]),
    "refused by the binding": lambda engine: engine.add_events([{"user": 1, "context": {"a": 1}, "item": 1.5}]),
    "refused table": lambda engine: engine.import_arrow(TABLE),
    "cancelled": lambda engine: engine.train("als", progress=lambda _: 1 / 0),
    "open": lambda _: recsys.open(threads=1).close(),
}


@pytest.mark.parametrize("name", CALLS)
def test_nothing_is_left(ratings, name):
    engine = recsys.open(threads=1)
    engine.add_events(ratings)
    engine.train("als", options={"factors": 4})

    def repeat():
        for _ in range(ROUNDS):
            with contextlib.suppress(recsys.Error, ZeroDivisionError):
                CALLS[name](engine)
        return held()

    (objects, size), (later_objects, later_size) = repeat(), repeat()
    assert later_objects - objects < ROUNDS / 2
    assert later_size - size < 16 * ROUNDS  # The least block takes 32 bytes.
