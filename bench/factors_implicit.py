"""The peer of bpr."""

from typing import Any

from core_peers import Split, time_implicit
from harness import THREADS, Figures
from implicit.bpr import BayesianPersonalizedRanking


def bpr(split: str, factors: int, epochs: int, rate: float = 0.004, regularization: float = 0.001) -> Figures:
    def fit(data: Split) -> Any:
        model = BayesianPersonalizedRanking(factors, rate, regularization, iterations=epochs, num_threads=THREADS)
        model.fit(data.likes, show_progress=False)
        return model

    return time_implicit(split, fit)
