"""The hot calls from each language, beside our own through C, and from Python beside implicit."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from core import ALS, SPLIT
from harness import BENCH, BIN, BUILD, DATA, Figures, Speed, duration, output_of, peer, read_split

COMPILED = {"cpp": "C++", "go": "Go", "rust": "Rust", "csharp": "C#"}
ROUNDS = 3


def measure() -> dict[str, Figures]:
    """The languages take turns, so that a slow spell of the machine falls on none alone."""
    prefix = BUILD / "hosts/prefix"
    subprocess.run(["cmake", "--install", BIN.parent, "--prefix", prefix], stdout=subprocess.DEVNULL, check=True)
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        database, users = Path(folder, "shop.db"), Path(folder, "users")
        settings = [f"--set={name}={value}" for name, value in ALS.items()]
        subprocess.check_output([BIN / "recsys", "import", database, DATA / SPLIT / "train.csv.gz"])
        subprocess.check_output([BIN / "recsys", "train", database, "--model", "als", *settings])
        users.write_text("".join(f"{user}\n" for user in dict.fromkeys(row["user"] for row in read_split(SPLIT))))
        rounds = [
            {
                name: output_of(BENCH / "hosts" / name / "run", prefix, database, users)
                for name in ("c", *COMPILED, "python")
            }
            for _ in range(ROUNDS)
        ]
    return {name: {work: min(one[name][work] for one in rounds) for work in works} for name, works in rounds[0].items()}


def other_works(times: Figures) -> str:
    filtered, batch, add = (duration(times[work]) for work in ("filtered", "batch", "add"))
    return f"with rules {filtered}; all users {batch}; adding an event {add}"


def rows() -> Iterator[Speed]:
    times = measure()
    theirs = peer("pypi", "core_peers", "implicit_queries", split=SPLIT)["one"]
    yield Speed("one top-10 from C", "implicit", theirs, times["c"]["query"], 5, other_works(times["c"]))
    for name, language in COMPILED.items():
        work = f"one top-10 from {language}"
        yield Speed(work, "our C call", times["c"]["query"], times[name]["query"], 1 / 1.25, other_works(times[name]))
    yield Speed(
        "one top-10 from Python", "implicit", theirs, times["python"]["query"], 2.5, other_works(times["python"])
    )
