"""Runs groups of benchmarks, and prints each as a Markdown table. Exits with 1 if a target is missed."""

import argparse
import sys
from collections.abc import Callable, Iterable
from typing import Protocol

import approximate
import automatic
import cold_start
import core
import every_host
import factors
import files
import hosts
import neural
import quality
import ratings_over_time
import reviews
import rules
import scale
import sequences
import spark
import sweep
import youtube
from harness import DATA, JUDGE


class Row(Protocol):
    @property
    def holds(self) -> bool: ...

    def cells(self) -> dict[str, str]: ...


GROUPS: dict[str, Callable[[], Iterable[Row]]] = {
    "quality": quality.rows,
    "auto": automatic.with_ten_minutes,
    "auto-by-default": automatic.by_default,
    "cold-start": cold_start.rows,
    "ablations": quality.cdae_ablations,
    "rules": rules.rows,
    "queries": core.queries,
    "hosts": hosts.rows,
    "search": core.search,
    "approximate": approximate.rows,
    "training": core.training,
    "factors": factors.training,
    "storage": core.storage,
    "files": files.rows,
    "threads": core.threads,
    "neural": neural.rows,
    "sequences": sequences.rows,
    "time": ratings_over_time.rows,
    "reviews": reviews.rows,
    "review-quality": reviews.quality,
    "explanations": reviews.explanations,
    "youtube": youtube.rows,
    "scale": scale.rows,
    "memory": scale.memory,
    "every-model": sweep.models,
    "every-call": sweep.calls,
    "every-host": every_host.rows,
    "lesser-machines": sweep.machines,
    "spark": spark.rows,
}
# Part of "quality", for the tests.
QUICK = {"quick-quality": lambda: quality.rows(only_quick=True)}
SKIPPED = 77


def print_table(title: str, rows: Iterable[Row]) -> bool:
    """Returns whether every row holds."""
    print(f"\n### {title}\n")
    holds = True
    for number, row in enumerate(rows):
        cells = row.cells()
        if number == 0:
            print("|", " | ".join(cells), "|\n" + "|---" * len(cells) + "|")
        print("|", " | ".join(cells.values()), "|", flush=True)
        holds &= row.holds
    return holds


def main() -> int:
    known = GROUPS | QUICK
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(known)}; default: all")
    names = parser.parse_args().groups or list(GROUPS)
    if unknown := set(names) - set(known):
        parser.error(f"unknown group: {', '.join(unknown)}")
    if not (DATA.exists() and JUDGE.exists()):
        print(f"Skipped: the public data sets are not in {DATA}, with their judge beside them. See RECSYS_DATA_DIR.")
        return SKIPPED
    results = [print_table(name, known[name]()) for name in names]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
