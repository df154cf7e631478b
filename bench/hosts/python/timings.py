"""Times the Python binding, and prints one JSON object of seconds. Usage: timings.py DB USERS_FILE"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import recsys

EVENTS = 200_000
BATCH = 10_000


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(path: str, users: list[str]) -> None:
    engine = recsys.open(path, threads=1, read_only=True)

    def query(rules: dict[str, Any] | None) -> float:
        def ask() -> None:
            for user in users:
                for found in engine.recommend(user, rules=rules):
                    _ = found.item

        return min(seconds(ask) for _ in range(15)) / len(users)

    events: list[recsys.Event] = [
        {"user": f"u{i % 5000}", "item": f"i{i * 7919 % 20011}", "time": 1.7e9 + i} for i in range(EVENTS)
    ]
    batches = [events[start : start + BATCH] for start in range(0, EVENTS, BATCH)]

    def add() -> float:
        with recsys.open() as fresh:
            return seconds(lambda: [fresh.add_events(batch) for batch in batches]) / EVENTS

    figures = {
        "query": query(None),
        "filtered": query({"seen": "allow", "filter": {"x": {"$exists": False}}}),
        "batch": min(seconds(lambda: engine.recommend_batch(users).table().__arrow_c_stream__()) for _ in range(5)),
        "add": min(add() for _ in range(3)),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).read_text().splitlines())
