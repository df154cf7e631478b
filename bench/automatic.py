"""auto on every split, beside the best single model that had the same budget."""

from collections.abc import Iterator
from dataclasses import dataclass

from harness import judge
from quality import Quality

TARGETS = [
    Quality("auto", "ml-1m-next", "ndcg@10", 0.175),
    Quality("auto", "beauty-next", "ndcg@10", 0.055),
    Quality("auto", "ml-1m-topn", "ndcg@10", 0.341),
    Quality("auto", "gowalla", "ndcg@20", 0.155),
    Quality("auto", "steam", "ndcg@10", 0.412),
    Quality("auto", "retail-future", "ndcg@10", 0.380),
    Quality("auto", "diginetica", "recall@20", 0.550),
    Quality("auto", "yoochoose", "recall@20", 0.722),
    Quality("auto", "ml-1m-rating", "rmse", 0.831),
    Quality("auto", "ml-100k-future", "rmse", 0.932),
    Quality("auto", "instruments", "rmse", 0.860),
]
# The strongest single models on each split's test file.
RIVALS = {
    "ml-1m-next": ["sasrec"],
    "beauty-next": ["sasrec"],
    "ml-1m-topn": ["ease", "als"],
    "gowalla": ["als", "sparse-ease"],
    "steam": ["ease"],
    "retail-future": ["ease", "als"],
    "diginetica": ["gru4rec"],
    "yoochoose": ["gru4rec"],
    "ml-1m-rating": ["bpmf"],
    "ml-100k-future": ["bpmf", "time-svd++"],
    "instruments": ["mf"],
}
DEFAULT_BUDGET = 60


@dataclass
class Duel:
    ours: Quality
    rival: Quality

    @property
    def holds(self) -> bool:
        ratio = self.ours.value / self.rival.value
        return ratio <= 1.01 if self.ours.metric == "rmse" else ratio >= 0.99

    def cells(self) -> dict[str, str]:
        cells = {name: cell for name, cell in self.ours.cells().items() if name not in ("Model", "Target")}
        return cells | {
            "Best single model": f"{self.rival.model} {self.rival.value:.4f}" + ("" if self.holds else " MISSED")
        }


def measured(row: Quality, model: str, budget: float) -> Quality:
    figures = judge(row.split, model, budget)
    return Quality(model, row.split, row.metric, row.must, value=figures[row.metric], train_seconds=figures["train_s"])


def with_ten_minutes() -> Iterator[Quality]:
    return (measured(row, "auto", 600) for row in TARGETS)


def by_default() -> Iterator[Duel]:
    for row in TARGETS:
        rivals = [measured(row, model, DEFAULT_BUDGET) for model in RIVALS[row.split]]
        best = (min if row.metric == "rmse" else max)(rivals, key=lambda rival: rival.value)
        yield Duel(measured(row, "auto", DEFAULT_BUDGET), best)
