"""What every group of benchmarks shares: the data, our programs, the peers' processes, and the rows they yield."""

import csv
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

BENCH = Path(__file__).resolve().parent
BUILD = BENCH.parent / "build"
BIN = Path(os.environ.get("RECSYS_BIN_DIR", BUILD / "release/bin"))
PEERS = Path(os.environ.get("RECSYS_PEERS_DIR", BUILD / "peers"))
DATA = Path(os.environ.get("RECSYS_DATA_DIR", BENCH.parent.parent / "shared/data"))
JUDGE = DATA.parent / "judge"

# For every training and batch, ours and the peers'. A single query runs on one thread.
THREADS = 2

Figures = dict[str, Any]


@dataclass
class Speed:
    """The seconds that a peer and we take for the same work, and the ratio that we must reach."""

    work: str
    peer: str
    theirs: float
    ours: float
    must: float
    note: str = ""

    @property
    def holds(self) -> bool:
        return self.theirs / self.ours >= self.must

    def cells(self) -> dict[str, str]:
        return {
            "Work": self.work,
            "Peer": self.peer,
            "Peer's time": duration(self.theirs),
            "Ours": duration(self.ours),
            "Ratio": f"{self.theirs / self.ours:.2f}x",
            "Target": f"{self.must:.2g}x" + ("" if self.holds else " MISSED"),
            "Note": self.note,
        }


@dataclass
class Line:
    """Any other row, by its columns."""

    texts: dict[str, str]
    holds: bool = True

    def cells(self) -> dict[str, str]:
        return self.texts


def duration(seconds: float) -> str:
    scale, unit = next(((s, u) for s, u in ((1, "s"), (1e-3, "ms")) if seconds >= s), (1e-6, "us"))
    return f"{seconds / scale:.3g} {unit}"


def output_of(*command: object, stdin: bytes = b"", env: dict[str, str] | None = None) -> Figures:
    """Runs a program whose last line of output is a JSON object."""
    done = subprocess.run([str(part) for part in command], input=stdin, stdout=subprocess.PIPE, env=env, check=True)
    figures: Figures = json.loads(done.stdout.splitlines()[-1])
    return figures


def ours(work: str, split: str | None = None, **arguments: object) -> Figures:
    """Runs one work of bench/driver, on a split's training events if it needs any."""
    events = gzip.decompress((DATA / split / "train.csv.gz").read_bytes()) if split else b""
    return output_of(BIN / "recsys_bench", work, json.dumps({"threads": THREADS, **arguments}), stdin=events)


def judge(split: str, model: str, budget: float | None = None, /, **options: object) -> Figures:
    """Trains through the command line, and scores on the split's test file."""
    settings = [part for name, value in options.items() for part in ("--set", f"{name}={value}")]
    settings += ["--budget", str(budget)] if budget else []
    return output_of(sys.executable, JUDGE, "run", split, BIN / "recsys", "--model", model, *settings)


def score(split: str, answer: Callable[[Figures], Figures]) -> Figures:
    """Has the judge score a peer, which answers each query as `recsys query` would."""
    queries = subprocess.check_output([sys.executable, JUDGE, "queries", split]).splitlines()
    with tempfile.NamedTemporaryFile("w") as answers:
        print(*(json.dumps(answer(json.loads(query))) for query in queries), sep="\n", file=answers, flush=True)
        return output_of(sys.executable, JUDGE, "score", split, answers.name)


def peer(home: Literal["pypi", "conda"] | Path, module: str, function: str, **arguments: object) -> Figures:
    """Calls a function of a module of bench/ in a process of its own, with the Python that has the peer."""
    python = PEERS / home / "bin/python"
    if not python.exists():
        sys.exit(f"{python} is missing. bench/run installs it; PyTorch and Surprise need micromamba on the PATH.")
    # These pin OpenBLAS to an older CPU's kernels, which would slow the peer.
    env = {name: value for name, value in os.environ.items() if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    env |= {"PYTHONPATH": str(BENCH), "OMP_NUM_THREADS": str(THREADS), "OPENBLAS_NUM_THREADS": str(THREADS)}
    call = f"import json, sys, {module}; print(json.dumps({module}.{function}(**json.loads(sys.argv[1]))))"
    return output_of(python, "-c", call, json.dumps(arguments), env=env)


def read_split(split: str, file: str = "train") -> list[dict[str, str]]:
    with gzip.open(DATA / split / f"{file}.csv.gz", "rt", encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def best_seconds(work: Callable[[], object], rounds: int = 3) -> float:
    """The fastest of a few rounds, as bench/driver takes ours."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
