"""recsys.spark on two executors, against one engine that is given the same events."""

import random
import runpy
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest
from pyspark.sql import DataFrame, SparkSession

import recsys
from recsys.spark import recommend, train_als

AISLES, ITEMS, USERS = 5, 200, 400
DAY, START = 86_400_000, 1_600_000_000_000  # In milliseconds.
SETTINGS: Any = {"event_types": {"wish": 1.5}}
ALS = {"factors": 8, "epochs": 4}
SCHEMA = pa.schema(
    {
        "userId": pa.int64(),
        "session": pa.string(),
        "sku": pa.string(),
        "type": pa.string(),
        "rating": pa.float64(),
        "timestamp": pa.int64(),
    }
)
CATALOGUE = pa.table(
    {"id": [f"i{k}" for k in range(ITEMS + 4)], "aisle": [f"a{k % AISLES}" for k in range(ITEMS + 4)]},
)
Rows = list[dict[str, Any]]


def shop() -> tuple[Rows, dict[int, set[str]]]:
    """Events, in no order of time, and each user's held-out likes. User k keeps to the items of aisle k % AISLES."""
    draw = random.Random(0)
    events: Rows = []
    held_out = {}

    def add(user: int | None, item: int, **fields: Any) -> None:
        events.append({"userId": user, "sku": f"i{item}", "timestamp": START + draw.randrange(90) * DAY, **fields})

    for user in range(USERS):
        own = range(user % AISLES, ITEMS, AISLES)
        liked = list(dict.fromkeys(draw.choices(own, [1 / (4 + k) for k in range(len(own))], k=20)))
        draw.shuffle(liked)
        held_out[user] = {f"i{item}" for item in liked[:3]}
        for item in liked[3:]:
            add(user, item, type=draw.choice(["view", "purchase", "wish"]))
        add(user, draw.randrange(ITEMS), type=draw.choice(["impression", "dislike"]))
        # One rating alone shows that the scale goes up to 10, and so that a 4 is a bad one.
        add(user, draw.randrange(ITEMS), rating=10 if user == 0 else 4)
    for k in range(30):
        # A session passes from one user to another, with anonymous events before, between and after.
        for day, who in enumerate([None, k, None, k + 35, None]):
            add(who, draw.randrange(k % AISLES, ITEMS, AISLES), session=f"s{k}", timestamp=START + day * DAY)
        add(None, draw.randrange(ITEMS), session=f"guest{k}")
        add(k, draw.randrange(k % AISLES, ITEMS, AISLES), timestamp=None)
    add(1, 6, timestamp=START + 40_000 * DAY)
    return events, held_out


PAST, HELD_OUT = shop()
# Users whom a model of the past cannot answer, and items that it has not met, of which the last are not even put.
LATER = [{"userId": 1000 + k, "sku": f"i{ITEMS + 11 - k}", "timestamp": START + 99 * DAY} for k in range(12)]
LATER += [{"userId": 2000, "sku": "i0", "type": "dislike", "timestamp": START}]


@pytest.fixture(scope="module")
def spark(tmp_path_factory: pytest.TempPathFactory) -> Iterator[SparkSession]:
    light = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    session = (
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.log.level", "ERROR")
        .config("spark.driver.extraJavaOptions", light)
        .config("spark.executor.extraJavaOptions", light)
        .config("spark.scheduler.minRegisteredResourcesRatio", "1")
        .config("spark.cores.max", "2")
        .config("spark.locality.wait", "0")
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.sql.codegen.wholeStage", "false")
        .config("spark.sql.execution.arrow.maxRecordsPerBatch", "1000")
        .config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("warehouse")))
        .getOrCreate()
    )
    yield session
    session.stop()


def frame(spark: SparkSession, events: Rows) -> DataFrame:
    return spark.createDataFrame(pa.Table.from_pylist(events, SCHEMA))


def load(engine: recsys.Engine, events: Rows) -> recsys.Engine:
    engine.import_arrow(pa.Table.from_pylist(sorted(events, key=lambda event: event.get("timestamp") or 0), SCHEMA))
    return engine


def serving(model: bytes, events: Rows) -> recsys.Engine:
    engine = recsys.open(threads=1)
    engine.import_model_bytes(model)
    return load(engine, events)


def trained(model: str, options: dict[str, Any]) -> recsys.Engine:
    engine = recsys.open(threads=1)
    engine.configure(**SETTINGS)
    engine.import_arrow(CATALOGUE, what="items")
    load(engine, PAST).train(model, options=options)
    return engine


@pytest.fixture(scope="module")
def model(spark: SparkSession) -> bytes:
    items = spark.createDataFrame(CATALOGUE)
    return train_als(frame(spark, PAST), options=ALS, settings=SETTINGS, items=items, partitions=3)


