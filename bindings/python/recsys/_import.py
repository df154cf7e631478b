"""A load of events of any size."""

import threading
from collections.abc import Iterable
from typing import Self

from . import _native
from ._types import Event, Report


class Import:
    """Events that show all at once at `commit`, or never. `Engine.import_begin` makes one.

    A `with` block commits when it ends, or aborts if it raises. `report` is None until the commit.
    """

    def __init__(self, handle: "_native.Import") -> None:
        self._handle = handle
        self._turn = threading.RLock()
        self._ended = False
        self.report: Report | None = None

    def append(self, events: Iterable[Event]) -> None:
        """Stages all the events or none; after a failure the import can go on. An event with no time is untimed."""
        with self._turn:
            _native.import_append(self._handle, events)

    def commit(self) -> Report:
        """Ends the import, also if it fails, and reports how many events were "added"."""
        with self._turn:
            self._ended = True
            self.report = _native.import_commit(self._handle)
            return self.report

    def abort(self) -> None:
        """Discards what was staged. It does nothing once the import has ended."""
        with self._turn:
            if not self._ended:
                self._ended = True
                _native.import_abort(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None and not self._ended:
            self.commit()
        else:
            self.abort()
