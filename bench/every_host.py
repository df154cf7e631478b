"""Every kind of call from every language and the command line, on a generated shop and on one ten times its size."""

import json
import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import BUILD, Figures, Line
from interfaces import EVENT, ITEM, REQUEST, Hosts, best, command_line, flags_of, start_hosts, write
from sweep import with_growth

SIZES = (30_000, 300_000)
ROUNDS = 3
HEAVY_USERS = 4
TASTES = 23
ALS: Figures = {"model": "als", "options": {"factors": 48, "epochs": 3}}
CLI = "Command line"

Times = dict[str, dict[str, float]]
"""Seconds, by call and then by interface."""


class Shop:
    """Long ids, sessions, ratings, attributes, and a few users with a hundredth of all events each."""

    def __init__(self, size: int, folder: Path) -> None:
        self.folder = folder
        self._random = random.Random(2311)
        self.users = self._ids("accounts", size // 20)
        self.items = self._ids("warehouse/articles", size // 15)
        self._sessions = self._ids("visits", 3 * len(self.users))
        self.events_file = write(folder / "events.tsv", EVENT, (self._event(i, size) for i in range(size)))
        rows = {item: self._attributes() for item in self.items}
        self.items_file = write(folder / "items", ITEM, ({"id": id, "attributes": row} for id, row in rows.items()))
        self.item_lines = write_lines(folder / "items.jsonl", [{"item": id} | row for id, row in rows.items()])

    def _ids(self, prefix: str, count: int) -> list[str]:
        return [f"{prefix}/x{self._random.getrandbits(128):032x}" for _ in range(count)]

    def _event(self, index: int, size: int) -> Figures:
        draw, below = self._random.random, self._random.randrange
        user = below(HEAVY_USERS if draw() < HEAVY_USERS / 100 else len(self.users))
        taste = user % TASTES if user >= HEAVY_USERS and draw() < 0.7 else below(TASTES)
        return {
            "user": self.users[user],
            "session": self._sessions[3 * user + 3 * index // size],
            "item": self.items[int(draw() ** 2 * (len(self.items) // TASTES)) * TASTES + taste],
            "time": 1_650_000_000 + 20_000_000 * index // size,
            "rating": 1 + below(5) if draw() < 0.3 else "",
        }

    def _attributes(self) -> Figures:
        below = self._random.randrange
        title, tags = " ".join(f"w{below(900)}" for _ in range(5)), [f"t{below(40)}" for _ in range(2)]
        return {"title": title, "tags": tags, "brand": f"b{below(150)}", "price": below(100)}

    def questions(self) -> Iterator[tuple[str, str, list[Figures]]]:
        """A name, a verb and its requests."""

        def asking(askers: int, ids: str = "", length: int = 0, **fields: object) -> list[Figures]:
            users = self._random.sample(self.users[HEAVY_USERS:], askers)
            lists = [{ids: self._random.sample(self.items, length)} if ids else {} for _ in users]
            return [{"user": user} | listed | fields for user, listed in zip(users, lists, strict=True)]

        rules = {"filter": {"price": {"$lt": 50}}, "limit_per": {"brand": 1}}
        ratings = asking(1000, "candidates", 1, rules={"slot": "ratings"})
        yield "top-10", "recommend", asking(1000)
        yield "top-10, in a batch", "recommend-batch", asking(1000)
        yield "top-10 with rules", "recommend", asking(300, rules=rules)
        yield "top-1,000", "recommend", asking(30, count=1000)
        yield "top-10 of 1,000 candidates", "recommend", asking(30, "candidates", 1000)
        yield "top-10 after a history of 1,000", "recommend", asking(30, "history", 1000)
        yield "similar items", "recommend", [{"similar_to": [item]} for item in self._random.sample(self.items, 300)]
        yield "top-10, explained", "recommend", asking(30, rules={"explain": True})
        yield "predict", "predict", ratings
        yield "predict, in a batch", "predict-batch", ratings


def write_lines(path: Path, rows: list[Figures]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def start_and_open(database: Path) -> float:
    return command_line("query", database, os.devnull, "--threads=1")


def time_data_calls(hosts: Hosts, shop: Shop, folder: Path) -> Times:
    """One round. Each interface fills a file of its own, and the command line's is left as cli.db."""
    times: Times = {}
    database, model = folder / "cli.db", folder / "cli.model"

    def time(name: str, verb: str, argument: object, *command: object) -> None:
        times[name] = hosts.run(verb, argument) | ({CLI: command_line(*command)} if command else {})

    with hosts.opened(folder / "{host}-added.db"):
        time("add all events", "add", shop.events_file)
    with hosts.opened(folder / "{host}.db"):
        columns = "--columns=" + ",".join(EVENT)
        time("import all events", "import", shop.events_file, "import", database, shop.events_file, columns)
        time("put all items", "put", shop.items_file, "import", database, shop.item_lines, "--items")
        time("train als", "train", ALS, "train", database, *flags_of(ALS), "--threads=1")
    with hosts.opened(folder / "{host}.db") as opening:
        times["open"] = opening | {CLI: start_and_open(database)}
        time("scan all events", "scan", {"what": "events"}, "export", database)
        time("scan all items", "scan", {"what": "items"}, "export", database, "--items")
        time(
            "evaluate als",
            "evaluate",
            {"max_visitors": 1000},
            "evaluate",
            database,
            "--max-visitors=1000",
            "--threads=1",
        )
        time("export the model", "export-model", folder / "{host}.model", "export-model", database, model)
        time("forget a user", "forget", shop.users[-1], "forget", database, "--user", shop.users[-1])
    with hosts.opened(folder / "{host}-game.db"):
        time("import the model", "import-model", model, "import-model", folder / "cli-game.db", model)
    return times


def time_piped_queries(database: Path, verb: str, requests: list[Figures], seconds_each: float) -> float:
    """The seconds for each, without starting and opening. The requests are repeated until those are a small part."""
    renamed = {"candidates": "predict"} if verb.startswith("predict") else {}
    queries = [
        {renamed.get(key, key): value for key, value in request.items() if key != "rules"} | request.get("rules", {})
        for request in requests
    ]
    queries *= 1 + int(0.1 / (seconds_each * len(queries)))
    path = write_lines(database.with_name("queries.jsonl"), queries)
    whole = min(command_line("query", database, path, "--threads=1") for _ in range(ROUNDS))
    return (whole - min(start_and_open(database) for _ in range(ROUNDS))) / len(queries)


def time_queries(hosts: Hosts, shop: Shop, database: Path) -> Times:
    command_line("train", database, "--model=mf", "--set=epochs=1", "--slot=ratings")
    times: Times = {}
    with hosts.opened(database):
        for name, verb, requests in shop.questions():
            path = write(shop.folder / "requests", REQUEST, requests)
            times[name] = best((hosts.run(verb, path) for _ in range(ROUNDS)), per=len(requests))
            times[name][CLI] = time_piped_queries(database, verb, requests, times[name]["C"])
    return times


def measure(hosts: Hosts, size: int) -> Times:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        shop = Shop(size, Path(folder))
        places = [Path(tempfile.mkdtemp(dir=folder)) for _ in range(ROUNDS)]
        rounds = [time_data_calls(hosts, shop, place) for place in places]
        data_calls = {call: best(times[call] for times in rounds) for call in rounds[0]}
        return data_calls | time_queries(hosts, shop, places[0] / "cli.db")


def rows() -> Iterator[Line]:
    with start_hosts() as hosts:
        small, large = (measure(hosts, size) for size in SIZES)
    for call, times in large.items():
        cells = {name: with_growth(small[call][name], seconds) for name, seconds in times.items()}
        yield Line({"Call": call} | cells | {CLI: cells.get(CLI, "")})
