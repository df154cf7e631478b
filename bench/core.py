"""The engine and the classical models, beside implicit, Faiss, NumPy and a plain SQLite table."""

import tempfile
from collections.abc import Iterator

from harness import BUILD, Speed, duration, judge, ours, peer

SPLIT = "ml-1m-topn"
WHOLE = "ml-1m-next"  # All of MovieLens 1M: twice the events, with times.
ALS = {"factors": 64, "epochs": 15}


def queries() -> Iterator[Speed]:
    for split in (SPLIT, WHOLE):
        theirs = peer("pypi", "core_peers", "implicit_queries", split=split)
        mine = ours("queries", split, recipe={"model": "als", "options": ALS})
        yield Speed(f"one top-10 by user id, {split}", "implicit", theirs["one"], mine["one"], 5)
        yield Speed(f"the same just after a new event, {split}", "implicit", theirs["fresh"], mine["fresh"], 4)
        yield Speed(f"top-10 for all users, {split}", "implicit", theirs["all"], mine["all"], 5)


def search() -> Iterator[Speed]:
    for items, must in ((100_000, 8), (1_000_000, 4)):
        with tempfile.NamedTemporaryFile(dir=BUILD) as file:
            shape = {"path": file.name, "items": items, "queries": 200, "dims": 64}
            theirs = peer("pypi", "core_peers", "faiss_flat", **shape)
            mine = ours("search", None, **shape)
        same = sum(a == b for a, b in zip(theirs["found"], mine["found"], strict=True))
        work = f"exact top-10 of {items:,} x 64"
        yield Speed(work, "Faiss flat", theirs["seconds"], mine["seconds"], must, f"{same} of 200 lists identical")


def training() -> Iterator[Speed]:
    for model, options, name, function, must in (
        ("als", ALS, "implicit", "implicit_als", 2.5),
        ("ease", {}, "NumPy", "numpy_ease", 3),
        ("item-knn", {}, "implicit", "implicit_knn", 2),
    ):
        for split in (SPLIT, WHOLE):
            theirs = peer("pypi", "core_peers", function, split=split)
            mine = ours("train", split, recipe={"model": model, "options": options})
            note = f"ndcg@10 {judge(split, model, **options)['ndcg@10']:.4f}, the peer's {theirs['ndcg']:.4f}"
            yield Speed(f"train {model}, {split}", name, theirs["seconds"], mine["seconds"], must, note)


def storage() -> Iterator[Speed]:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        theirs, mine = ours("sqlite-rows", WHOLE, folder=folder), ours("storage", WHOLE, folder=folder)
        table = ours("tables", WHOLE, folder=folder)
    for work, key, must in (("add 994,169 events in batches of 10,000, durably", "add", 2), ("reopen them", "open", 4)):
        note = f"{mine['events'] / mine[key] / 1e6:.1f} million a second"
        yield Speed(work, "a SQLite row per event", theirs[key], mine[key], must, note)
    note = f"{table['events'] / table['arrow'] / 1e6:.1f} million a second"
    yield Speed("import them as an Arrow table", "recsys_import_append", table["append"], table["arrow"], 0.75, note)


def threads() -> Iterator[Speed]:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        mine = ours("threads", SPLIT, folder=folder, recipe={"model": "als", "options": ALS})
    yield Speed("a query, when two threads ask", "ours on one thread", mine["one_thread"], mine["two_threads"], 1.8)
    busy = mine["busy"]
    note = (
        f"{busy['writes_per_second']:.0f} durable writes a second, to the users being asked about; "
        f"{duration(mine['disturbed']['p99'])} when they go to another file"
    )
    yield Speed("99th percentile beside a writer", "ours when idle", mine["idle_p99"], busy["p99"], 1 / 3, note)
