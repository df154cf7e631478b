"""The peers of approximate.py. Each gets every advantage: its effort is tuned on the very queries that are timed, and
it answers them in one call, on one thread, so that Python costs it nothing."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import usearch.index
from harness import THREADS, Figures, best_seconds

TOP = 10
RECALL = 0.95
SLOWEST = 5e-4  # No effort is tried beyond one that takes this long for a query.

# Answers queries at an effort.
Search = Callable[[Any, int], Any]


def read(path: str, items: int, dims: int, timed: int, cosine: bool) -> tuple[Any, Any]:
    """The table and the queries, as bench/driver/approximate.cpp takes them."""
    vectors = np.fromfile(path, np.float32).reshape(-1, dims)
    # Without our padding, but for what product codes need.
    used = int(np.flatnonzero(vectors.any(axis=0))[-1]) + 1
    vectors = np.ascontiguousarray(vectors[:, : used + used % 2])
    table = vectors[:items]
    if cosine:
        faiss.normalize_L2(table)
        return table, table[:: items // timed][:timed].copy()
    return table, vectors[-timed:]


def inverted_file(setting: str, table: Any) -> tuple[float, list[Search]]:
    table = table - table.mean(axis=0)  # This changes no ranking, and the codes gain by it.
    dims = table.shape[1]
    built = []

    def build() -> None:
        index = faiss.index_factory(dims, setting.format(all=dims, half=dims // 2), faiss.METRIC_INNER_PRODUCT)
        # Small samples build sooner. The finer codes are there for their queries, and keep the default.
        lists = faiss.downcast_index(faiss.extract_index_ivf(index))
        lists.cp.max_points_per_centroid = 40
        if "{half}" in setting:
            lists.pq.cp.max_points_per_centroid = 64
        index.train(table)
        index.add(table)
        built.append(index)

    def search(refined: int, queries: Any, effort: int) -> Any:
        faiss.extract_index_ivf(built[-1]).nprobe = effort
        built[-1].k_factor = refined
        return built[-1].search(queries, TOP)[1]

    return best_seconds(build, rounds=2), [partial(search, refined) for refined in (4, 10, 30)]


def built_once(cache: Path, build: Callable[[], object], save: Callable[[str], object]) -> float:
    """A graph takes minutes to build, so it is kept, with the seconds that it took."""
    seconds = Path(f"{cache}.seconds")
    if not seconds.exists():
        taken = best_seconds(build, rounds=1)
        save(str(cache))
        seconds.write_text(str(taken))
    return float(seconds.read_text())


def faiss_graph(setting: str, table: Any, cache: Path) -> tuple[float, list[Search]]:
    fresh = faiss.index_factory(table.shape[1], setting, faiss.METRIC_INNER_PRODUCT)
    seconds = built_once(cache, lambda: fresh.add(table), partial(faiss.write_index, fresh))
    index = faiss.read_index(str(cache))

    def search(queries: Any, effort: int) -> Any:
        index.hnsw.efSearch = effort
        return index.search(queries, TOP)[1]

    return seconds, [search]


def usearch_graph(setting: str, table: Any, cache: Path) -> tuple[float, list[Search]]:
    index = usearch.index.Index(ndim=table.shape[1], metric="ip", dtype=setting, connectivity=16, expansion_add=64)
    seconds = built_once(cache, lambda: index.add(np.arange(len(table)), table, threads=THREADS), index.save)
    index.load(str(cache))

    def search(queries: Any, effort: int) -> Any:
        index.expansion_search = effort
        return index.search(queries, TOP, threads=1).keys

    return seconds, [search]


def at_recall(search: Search, queries: Any, truth: Any) -> Iterator[Figures]:
    """Yields the figures at the least effort that reaches the recall, if any does."""

    def recall(effort: int) -> float:
        found = search(queries, effort).astype(np.int64)
        return float((found[:, :, None] == truth[:, None, :]).sum() / truth.size)

    low, high = 0, 8
    while True:
        start = time.thread_time()
        if recall(high) >= RECALL:
            break
        if time.thread_time() - start > SLOWEST * len(queries) or high > 1000:
            return
        low, high = high, 2 * high
    while high - low > max(1, high // 16):
        middle = (low + high) // 2
        low, high = (low, middle) if recall(middle) >= RECALL else (middle, high)
    seconds = best_seconds(lambda: search(queries, high)) / len(queries)
    yield {"seconds": seconds, "recall": recall(high), "effort": high}


def contend(peers: list[str], path: str, items: int, dims: int, timed: int, cosine: bool) -> Figures:
    """The figures of each of `peers`, such as "Faiss HNSW16", that reaches the recall."""
    table, queries = read(path, items, dims, timed, cosine)
    truth = faiss.knn(queries, table, TOP, faiss.METRIC_INNER_PRODUCT)[1]
    figures = {}
    for name in peers:
        library, setting = name.split()
        cache = Path(f"{path}.{library}-{setting}{'-cosine' if cosine else ''}")
        faiss.omp_set_num_threads(THREADS)
        if "IVF" in setting:
            build, searches = inverted_file(setting, table)
        else:
            build, searches = (faiss_graph if library == "Faiss" else usearch_graph)(setting, table, cache)
        faiss.omp_set_num_threads(1)
        if reached := [row for search in searches for row in at_recall(search, queries, truth)]:
            figures[name] = min(reached, key=lambda row: row["seconds"]) | {"build": build}
    if not figures:
        raise RuntimeError(f"none of {peers} reaches a recall of {RECALL}")
    return figures
