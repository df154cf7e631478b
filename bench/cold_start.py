"""Items and users that training never met, through the command line."""

import csv
import json
import random
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import BIN, DATA, Figures, read_split


@dataclass
class Lift:
    work: str
    value: float
    baseline: str
    baseline_value: float
    must: float

    @property
    def holds(self) -> bool:
        return self.value > self.must * self.baseline_value

    def cells(self) -> dict[str, str]:
        return {
            "Work": self.work,
            "Ours": f"{self.value:.4f}",
            "Baseline": f"{self.baseline}: {self.baseline_value:.4f}",
            "Ratio": f"{self.value / self.baseline_value:.2f}x",
            "Target": f"over {self.must:g}x" + ("" if self.holds else " MISSED"),
        }


class Database:
    def __init__(self, folder: str, events: list[dict[str, str]], split: str, attributes: str) -> None:
        self.path, file = Path(folder, "cold.db"), Path(folder, "events.csv")
        with file.open("w", newline="") as text:
            writer = csv.DictWriter(text, list(events[0]))
            writer.writeheader()
            writer.writerows(events)
        self.run("import", file)
        self.run("import", DATA / split / f"{attributes}.csv.gz", f"--{attributes}")

    def run(self, command: str, *arguments: object, stdin: str = "") -> str:
        words = [str(word) for word in (BIN / "recsys", command, self.path, *arguments)]
        return subprocess.run(words, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout

    def lists(self, queries: list[Figures]) -> list[set[str]]:
        answers = self.run("query", "-", stdin="\n".join(map(json.dumps, queries)))
        return [{pick["item"] for pick in json.loads(line)["items"]} for line in answers.splitlines()]


def new_items() -> Iterator[Lift]:
    events = read_split("beauty-next")
    items = sorted({event["item"] for event in events})
    removed = set(random.Random(0).sample(items, len(items) // 10))
    cases = [event for event in read_split("beauty-next", "test") if event["item"] in removed]
    with tempfile.TemporaryDirectory() as folder:
        database = Database(folder, [event for event in events if event["item"] not in removed], "beauty-next", "items")
        for model, rules in (("content", {}), ("item-knn", {"explore": 0.1}), ("auto", {})):
            database.run("train", "--model", model)
            lists = database.lists([{"user": case["user"], **rules} for case in cases])
            recall = sum(case["item"] in best for case, best in zip(cases, lists, strict=True)) / len(cases)
            work = f"recall@10 of items with no events, {model}" + (" with explore 0.1" if rules else "")
            yield Lift(work, recall, "chance", 10 / len(items), 5)


def new_users() -> Lift:
    events = read_split("ml-1m-next")
    users = sorted({event["user"] for event in events})
    removed = set(random.Random(0).sample(users, len(users) // 5))
    kept = [event for event in events if event["user"] not in removed]
    wanted = defaultdict(set)
    for event in events:
        if event["user"] in removed:
            wanted[event["user"]].add(event["item"])
    with tempfile.TemporaryDirectory() as folder:
        lists = Database(folder, kept, "ml-1m-next", "users").lists([{"user": user} for user in wanted])

    def precision(answers: list[set[str]]) -> float:
        return sum(len(best & liked) for best, liked in zip(answers, wanted.values(), strict=True)) / (10 * len(wanted))

    popular = {item for item, _ in Counter(event["item"] for event in kept).most_common(10)}
    work = "precision@10 for users with only attributes, untrained"
    return Lift(work, precision(lists), "popularity", precision([popular] * len(wanted)), 1)


def rows() -> Iterator[Lift]:
    yield from new_items()
    yield new_users()
