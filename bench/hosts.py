"""The hot calls from each language, beside our own through C, and from Python beside implicit."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from core import ALS, SPLIT
from harness import BUILD, DATA, Speed, duration, peer, read_split
from interfaces import EVENT, REQUEST, Hosts, best, command_line, flags_of, start_hosts, write

ROUNDS = 10
EVENTS = 200_000
RULES = {"seen": "allow", "filter": {"x": {"$exists": False}}}


def measure(hosts: Hosts, folder: Path) -> dict[str, dict[str, float]]:
    database = folder / "shop.db"
    command_line("import", database, DATA / SPLIT / "train.csv.gz")
    command_line("train", database, *flags_of({"model": "als", "options": ALS}))
    users = dict.fromkeys(row["user"] for row in read_split(SPLIT))
    plain = write(folder / "plain", REQUEST, ({"user": user} for user in users))
    filtered = write(folder / "filtered", REQUEST, ({"user": user, "rules": RULES} for user in users))
    clicks = (
        {"user": f"u{i % 5000}", "item": f"i{i * 7919 % 20011}", "time": 1_700_000_000 + i} for i in range(EVENTS)
    )
    events = write(folder / "events", EVENT, clicks)

    def add() -> dict[str, float]:
        with hosts.opened():
            return hosts.run("add", events)

    with hosts.opened(database):
        times = {
            "query": best((hosts.run("recommend", plain) for _ in range(ROUNDS)), per=len(users)),
            "filtered": best((hosts.run("recommend", filtered) for _ in range(ROUNDS)), per=len(users)),
            "batch": best(hosts.run("recommend-batch", plain) for _ in range(ROUNDS)),
        }
    return times | {"add": best((add() for _ in range(3)), per=EVENTS)}


def rows() -> Iterator[Speed]:
    with start_hosts() as hosts, tempfile.TemporaryDirectory(dir=BUILD) as folder:
        times = measure(hosts, Path(folder))
    implicit = peer("pypi", "core_peers", "implicit_queries", split=SPLIT)["one"]
    against = {"C": ("implicit", implicit, 5), "Python": ("implicit", implicit, 2.5)}
    for language, ours in times["query"].items():
        name, theirs, must = against.get(language, ("our C call", times["query"]["C"], 1 / 1.25))
        filtered, batch, add = (duration(times[work][language]) for work in ("filtered", "batch", "add"))
        note = f"with rules {filtered}; all users {batch}; adding an event {add}"
        yield Speed(f"one top-10 from {language}", name, theirs, ours, must, note)
