"""The peers of core.py. Only the library's own work is timed: ids are already row numbers, and the matrix is built."""

import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import faiss
import numpy as np
from harness import THREADS, Figures, best_seconds, read_split
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import CosineRecommender
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

TOP = 10


class Split:
    """The training events as a 0/1 matrix, and the test items of each of its rows."""

    def __init__(self, name: str) -> None:
        users: dict[str, int] = {}
        items: dict[str, int] = {}
        pairs = {
            (users.setdefault(event["user"], len(users)), items.setdefault(event["item"], len(items)))
            for event in read_split(name)
        }
        self.likes = csr_matrix((np.ones(len(pairs), np.float32), tuple(zip(*pairs, strict=True))))
        self.users = np.arange(len(users))
        self.truth: dict[int, set[int]] = defaultdict(set)
        for event in read_split(name, "test"):
            self.truth[users[event["user"]]].add(items.setdefault(event["item"], len(items)))

    def ndcg(self, lists: Any) -> float:
        gains = 1 / np.log2(np.arange(TOP) + 2)
        each = [
            gains @ np.isin(lists[user], [*truth]) / gains[: len(truth)].sum() for user, truth in self.truth.items()
        ]
        return float(np.mean(each))


def fit_als(split: Split) -> Any:
    # implicit asks for one BLAS thread under its own threads.
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(64, regularization=70, alpha=6, iterations=15, num_threads=THREADS)
        model.fit(split.likes, show_progress=False)
    return model


def fit_knn(split: Split) -> Any:
    model = CosineRecommender(K=100, num_threads=THREADS)
    with warnings.catch_warnings(action="ignore"):  # It warns of a conversion that it makes itself.
        model.fit(split.likes, show_progress=False)
    return model


def time_implicit(name: str, fit: Callable[[Split], Any]) -> Figures:
    split = Split(name)
    lists, _ = fit(split).recommend(split.users, split.likes.astype(np.float64), N=TOP)
    return {"seconds": best_seconds(lambda: fit(split)), "ndcg": split.ndcg(lists)}


def implicit_als(split: str) -> Figures:
    return time_implicit(split, fit_als)


def implicit_knn(split: str) -> Figures:
    return time_implicit(split, fit_knn)


def implicit_queries(split: str) -> Figures:
    data = Split(split)
    model = fit_als(data)
    rows = [data.likes[user] for user in data.users]

    def each(**options: bool) -> float:
        model.num_threads = 1
        with threadpool_limits(1):
            seconds = best_seconds(lambda: [model.recommend(u, row, N=TOP, **options) for u, row in enumerate(rows)])
        return seconds / len(rows)

    def everyone(blas_threads: int) -> float:
        model.num_threads = THREADS
        with threadpool_limits(blas_threads, "blas"):
            return best_seconds(lambda: model.recommend(data.users, data.likes, N=TOP))

    return {"one": each(), "fresh": each(recalculate_user=True), "all": min(everyone(1), everyone(THREADS))}


def numpy_ease(split: str) -> Figures:
    data = Split(split)

    def fit() -> Any:
        # At this density a dense f32 product beats a sparse one.
        dense = data.likes.toarray()
        gram = dense.T @ dense
        gram[np.diag_indices_from(gram)] += 500
        weights = np.linalg.inv(gram)
        weights /= -np.diag(weights)
        np.fill_diagonal(weights, 0)
        return weights

    scores = data.likes @ fit()
    scores[data.likes.nonzero()] = -np.inf
    return {"seconds": best_seconds(fit), "ndcg": data.ndcg(np.argsort(-scores, axis=1)[:, :TOP])}


def faiss_flat(path: str, items: int, queries: int, dims: int) -> Figures:
    """Gaussian vectors, the hardest case for us: all are about as long, so no scan ends early. They go to `path`."""
    vectors = np.random.default_rng(1).standard_normal((items + queries, dims), np.float32)
    vectors.tofile(path)
    faiss.omp_set_num_threads(1)
    index = faiss.IndexFlatIP(dims)
    index.add(vectors[:items])

    def search() -> list[list[int]]:
        return [index.search(query[None], TOP)[1][0].tolist() for query in vectors[items:]]

    return {"found": search(), "seconds": best_seconds(search) / queries}
