"""The host in Python. bench/interfaces.py gives the commands and the files."""

import gc
import json
import sys
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import recsys

BATCH = 10_000

Columns = dict[str, Callable[[str], object]]
EVENT: Columns = {"user": str, "session": str, "item": str, "time": float, "rating": float}
ITEM: Columns = {"id": str, "attributes": json.loads}
REQUEST: Columns = {"user": str, "count": int, "rules": json.loads}
REQUEST |= dict.fromkeys(("history", "similar_to", "candidates"), str.split)


def read(path: str, columns: Columns) -> list[Any]:
    rows = [
        {name: columns[name](field) for name, field in zip(columns, line.split("\t"), strict=True) if field}
        for line in Path(path).read_text().splitlines()
    ]
    gc.collect()  # What reading left is not the binding's to collect.
    return rows


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Host:
    engine: recsys.Engine
    id_bytes = 0

    def run(self, verb: str, argument: str) -> float:
        if verb == "open":
            return timed(lambda: setattr(self, "engine", recsys.open(argument or None, threads=1)))
        engine = self.engine
        calls: dict[str, Callable[[], object]] = {
            "close": engine.close,
            "train": lambda: engine.train(**json.loads(argument)),
            "evaluate": lambda: engine.evaluate(**json.loads(argument)),
            "scan": lambda: deque(engine.scan(**json.loads(argument)), maxlen=0),
            "export-model": lambda: engine.export_model(argument),
            "import-model": lambda: engine.import_model(argument),
            "forget": lambda: engine.forget_users([argument]),
        }
        if verb in calls:
            return timed(calls[verb])
        if verb == "put":
            items = read(argument, ITEM)
            return timed(lambda: engine.put_items(items))
        if verb in ("add", "import"):
            events = read(argument, EVENT)
            batches = [events[start : start + BATCH] for start in range(0, len(events), BATCH)]
            return timed(lambda: list(map(engine.add_events, batches)) if verb == "add" else self.load(batches))
        requests = read(argument, REQUEST)
        return min(timed(lambda: self.ask(verb, requests)) for _ in range(3))

    def load(self, batches: list[list[recsys.Event]]) -> None:
        with self.engine.import_begin() as staged:
            for batch in batches:
                staged.append(batch)

    def ask(self, verb: str, requests: list[recsys.Request]) -> None:
        call = getattr(self.engine, verb.replace("-", "_"))
        id_bytes = 0
        for answer in call(requests) if verb.endswith("batch") else (call(**request) for request in requests):
            for found in answer:
                id_bytes += len(found.item)
        self.id_bytes += id_bytes


if __name__ == "__main__":
    host = Host()
    for line in sys.stdin:
        host.id_bytes = 0
        print(host.run(*line.removesuffix("\n").split("\t")), host.id_bytes, flush=True)