def assert_equal(answers: DataFrame, engine: recsys.Engine, users: set[int], **query: Any) -> set[str]:
    """Returns the sources that answered."""
    lists = defaultdict(list)
    for row in answers.toArrow().sort_by("rank").to_pylist():
        lists[row["user"]].append(row)
    assert lists.keys() == users
    for rows, expected in zip(lists.values(), engine.recommend_batch(list(lists), **query), strict=True):
        assert [(row["rank"], row["item"], row["source"]) for row in rows] == [
            (rank, found.item, found.source) for rank, found in enumerate(expected, 1)
        ]
        # Only a trend is summed in another order.
        assert [row["score"] for row in rows] == [
            found.score if found.source in ("als", "content") else pytest.approx(found.score, rel=1e-4, abs=1e-5)
            for found in expected
        ]
    return {row["source"] for rows in lists.values() for row in rows}


def test_als_is_as_accurate_as_one_engines(model: bytes) -> None:
    def recall(engine: recsys.Engine) -> float:
        found = sum(found.item in likes for user, likes in HELD_OUT.items() for found in engine.recommend(user))
        return found / sum(map(len, HELD_OUT.values()))

    single = recall(trained("als", ALS))
    assert single > 2 * recall(trained("popular", {}))
    assert recall(serving(model, PAST)) > single - 0.02


def test_the_model_file_is_like_one_engines(model: bytes) -> None:
    def portrait(export: bytes) -> tuple[Any, ...]:
        engine = recsys.open(threads=1)
        report = engine.import_model_bytes(export)
        described = engine.describe()
        items = {row["id"]: row["attributes"] for row in engine.scan("items")}
        popularity = {(row["id"], key): x for row in engine.scan("popularity") for key, x in row["attributes"].items()}
        return (report["recipe"], report["events"], described["settings"], items), popularity

    ours, theirs = portrait(model), portrait(trained("als", ALS).export_model_bytes())
    assert ours[0] == theirs[0]
    assert ours[1] == pytest.approx(theirs[1], rel=1e-5)
    assert b"user." not in model


def test_training_repeats_itself_also_with_empty_blocks(spark: SparkSession, tmp_path: Path) -> None:
    events = [{"userId": user, "sku": item} for user, item in [(1, "a"), (1, "b"), (2, "a")]]

    def scores(rows: Rows) -> recsys.Answer:
        export = train_als(frame(spark, rows), options={"epochs": 1}, partitions=3)
        return serving(export, rows).recommend(2, rules={"seen": "allow"})

    first = scores(events)
    assert [found.source for found in first] == ["als", "als"]
    spark.sparkContext.setCheckpointDir(str(tmp_path))
    assert scores(events[::-1]) == first


def test_scores_equal_one_engines(spark: SparkSession, model: bytes) -> None:
    events = PAST + LATER
    answers = recommend(model, frame(spark, events), count=15, partitions=3)
    assert answers.schema.simpleString() == "struct<user:bigint,rank:int,item:string,score:double,source:string>"
    users = {event["userId"] for event in events} - {None}
    rules = {"sources": ["model", "content", "trending"]}
    assert assert_equal(answers, serving(model, events), users, count=15, rules=rules) == {"als", "content", "trending"}


def test_a_ranker_that_reads_popularity_answers_chosen_users_alike(spark: SparkSession, tmp_path: Path) -> None:
    path = tmp_path / "model.safetensors"
    trained("ensemble", {"members": ["ease", "popular"]}).export_model(path)
    users = {*range(0, USERS, 7), 5000}
    rules = {"filter": {"aisle": {"$ne": "a1"}}, "explore": 0.2, "explain": True}
    chosen = spark.createDataFrame(pa.table({"id": [*users, 0]}))
    answers = recommend(path, frame(spark, PAST), users=chosen, rules=rules, seed=3, partitions=2)
    assert answers.columns[-1] == "explanation"
    assert assert_equal(answers, serving(path.read_bytes(), PAST), users, rules=rules, seed=3) >= {
        "ensemble",
        "explore",
    }


def test_bad_input_is_refused_on_the_driver(spark: SparkSession, model: bytes) -> None:
    good = frame(spark, PAST[:3])
    for events, words in [
        (good.drop("sku"), "no column holds the item"),
        (good.limit(0), "has no events"),
        (frame(spark, [{"sku": "a"}]), "1 of the 1 events have neither a user nor a session"),
        (frame(spark, [{"userId": 1, "sku": ""}]), "have no item"),
        (good.withColumn("userId", good["userId"] / 2), "cast it to strings or integers"),
        (frame(spark, [{"userId": 1, "sku": "a", "type": "dislike"}]), "nothing to learn from"),
    ]:
        with pytest.raises(recsys.Error, match=words):
            train_als(events)
    with pytest.raises(ValueError, match="factors"):
        train_als(good, options={"factor": 4})
    with pytest.raises(ValueError, match="other partitions"):
        recommend(model, good, rules={"sources": ["neighbours"]})
    with pytest.raises(ValueError, match="holds a null"):
        recommend(model, good, users=good.select("session"))
    with pytest.raises(recsys.StorageError, match="not a model"):
        recommend(b"no model", good)


def test_the_manuals_program_runs(spark: SparkSession, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    root = Path(__file__).parents[4]
    monkeypatch.chdir(tmp_path)
    Path("manual.py").write_bytes(subprocess.check_output([root / "scripts/snippet", root / "docs/spark.md", "python"]))
    assert runpy.run_path("manual.py")["lists"].count() > 0
    assert recsys.open().import_model("shop.safetensors")["model"] == "als"
