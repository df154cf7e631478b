"""als trained and asked through Spark, beside one engine's, both scored by the independent judge."""

import subprocess
import sys
import sysconfig
import time
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from harness import BENCH, DATA, PEERS, Figures, judge, peer, score
from interfaces import install
from quality import Quality

SPLIT, METRIC = "ml-1m-topn", "ndcg@10"
# About the spread between seeds.
TOLERANCE = 0.003


def environment() -> Path:
    """Installs Java and the package's extra "spark" once, and builds the package itself anew."""
    home, root = PEERS / "spark", BENCH.parent
    subprocess.run([root / "scripts/packages", "spark"], stdout=sys.stderr, check=True)
    if not (home / "ready").exists():
        extra = tomllib.loads((root / "pyproject.toml").read_text())["project"]["optional-dependencies"]["spark"]
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", "--no-compile", *extra], check=True)
        (home / "ready").touch()
    packages = sysconfig.get_path("purelib", "venv", {"base": str(home)})
    subprocess.run([BENCH / "hosts/python/build", install(), packages], check=True)
    return home


def rows() -> Iterator[Quality]:
    single = judge(SPLIT, "als")
    spread = peer(environment(), "spark", "through_spark")
    for name, figures in ("als", single), ("als on Spark", spread):
        must = single[METRIC] - TOLERANCE
        yield Quality(name, SPLIT, METRIC, must, value=figures[METRIC], train_seconds=figures["train_s"])


def through_spark() -> Figures:
    import os

    from pyspark.sql import SparkSession

    from recsys.spark import recommend, train_als

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    spark = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", "false").getOrCreate()
    events = spark.read.csv(str(DATA / SPLIT / "train.csv.gz"), header=True).cache()
    events.count()
    start = time.perf_counter()
    model = train_als(events)
    seconds = time.perf_counter() - start
    lists = defaultdict(list)
    for row in recommend(model, events).toArrow().sort_by("rank").to_pylist():
        lists[row["user"]].append(row)
    spark.stop()
    return score(SPLIT, lambda query: {"items": lists[query["user"]]}) | {"train_s": seconds}
